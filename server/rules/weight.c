#include "rules/weight.h"

#include "rules/tables.h"
#include "rules/values.h"

enum { BYTES_PER_VALUE = 3 };

/* Of the value on top of the stack, which it pops. */
static void add_weight(lua_State *lua, int depth, size_t most, size_t *weight) {
    int value = lua_gettop(lua);
    *weight += BYTES_PER_VALUE + (lua_type(lua, value) == LUA_TSTRING ? lua_rawlen(lua, value) : 0);
    if (lua_istable(lua, value) && depth < TW_VALUES_MAX_DEPTH) {
        luaL_checkstack(lua, 8, NULL);
        tw_tables_push_entries(lua, value);
        for (lua_pushnil(lua); *weight <= most && lua_next(lua, value + 1);) {
            add_weight(lua, depth + 1, most, weight);
            lua_pushvalue(lua, -1);
            add_weight(lua, depth + 1, most, weight);
        }
    }
    lua_settop(lua, value - 1);
}

size_t tw_weight_of(lua_State *lua, size_t most) {
    size_t weight = 0;
    add_weight(lua, 0, most, &weight);
    return weight;
}
