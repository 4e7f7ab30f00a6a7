-- What the sandbox offers to rules: see docs/rules.md.
std = "lua54"
max_line_length = 100
not_globals = {"collectgarbage", "coroutine", "debug", "dofile", "io", "load", "loadfile", "os",
               "package", "warn", "math.randomseed", "string.dump", "string.pack",
               "string.packsize", "string.unpack"}
local open = {read_only = false, other_fields = true}
read_globals = {
    tw = {other_fields = true, fields = {on = open, timers = open, messages = open, state = open}},
}
exclude_files = {"build*/"}
-- Annotations only: it declares `tw`, and its functions have no bodies.
files["docs/tileward.d.lua"] = {globals = {"tw"}, unused_args = false, max_line_length = false}
