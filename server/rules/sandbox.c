#include "rules/sandbox.h"

#include "base/log.h"
#include "rules/lists.h"
#include "rules/patterns.h"
#include "rules/tables.h"

#include <lualib.h>

/* Lua's own function, in the frame of the closure that wraps it. */
static int call_original(lua_State *lua) {
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

/* For a function whose work follows its results. The allocator charges for long strings. */
static int charge_results(lua_State *lua) {
    int count = call_original(lua);
    tw_vm_charge(lua, 4 + (uint64_t)count);
    return count;
}

/* For one that may read all of its arguments. */
static int charge_arguments(lua_State *lua) {
    size_t bytes = 0;
    for (int i = 1; i <= lua_gettop(lua); i++)
        bytes += lua_type(lua, i) == LUA_TSTRING ? lua_rawlen(lua, i) : 0;
    tw_vm_charge_bytes(lua, bytes + 64 * (size_t)lua_gettop(lua));
    return charge_results(lua);
}

/* As `tostring`, but with no address. */
static const char *push_text(lua_State *lua, int index, size_t *length) {
    tw_vm_charge(lua, 10);
    if (!lua_istable(lua, index) && !lua_isfunction(lua, index))
        return luaL_tolstring(lua, index, length);
    if (!luaL_callmeta(lua, index, "__tostring")) lua_pushstring(lua, luaL_typename(lua, index));
    if (!lua_isstring(lua, -1)) tw_vm_raise(lua, "'__tostring' must return a string");
    return lua_tolstring(lua, -1, length);
}

static int safe_tostring(lua_State *lua) {
    luaL_checkany(lua, 1);
    push_text(lua, 1, NULL);
    return 1;
}

static int safe_format(lua_State *lua) {
    size_t length;
    const char *at = luaL_checklstring(lua, 1, &length), *end = at + length;
    for (int argument = 2; (at = memchr(at, '%', (size_t)(end - at))); at++) {
        at += 1 + strspn(at + 1, "-+ #0123456789.");
        if (at == end) break;
        if (*at == '%') continue;
        if (*at == 'p') tw_vm_raise(lua, "'%%p' is not offered: addresses differ on each run");
        if (*at == 's' && argument <= lua_gettop(lua)) {
            push_text(lua, argument, NULL);
            lua_replace(lua, argument);
        }
        argument++;
    }
    return charge_arguments(lua);
}

static int safe_rep(lua_State *lua) {
    size_t length, gap_length;
    luaL_checklstring(lua, 1, &length);
    lua_Integer wanted = luaL_checkinteger(lua, 2);
    luaL_optlstring(lua, 3, "", &gap_length);
    size_t count = (size_t)TW_CLAMP(wanted, 0, INT32_MAX);
    if (count) tw_vm_check_length(lua, count * (length + gap_length) - gap_length);
    tw_vm_charge(lua, count / 2);
    return call_original(lua);
}

/* A finalizer runs where no hook can stop it, and it and weak tables follow the collector. */
static int safe_setmetatable(lua_State *lua) {
    static const char *const barred[] = {"__gc", "__mode"};
    luaL_checktype(lua, 1, LUA_TTABLE);
    int top = lua_gettop(lua);
    tw_tables_unwatch(lua, 1);
    if (tw_tables_push_entries(lua, 1)) tw_vm_raise(lua, "this table is constant");
    for (size_t i = 0; i < TW_COUNT(barred) && top > 1 && lua_istable(lua, 2); i++) {
        lua_pushstring(lua, barred[i]);
        if (lua_rawget(lua, 2) != LUA_TNIL) tw_vm_raise(lua, "%s is not offered", barred[i]);
    }
    lua_settop(lua, top);
    return call_original(lua);
}

static int safe_getmetatable(lua_State *lua) {
    luaL_checkany(lua, 1);
    if (!lua_istable(lua, 1) || !tw_tables_push_metatable(lua, 1)) return lua_pushnil(lua), 1;
    luaL_getmetafield(lua, 1, "__metatable");
    return 1;
}

/* Calls the function that follows `kept` arguments, and puts before its results whether it worked.
 * An error that must end the turn is passed on. */
static bool attempt(lua_State *lua, int kept) {
    int outcome = lua_pcall(lua, lua_gettop(lua) - kept - 1, LUA_MULTRET, 0);
    if (outcome == LUA_ERRMEM) lua_error(lua);
    tw_vm_charge(lua, outcome == LUA_OK ? 5 : 100);
    luaL_checkstack(lua, 1, NULL);
    lua_pushboolean(lua, outcome == LUA_OK);
    lua_insert(lua, kept + 1);
    return outcome == LUA_OK;
}

static int safe_pcall(lua_State *lua) {
    luaL_checkany(lua, 1);
    attempt(lua, 0);
    return lua_gettop(lua);
}

/* The handler runs after the stack has unwound, since before that it might run with hooks off. */
static int safe_xpcall(lua_State *lua) {
    luaL_checktype(lua, 2, LUA_TFUNCTION);
    lua_pushvalue(lua, 2);
    lua_insert(lua, 1);
    lua_remove(lua, 3);
    if (attempt(lua, 1)) return lua_gettop(lua) - 1;
    lua_pushvalue(lua, 1);
    lua_insert(lua, -2);
    lua_call(lua, 1, 1);
    return 2;
}

static int print_to_log(lua_State *lua) {
    enum { LINE_INSTRUCTIONS = 200 };
    tw_vm *vm = tw_vm_of(lua);
    int count = lua_gettop(lua);
    luaL_Buffer line;
    luaL_buffinit(lua, &line);
    for (int i = 1; i <= count; i++) {
        if (i > 1) luaL_addchar(&line, ' ');
        push_text(lua, i, NULL);
        luaL_addvalue(&line);
        tw_vm_check_length(lua, luaL_bufflen(&line));
    }
    luaL_pushresult(&line);
    tw_vm_charge(lua, LINE_INSTRUCTIONS);
    if (tw_vm_may_log(&vm->printed, vm->caller.world))
        tw_log(TW_LOG_INFO, "map %s: %s", vm->caller.world->map->name, lua_tostring(lua, -1));
    return 0;
}

static int seeded_random(lua_State *lua) {
    tw_vm *vm = tw_vm_of(lua);
    if (vm->turn->phase == TW_VM_LOADING)
        tw_vm_raise(lua, "math.random cannot be used at the top level, which must do the same "
                         "each time; use it in tw.on.load");
    int count = lua_gettop(lua);
    if (count > 2) tw_vm_raise(lua, "math.random takes at most two numbers");
    tw_random *random = &vm->caller.world->random;
    if (!count) return lua_pushnumber(lua, (double)(tw_random_next(random) >> 11) * 0x1p-53), 1;
    lua_Integer low = count == 2 ? luaL_checkinteger(lua, 1) : 1;
    lua_Integer high = luaL_checkinteger(lua, count);
    bool any = count == 1 && high == 0;
    luaL_argcheck(lua, low <= high || any, count, "interval is empty");
    uint64_t span = (uint64_t)high - (uint64_t)low, drawn;
    do drawn = tw_random_next(random) >> __builtin_clzll(span | 1);
    while (drawn > span);
    drawn += (uint64_t)low;
    lua_pushinteger(lua, (lua_Integer)drawn);
    return 1;
}

/* Its upvalues are the script, and each module's value by name: this function while it loads. */
static int require_file(lua_State *lua) {
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./";
    size_t length;
    const char *name = luaL_checklstring(lua, 1, &length);
    if (!length || length > 200 || strspn(name, letters) != length || strchr("./", *name) ||
        strstr(name, ".."))
        tw_vm_raise(lua, "require takes a name such as \"waves\" or \"lib.waves\", for a file in "
                         "the rules' own folder");
    const char *file = lua_pushfstring(lua, "%s.lua", luaL_gsub(lua, name, ".", "/"));
    if (lua_getfield(lua, lua_upvalueindex(2), file) != LUA_TNIL) {
        if (lua_tocfunction(lua, -1) == require_file) tw_vm_raise(lua, "%s requires itself", file);
        return 1;
    }
    if (tw_vm_of(lua)->turn->phase != TW_VM_LOADING)
        tw_vm_raise(lua, "%s must first be required at the top level", file);
    tw_error err;
    if (tw_script_compile(lua_touserdata(lua, lua_upvalueindex(1)), file, lua, &err) != TW_OK)
        tw_vm_raise(lua, "%s", err.message);
    lua_pushcfunction(lua, require_file);
    lua_setfield(lua, lua_upvalueindex(2), file);
    lua_pushvalue(lua, 1);
    lua_call(lua, 1, 1);
    if (lua_isnil(lua, -1)) lua_pushboolean(lua, true);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, lua_upvalueindex(2), file);
    return 1;
}

/* Lua's own functions that are offered, each through its wrapper if it has one. */
static const luaL_Reg base_offers[] = {{"_VERSION"},
                                       {"assert"},
                                       {"error"},
                                       {"ipairs"},
                                       {"rawequal"},
                                       {"type"},
                                       {"select", charge_results},
                                       {"setmetatable", safe_setmetatable},
                                       {"tonumber", charge_arguments},
                                       {0}};
static const luaL_Reg string_offers[] = {{"len"},
                                         {"byte", charge_results},
                                         {"char", charge_arguments},
                                         {"format", safe_format},
                                         {"lower", charge_results},
                                         {"rep", safe_rep},
                                         {"reverse", charge_results},
                                         {"sub", charge_results},
                                         {"upper", charge_results},
                                         {0}};
static const luaL_Reg utf8_offers[] = {{"charpattern"},
                                       {"codes"},
                                       {"char", charge_arguments},
                                       {"codepoint", charge_results},
                                       {"len", charge_arguments},
                                       {"offset", charge_arguments},
                                       {0}};
static const luaL_Reg math_offers[] = {
    {"abs"}, {"acos"},       {"asin"}, {"atan"}, {"ceil"}, {"cos"}, {"deg"},
    {"exp"}, {"floor"},      {"fmod"}, {"huge"}, {"log"},  {"max"}, {"maxinteger"},
    {"min"}, {"mininteger"}, {"modf"}, {"pi"},   {"rad"},  {"sin"}, {"sqrt"},
    {"tan"}, {"tointeger"},  {"type"}, {"ult"},  {0}};

/* Pushes a table of what is offered from one of Lua's libraries. */
static void push_offers(lua_State *lua, lua_CFunction open, const luaL_Reg *offers) {
    lua_newtable(lua);
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 1);
    for (; offers->name; offers++) {
        lua_getfield(lua, -1, offers->name);
        if (offers->func) lua_pushcclosure(lua, offers->func, 1);
        lua_setfield(lua, -3, offers->name);
    }
    lua_pop(lua, 1);
}

void tw_sandbox_open(lua_State *lua, tw_script *script) {
    static const luaL_Reg own[] = {
        {"getmetatable", safe_getmetatable}, {"pcall", safe_pcall},   {"print", print_to_log},
        {"tostring", safe_tostring},         {"xpcall", safe_xpcall}, {0}};
    lua_newtable(lua); /* luaopen_base writes all that it has into the globals. */
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    push_offers(lua, luaopen_base, base_offers);
    luaL_setfuncs(lua, own, 0);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "_G");
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    tw_tables_open(lua);
    tw_lists_open(lua);
    lua_setglobal(lua, "table");
    push_offers(lua, luaopen_utf8, utf8_offers);
    lua_setglobal(lua, "utf8");

    push_offers(lua, luaopen_math, math_offers);
    lua_pushcfunction(lua, seeded_random);
    lua_setfield(lua, -2, "random");
    lua_setglobal(lua, "math");

    push_offers(lua, luaopen_string, string_offers);
    tw_patterns_open(lua);
    lua_pushliteral(lua, ""); /* Any string leads to the library, through its metatable. */
    lua_getmetatable(lua, -1);
    lua_pushvalue(lua, -3);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 2);
    lua_setglobal(lua, "string");

    lua_pushlightuserdata(lua, script);
    lua_newtable(lua);
    lua_pushcclosure(lua, require_file, 2);
    lua_setglobal(lua, "require");
}
