#include "rules/seal.h"

#include "rules/tables.h"

/* `variables` has for each in turn a function, which of its upvalues, and the value. */
typedef struct {
    lua_State *lua;
    int seen, waiting, variables; /* Where these tables are on the stack. */
    lua_Integer waiting_count, variable_count;
} walk;

/* Pops a key. */
static bool first_sight(const walk *w) {
    lua_pushvalue(w->lua, -1);
    bool first = lua_rawget(w->lua, w->seen) == LUA_TNIL;
    lua_pop(w->lua, 1);
    lua_pushboolean(w->lua, true);
    lua_rawset(w->lua, w->seen);
    return first;
}

static bool leads_on(lua_State *lua, int index) {
    return lua_istable(lua, index) || lua_isfunction(lua, index);
}

static void meet(walk *w, int index, const char *name) {
    enum { MAX_NAME_BYTES = 100 };
    if (!leads_on(w->lua, index)) return;
    lua_pushvalue(w->lua, index);
    if (!first_sight(w)) return;
    lua_pushvalue(w->lua, index);
    lua_rawseti(w->lua, w->waiting, ++w->waiting_count);
    lua_pushlstring(w->lua, name, strnlen(name, MAX_NAME_BYTES));
    lua_rawseti(w->lua, w->waiting, ++w->waiting_count);
}

static void visit_table(walk *w, int table, const char *name) {
    lua_State *lua = w->lua;
    int key = lua_gettop(lua) + 1, value = key + 1;
    for (lua_pushnil(lua); lua_next(lua, table); lua_settop(lua, key)) {
        meet(w, key, "a key");
        if (leads_on(lua, value)) meet(w, value, tw_tables_push_path(lua, name, key));
    }
    if (lua_getmetatable(lua, table)) meet(w, key, "a metatable");
    tw_tables_freeze(lua, table, name);
}

static void visit_function(walk *w, int function) {
    lua_State *lua = w->lua;
    const char *name;
    for (int n = 1; (name = lua_getupvalue(lua, function, n)); n++, lua_pop(lua, 1)) {
        meet(w, lua_gettop(lua), *name ? name : "a module");
        /* Ours, in C, are left out, but for the iterators, which count in theirs. */
        if (!*name && !lua_isinteger(lua, -1)) continue;
        lua_pushlightuserdata(lua, lua_upvalueid(lua, function, n));
        if (!first_sight(w)) continue;
        lua_pushvalue(lua, function);
        lua_rawseti(lua, w->variables, ++w->variable_count);
        lua_pushinteger(lua, n);
        lua_rawseti(lua, w->variables, ++w->variable_count);
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, w->variables, ++w->variable_count);
    }
}

void tw_seal(lua_State *lua, int index, int spared) {
    int top = lua_gettop(lua);
    walk w = {lua, top + 1, top + 2, top + 3};
    luaL_checkstack(lua, 16, NULL);
    for (int i = 0; i < 3; i++) lua_newtable(lua);
    lua_pushvalue(lua, spared);
    first_sight(&w);
    lua_pushglobaltable(lua);
    meet(&w, lua_gettop(lua), "");
    meet(&w, index, "a handler");
    for (lua_Integer next = 1; next < w.waiting_count; next += 2) {
        lua_settop(lua, w.variables);
        lua_rawgeti(lua, w.waiting, next + 1);
        if (lua_rawgeti(lua, w.waiting, next) == LUA_TTABLE)
            visit_table(&w, lua_gettop(lua), lua_tostring(lua, -2));
        else
            visit_function(&w, lua_gettop(lua));
    }
    lua_copy(lua, w.variables, top + 1);
    lua_settop(lua, top + 1);
}

static bool are_same(lua_State *lua, int a, int b) {
    if (lua_rawequal(lua, a, b)) return lua_isinteger(lua, a) == lua_isinteger(lua, b);
    return !lua_rawequal(lua, a, a) && !lua_rawequal(lua, b, b); /* Both are NaN. */
}

void tw_seal_check(lua_State *lua) {
    lua_pushnil(lua);
    lua_insert(lua, -2);
    int variables = lua_gettop(lua), culprit = variables - 1, function = variables + 1;
    const char *changed = NULL;
    for (lua_Integer at = 1; lua_rawgeti(lua, variables, at) != LUA_TNIL; at += 3) {
        lua_rawgeti(lua, variables, at + 1);
        int n = (int)lua_tointeger(lua, -1);
        const char *name = lua_getupvalue(lua, function, n);
        lua_rawgeti(lua, variables, at + 2);
        if (!are_same(lua, -1, -2)) {
            lua_setupvalue(lua, function, n);
            if (!changed) lua_copy(lua, function, culprit);
            if (!changed) changed = *name ? name : "an iterator";
        }
        lua_settop(lua, variables);
    }
    if (changed)
        tw_vm_blame(lua, culprit,
                    lua_pushfstring(lua,
                                    "%s, of the top level, was changed and has been put back; "
                                    "keep what lasts in tw.state",
                                    changed));
    lua_settop(lua, culprit - 1);
}
