#include "rules/tables.h"

/* Where a frozen table's metatable keeps its entries, its name, and the metatable that it had. */
static const char entries_key, name_key, metatable_key;

/* A watched table's has its entries too, and these. */
static const char touched_key, label_key;

static bool push_hidden(lua_State *lua, int index, const char *key) {
    if (!lua_getmetatable(lua, index)) return false;
    bool found = lua_rawgetp(lua, -1, key) != LUA_TNIL;
    lua_remove(lua, -2);
    if (!found) lua_pop(lua, 1);
    return found;
}

bool tw_tables_is_watched(lua_State *lua, int index) {
    if (!push_hidden(lua, index, &touched_key)) return false;
    lua_pop(lua, 1);
    return true;
}

bool tw_tables_push_entries(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    if (push_hidden(lua, index, &entries_key)) return !tw_tables_is_watched(lua, index);
    lua_pushvalue(lua, index);
    return false;
}

bool tw_tables_push_metatable(lua_State *lua, int index) {
    if (!push_hidden(lua, index, &entries_key)) return lua_getmetatable(lua, index);
    lua_pop(lua, 1);
    return push_hidden(lua, index, &metatable_key);
}

static bool has_item(lua_State *lua, lua_Integer place) {
    bool has = lua_rawgeti(lua, -1, place) != LUA_TNIL;
    lua_pop(lua, 1);
    return has;
}

static lua_Integer border_of(lua_State *lua, int index) {
    tw_tables_push_entries(lua, index);
    lua_Integer full = 0, empty = 1;
    uint64_t probes = 1;
    for (; empty <= LUA_MAXINTEGER / 2 && has_item(lua, empty); empty *= 2, probes += 2)
        full = empty;
    while (empty - full > 1) {
        lua_Integer middle = full + (empty - full) / 2;
        *(has_item(lua, middle) ? &full : &empty) = middle;
    }
    lua_pop(lua, 1);
    tw_vm_charge(lua, probes);
    return full;
}

lua_Integer tw_tables_length(lua_State *lua, int index) {
    if (!lua_istable(lua, index)) return luaL_len(lua, index);
    if (luaL_getmetafield(lua, index, "__len") == LUA_TNIL) return border_of(lua, index);
    lua_pop(lua, 1);
    return luaL_len(lua, index);
}

bool tw_tables_read_key(lua_State *lua, int index, tw_key_order *out) {
    *out = (tw_key_order){.type = lua_type(lua, index)};
    if (out->type == LUA_TSTRING) {
        out->text = lua_tolstring(lua, index, &out->length);
    } else if (out->type == LUA_TNUMBER) {
        out->number = lua_tonumber(lua, index);
        out->integer = lua_tointeger(lua, index);
    } else if (out->type == LUA_TBOOLEAN) {
        out->integer = lua_toboolean(lua, index);
    }
    return out->type == LUA_TSTRING || out->type == LUA_TNUMBER || out->type == LUA_TBOOLEAN;
}

int tw_tables_compare_keys(const void *left, const void *right) {
    const tw_key_order *a = left, *b = right;
    if (a->type != b->type) return TW_ORDER(a->type, b->type);
    if (a->type != LUA_TSTRING)
        return a->number != b->number ? TW_ORDER(a->number, b->number)
                                      : TW_ORDER(a->integer, b->integer);
    int order = memcmp(a->text, b->text, TW_MIN(a->length, b->length));
    return order ? order : TW_ORDER(a->length, b->length);
}

/* Replaces the list of keys on top of the stack with a sorted one. */
static void sort_keys(lua_State *lua, size_t count) {
    struct {
        tw_key_order order;
        lua_Integer place;
    } *keys = lua_newuserdatauv(lua, count * sizeof *keys, 0);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, -2, (lua_Integer)i + 1);
        tw_tables_read_key(lua, -1, &keys[i].order);
        keys[i].place = (lua_Integer)i + 1;
        lua_pop(lua, 1);
    }
    qsort(keys, count, sizeof *keys, tw_tables_compare_keys);
    lua_createtable(lua, (int)count, 0);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, -3, keys[i].place);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_replace(lua, -3);
    lua_pop(lua, 1);
}

lua_Integer tw_tables_push_keys(lua_State *lua, int index) {
    luaL_checkstack(lua, 8, NULL);
    tw_tables_push_entries(lua, index);
    lua_createtable(lua, 4, 0);
    size_t count = 0, bytes = 0;
    bool sorted = true;
    tw_key_order last = {0}, key;
    for (lua_pushnil(lua); lua_next(lua, -3); last = key) {
        lua_pop(lua, 1);
        if (!tw_tables_read_key(lua, -1, &key)) {
            lua_replace(lua, -3);
            lua_pop(lua, 1);
            return -1;
        }
        sorted = sorted && tw_tables_compare_keys(&last, &key) < 0;
        bytes += key.length;
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, -3, (lua_Integer)++count);
    }
    /* Whether they came sorted is chance, which must not change what is charged. */
    uint64_t rounds = (uint64_t)(64 - __builtin_clzll(count | 1));
    tw_vm_charge(lua, 10 + 6 * count + rounds * (count + bytes / 64));
    if (!sorted) sort_keys(lua, count);
    lua_remove(lua, -2);
    return (lua_Integer)count;
}

const char *tw_tables_push_path(lua_State *lua, const char *path, int index) {
    if (lua_type(lua, index) == LUA_TSTRING)
        return lua_pushfstring(lua, "%s%s%s", path, *path ? "." : "", lua_tostring(lua, index));
    if (lua_isinteger(lua, index))
        return lua_pushfstring(lua, "%s[%I]", path, (LUAI_UACINT)lua_tointeger(lua, index));
    return lua_pushfstring(lua, "%s[a %s]", path, luaL_typename(lua, index));
}

static int refuse_write(lua_State *lua) {
    push_hidden(lua, 1, &name_key);
    const char *name = lua_tostring(lua, -1);
    tw_vm_raise(lua,
                "%s%.200s cannot change once the rules have loaded; use a local, or keep what "
                "lasts in tw.state",
                *name ? "" : "the global ", tw_tables_push_path(lua, name, 2));
}

/* __index, for a frozen table that had one of its own. */
static int read_or_inherit(lua_State *lua) {
    tw_vm_charge(lua, 4);
    tw_tables_push_entries(lua, 1);
    lua_pushvalue(lua, 2);
    if (lua_rawget(lua, -2) != LUA_TNIL) return 1;
    lua_settop(lua, 2);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    if (lua_isfunction(lua, 1))
        lua_call(lua, 2, 1);
    else
        lua_gettable(lua, 1);
    return 1;
}

/* Lua reads these from a metatable raw, so they must stay where they are. */
static bool is_event(lua_State *lua, int index) {
    return lua_type(lua, index) == LUA_TSTRING && strncmp(lua_tostring(lua, index), "__", 2) == 0;
}

/* Sets each entry of the table at `from`, or just its events, in the table on top of the stack. */
static void copy_entries(lua_State *lua, int from, bool only_events) {
    for (lua_pushnil(lua); lua_next(lua, from); lua_pop(lua, 1)) {
        if (only_events && !is_event(lua, -2)) continue;
        lua_pushvalue(lua, -2);
        lua_pushvalue(lua, -2);
        lua_rawset(lua, -5);
    }
}

/* Pushes a copy of a table, and empties the original. */
static void push_entries_moved(lua_State *lua, int table, bool even_events) {
    lua_newtable(lua);
    copy_entries(lua, table, false);
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (!even_events && is_event(lua, -2)) continue;
        lua_pushvalue(lua, -2);
        lua_pushnil(lua);
        lua_rawset(lua, table);
    }
}

void tw_tables_freeze(lua_State *lua, int index, const char *name) {
    int table = lua_absindex(lua, index), entries = lua_gettop(lua) + 1, guard = entries + 1;
    luaL_checkstack(lua, 8, NULL);
    push_entries_moved(lua, table, false);
    lua_createtable(lua, 0, 4);
    if (lua_getmetatable(lua, table)) {
        lua_pushvalue(lua, guard);
        copy_entries(lua, guard + 1, true);
        lua_pop(lua, 1);
        lua_rawsetp(lua, guard, &metatable_key);
        /* One that was added after `setmetatable` has had no effect, and must not start to. */
        lua_pushnil(lua);
        lua_setfield(lua, guard, "__gc");
    }
    if (lua_getfield(lua, guard, "__index") == LUA_TNIL)
        lua_copy(lua, entries, -1);
    else
        lua_pushcclosure(lua, read_or_inherit, 1);
    lua_setfield(lua, guard, "__index");
    lua_pushcfunction(lua, refuse_write);
    lua_setfield(lua, guard, "__newindex");
    lua_pushstring(lua, name);
    lua_rawsetp(lua, guard, &name_key);
    lua_pushvalue(lua, entries);
    lua_rawsetp(lua, guard, &entries_key);
    lua_setmetatable(lua, table);
    lua_pop(lua, 1);
}

/* Notes the key at `key`, if the table at `index` is watched. Neither index may be relative. */
static void touch(lua_State *lua, int index, int key) {
    if (!push_hidden(lua, index, &touched_key)) return;
    lua_pushvalue(lua, key);
    lua_pushboolean(lua, true);
    lua_rawset(lua, -3);
    lua_pop(lua, 1);
}

/* Pushes the value of the key at `key`, for Lua to do with as it likes, and returns its type. */
static int hand_out(lua_State *lua, int index, int key) {
    if (!push_hidden(lua, index, &entries_key)) lua_pushvalue(lua, index);
    lua_pushvalue(lua, key);
    int type = lua_rawget(lua, -2);
    lua_remove(lua, -2);
    if (type == LUA_TTABLE) touch(lua, index, key);
    return type;
}

static int raw_get(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_checkany(lua, 2);
    hand_out(lua, 1, 2);
    return 1;
}

static int raw_set(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_checkany(lua, 3);
    lua_settop(lua, 3);
    if (tw_tables_push_entries(lua, 1)) return refuse_write(lua);
    lua_pushvalue(lua, 2);
    lua_pushvalue(lua, 3);
    lua_rawset(lua, -3);
    touch(lua, 1, 2);
    lua_settop(lua, 1);
    return 1;
}

bool tw_tables_watch(lua_State *lua, int index) {
    static const luaL_Reg events[] = {{"__index", raw_get}, {"__newindex", raw_set}, {0}};
    int table = lua_absindex(lua, index);
    if (lua_getmetatable(lua, table)) {
        lua_pop(lua, 1);
        return false;
    }
    lua_createtable(lua, 0, 5);
    luaL_setfuncs(lua, events, 0);
    push_entries_moved(lua, table, true);
    lua_rawsetp(lua, -2, &entries_key);
    lua_newtable(lua);
    lua_rawsetp(lua, -2, &touched_key);
    lua_setmetatable(lua, table);
    return true;
}

void tw_tables_unwatch(lua_State *lua, int index) {
    int table = lua_absindex(lua, index);
    if (!tw_tables_is_watched(lua, table)) return;
    push_hidden(lua, table, &entries_key);
    lua_pushvalue(lua, table);
    copy_entries(lua, lua_gettop(lua) - 1, false);
    lua_pushnil(lua);
    lua_setmetatable(lua, table);
    lua_pop(lua, 2);
}

void tw_tables_empty(lua_State *lua, int index) {
    for (lua_pushnil(lua); lua_next(lua, index); lua_rawset(lua, index)) {
        lua_copy(lua, -2, -1);
        lua_pushnil(lua);
    }
    lua_pushnil(lua);
    lua_setmetatable(lua, index);
}

void tw_tables_take_over(lua_State *lua, int to, int from) {
    lua_pushvalue(lua, to);
    copy_entries(lua, from, false);
    if (lua_getmetatable(lua, from)) lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
    tw_tables_empty(lua, from);
}

bool tw_tables_push_touched(lua_State *lua, int index, tw_bytes label) {
    lua_getmetatable(lua, index);
    int guard = lua_gettop(lua);
    lua_rawgetp(lua, guard, &touched_key);
    lua_newtable(lua);
    lua_rawsetp(lua, guard, &touched_key);
    lua_rawgetp(lua, guard, &label_key);
    lua_pushlstring(lua, (const char *)label.data, label.size);
    bool same = lua_rawequal(lua, -1, -2);
    lua_rawsetp(lua, guard, &label_key);
    lua_pop(lua, 1);
    lua_remove(lua, guard);
    return same;
}

bool tw_tables_peek_touched(lua_State *lua, int index, tw_bytes label) {
    index = lua_absindex(lua, index);
    if (!push_hidden(lua, index, &label_key)) return false;
    lua_pushlstring(lua, (const char *)label.data, label.size);
    bool same = lua_rawequal(lua, -1, -2);
    lua_pop(lua, 2);
    return same && push_hidden(lua, index, &touched_key);
}

static _Noreturn void refuse_key(lua_State *lua) {
    tw_vm_raise(lua, "a table with tables or functions as keys has no order to go through it in; "
                     "use ids or names as keys");
}

/* Its upvalues are a table, its keys as the loop began, and how many it has had. */
static int step_pairs(lua_State *lua) {
    lua_Integer place = lua_tointeger(lua, lua_upvalueindex(3));
    for (lua_settop(lua, 0); lua_rawgeti(lua, lua_upvalueindex(2), ++place) != LUA_TNIL;
         lua_settop(lua, 0)) {
        if (hand_out(lua, lua_upvalueindex(1), 1) != LUA_TNIL) break;
    }
    lua_pushinteger(lua, place);
    lua_replace(lua, lua_upvalueindex(3));
    return lua_gettop(lua);
}

static int ordered_pairs(lua_State *lua) {
    luaL_checktype(lua, 1, LUA_TTABLE);
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(lua, 1);
        lua_call(lua, 1, 3);
        return 3;
    }
    lua_pushvalue(lua, 1);
    if (tw_tables_push_keys(lua, 1) < 0) refuse_key(lua);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, step_pairs, 3);
    lua_pushvalue(lua, 1);
    return 2;
}

static int ordered_next(lua_State *lua) {
    enum { AFTER = 2, ENTRIES, BEST };
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, AFTER);
    tw_key_order after, best = {0}, key;
    if (!tw_tables_read_key(lua, AFTER, &after) && !lua_isnil(lua, AFTER)) refuse_key(lua);
    tw_tables_push_entries(lua, 1);
    lua_pushnil(lua);
    uint64_t work = 0;
    for (lua_pushnil(lua); lua_next(lua, ENTRIES); work += 4 + key.length / 64) {
        lua_pop(lua, 1);
        if (!tw_tables_read_key(lua, -1, &key)) refuse_key(lua);
        if (tw_tables_compare_keys(&key, &after) <= 0 ||
            (best.type && tw_tables_compare_keys(&key, &best) > 0))
            continue;
        best = key;
        lua_copy(lua, -1, BEST);
    }
    tw_vm_charge(lua, work);
    if (!best.type) return 1;
    hand_out(lua, 1, BEST);
    return 2;
}

static int raw_length(lua_State *lua) {
    luaL_argexpected(lua, lua_istable(lua, 1) || lua_type(lua, 1) == LUA_TSTRING, 1,
                     "table or string");
    lua_pushinteger(lua, lua_istable(lua, 1) ? border_of(lua, 1) : luaL_len(lua, 1));
    return 1;
}

/* `true^value`, which is how script.h has `#value` compiled. */
static int length_operator(lua_State *lua) {
    if (!lua_isboolean(lua, 1) || !lua_toboolean(lua, 1))
        tw_vm_raise(lua, "attempt to perform arithmetic on a boolean value");
    lua_pushinteger(lua, tw_tables_length(lua, 2));
    return 1;
}

void tw_tables_open(lua_State *lua) {
    static const luaL_Reg globals[] = {{"pairs", ordered_pairs}, {"next", ordered_next},
                                       {"rawget", raw_get},      {"rawset", raw_set},
                                       {"rawlen", raw_length},   {0}};
    lua_pushglobaltable(lua);
    luaL_setfuncs(lua, globals, 0);
    lua_pushboolean(lua, true);
    lua_newtable(lua);
    lua_pushcfunction(lua, length_operator);
    lua_setfield(lua, -2, "__pow");
    lua_setmetatable(lua, -2);
    lua_pop(lua, 2);
}
