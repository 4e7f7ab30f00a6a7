#include "rules/lists.h"

#include "rules/tables.h"

enum { ITEM_INSTRUCTIONS = 2, COMPARISON_INSTRUCTIONS = 6 };

static lua_Integer check_list(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_Integer length = tw_tables_length(lua, 1);
    luaL_argcheck(lua, length >= 0 && length < INT32_MAX, 1, "invalid length");
    return length;
}

/* Charges for the items from `first` to `last`, and returns how many they are. */
static lua_Integer charge_range(lua_State *lua, lua_Integer first, lua_Integer last) {
    if (last < first) return 0;
    uint64_t count = TW_MIN((uint64_t)last - (uint64_t)first, INT32_MAX - 1) + 1;
    tw_vm_charge(lua, count * ITEM_INSTRUCTIONS);
    return (lua_Integer)count;
}

static void move_items(lua_State *lua, int from, lua_Integer first, lua_Integer last, int to,
                       lua_Integer place) {
    lua_Integer count = charge_range(lua, first, last);
    if (count && place > LUA_MAXINTEGER - (count - 1)) tw_vm_raise(lua, "destination wrap around");
    for (lua_Integer i = 0; i < count; i++) {
        lua_Integer offset = place > first && place <= last ? count - 1 - i : i;
        lua_geti(lua, from, first + offset);
        lua_seti(lua, to, place + offset);
    }
}

static int list_move(lua_State *lua) {
    int to = lua_isnoneornil(lua, 5) ? 1 : 5;
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_checktype(lua, to, LUA_TTABLE);
    move_items(lua, 1, luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3), to,
               luaL_checkinteger(lua, 4));
    lua_pushvalue(lua, to);
    return 1;
}

static int list_insert(lua_State *lua) {
    lua_Integer length = check_list(lua), place = length + 1;
    if (lua_gettop(lua) == 3) {
        place = luaL_checkinteger(lua, 2);
        luaL_argcheck(lua, place >= 1 && place <= length + 1, 2, "position out of bounds");
        move_items(lua, 1, place, length, 1, place + 1);
    } else if (lua_gettop(lua) != 2) {
        tw_vm_raise(lua, "table.insert takes a list, perhaps a position, and a value");
    }
    lua_seti(lua, 1, place);
    return 0;
}

static int list_remove(lua_State *lua) {
    lua_Integer length = check_list(lua), place = luaL_optinteger(lua, 2, length);
    luaL_argcheck(lua, place == length || (place >= 1 && place <= length + 1), 2,
                  "position out of bounds");
    lua_geti(lua, 1, place);
    move_items(lua, 1, place + 1, length, 1, place);
    lua_pushnil(lua);
    lua_seti(lua, 1, TW_MAX(place, length));
    return 1;
}

static int list_pack(lua_State *lua) {
    int count = lua_gettop(lua);
    charge_range(lua, 1, count);
    lua_createtable(lua, count, 1);
    lua_insert(lua, 1);
    for (int i = count; i > 0; i--) lua_rawseti(lua, 1, i);
    lua_pushinteger(lua, count);
    lua_setfield(lua, 1, "n");
    return 1;
}

static int list_unpack(lua_State *lua) {
    lua_Integer length = check_list(lua), first = luaL_optinteger(lua, 2, 1);
    int count = (int)charge_range(lua, first, luaL_optinteger(lua, 3, length));
    luaL_checkstack(lua, count, "too many results to unpack");
    for (int i = 0; i < count; i++) lua_geti(lua, 1, first + i);
    return count;
}

static int list_concat(lua_State *lua) {
    size_t gap_length;
    lua_Integer length = check_list(lua), first = luaL_optinteger(lua, 3, 1);
    const char *gap = luaL_optlstring(lua, 2, "", &gap_length);
    lua_Integer count = charge_range(lua, first, luaL_optinteger(lua, 4, length));
    luaL_Buffer text;
    luaL_buffinit(lua, &text);
    for (lua_Integer i = 0; i < count; i++) {
        if (i) luaL_addlstring(&text, gap, gap_length);
        if (lua_geti(lua, 1, first + i) == LUA_TNUMBER) tw_vm_charge(lua, 10);
        if (!lua_isstring(lua, -1))
            tw_vm_raise(lua, "table.concat cannot join item %lld, which is a %s value", first + i,
                        luaL_typename(lua, -1));
        luaL_addvalue(&text);
        tw_vm_check_length(lua, luaL_bufflen(&text));
    }
    luaL_pushresult(&text);
    return 1;
}

enum { LIST = 1, COMPARISON, RUNS, MERGED };

static bool goes_before(lua_State *lua, lua_Integer a, lua_Integer b) {
    bool custom = !lua_isnil(lua, COMPARISON);
    tw_vm_charge(lua, COMPARISON_INSTRUCTIONS);
    lua_pushvalue(lua, COMPARISON);
    lua_rawgeti(lua, RUNS, a);
    lua_rawgeti(lua, RUNS, b);
    if (custom) lua_call(lua, 2, 1);
    bool before = custom ? lua_toboolean(lua, -1) : lua_compare(lua, -2, -1, LUA_OPLT);
    lua_settop(lua, MERGED);
    return before;
}

static void merge(lua_State *lua, lua_Integer start, lua_Integer middle, lua_Integer end) {
    for (lua_Integer left = start, right = middle, out = start; out < end; out++) {
        bool take_right = left == middle || (right < end && goes_before(lua, right, left));
        lua_rawgeti(lua, RUNS, take_right ? right++ : left++);
        lua_rawseti(lua, MERGED, out);
    }
}

/* A stable merge sort. Lua's own picks pivots by the clock, which shuffles equal items. */
static int list_sort(lua_State *lua) {
    lua_Integer length = check_list(lua), end = length + 1;
    if (!lua_isnoneornil(lua, COMPARISON)) luaL_checktype(lua, COMPARISON, LUA_TFUNCTION);
    lua_settop(lua, COMPARISON);
    lua_newtable(lua);
    move_items(lua, LIST, 1, length, RUNS, 1);
    lua_createtable(lua, (int)length, 0);
    for (lua_Integer width = 1; width < length; width *= 2) {
        for (lua_Integer start = 1; start < end; start += 2 * width)
            merge(lua, start, TW_MIN(start + width, end), TW_MIN(start + 2 * width, end));
        lua_insert(lua, RUNS);
    }
    move_items(lua, RUNS, 1, length, LIST, 1);
    return 0;
}

void tw_lists_open(lua_State *lua) {
    static const luaL_Reg functions[] = {{"concat", list_concat}, {"insert", list_insert},
                                         {"move", list_move},     {"pack", list_pack},
                                         {"remove", list_remove}, {"sort", list_sort},
                                         {"unpack", list_unpack}, {0}};
    lua_newtable(lua);
    luaL_setfuncs(lua, functions, 0);
}
