/* The part of Lua's library that rules may use. Nothing in it reaches outside the interpreter, runs
 * uncounted, or shows what differs from run to run. */
#pragma once
#include "rules/script.h"

/* Sets the globals. `script`, which `require` reads from, must outlive the interpreter. */
void tw_sandbox_open(lua_State *lua, tw_script *script);
