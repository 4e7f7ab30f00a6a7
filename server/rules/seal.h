/* Keeps rules from holding state anywhere but in `tw.state`, where a save would miss it. */
#pragma once
#include <lua.h>

/* Freezes each table that the globals or the value at `index` lead to, and pushes a note of what
 * each function's variables hold. The table at `spared` is left alone. Call it once. */
void tw_seal(lua_State *lua, int index, int spared);

/* Lua cannot refuse a write to a function's variable. This pops that note, gives each variable that
 * has changed its value back, as a new interpreter would, and raises an error naming the first. */
void tw_seal_check(lua_State *lua);
