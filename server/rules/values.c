#include "rules/values.h"

#include "base/json.h"
#include "base/text.h"
#include "rules/tables.h"

#include <math.h>

enum { VALUE_INSTRUCTIONS = 15 };

/* The way to a value, from its end. */
typedef struct trail {
    const struct trail *parent;
    const char *name; /* NULL in a list. */
    lua_Integer place;
    int depth;
} trail;

static void spell(const trail *way, char *out, size_t room) {
    if (way->parent) spell(way->parent, out, room);
    size_t used = strlen(out);
    if (way->name)
        tw_text_format(out + used, room - used, "%s%s", used ? "." : "", way->name);
    else
        tw_text_format(out + used, room - used, "[%lld]", way->place);
}

static _Noreturn void refuse(lua_State *lua, const trail *way, const char *fault) {
    char path[200] = "";
    spell(way, path, sizeof path);
    tw_vm_raise(lua, "%s %s", path, fault);
}

/* NULL if JSON cannot hold it. */
static json_t *text_of(lua_State *lua, int index, tw_values_manner manner) {
    size_t length;
    const char *text = lua_tolstring(lua, index, &length);
    tw_vm_charge_bytes(lua, length);
    json_t *exact = strlen(text) == length ? json_stringn(text, length) : NULL;
    return exact || manner == TW_VALUES_EXACT ? exact : tw_json_plain(text);
}

static json_t *scalar_of(lua_State *lua, int index, tw_values_manner manner, const trail *way) {
    int type = lua_type(lua, index);
    if (type == LUA_TNIL) return json_null();
    if (type == LUA_TBOOLEAN) return json_boolean(lua_toboolean(lua, index));
    if (lua_isinteger(lua, index)) return json_integer(lua_tointeger(lua, index));
    if (type == LUA_TNUMBER) {
        double number = lua_tonumber(lua, index);
        if (isfinite(number)) return json_real(number);
        if (manner == TW_VALUES_EXACT) refuse(lua, way, "is not a finite number");
        return json_sprintf("%g", number);
    }
    if (type != LUA_TSTRING) refuse(lua, way, "is a function, and not plain data");
    json_t *text = text_of(lua, index, manner);
    if (!text) refuse(lua, way, "is not text in UTF-8");
    return text;
}

/* Every value joins its parent as soon as it is made, so that an error leaks none. */
static json_t *attach(json_t *parent, const trail *way, json_t *value) {
    if (way->name)
        json_object_set_new_nocheck(parent, way->name, value);
    else
        json_array_append_new(parent, value);
    return value;
}

static bool is_list(lua_State *lua, int keys, lua_Integer count) {
    bool list = count > 0;
    for (lua_Integer place = 1; place <= count && list; place++) {
        lua_rawgeti(lua, keys, place);
        list = lua_isinteger(lua, -1) && lua_tointeger(lua, -1) == place;
        lua_pop(lua, 1);
    }
    return list;
}

/* The key on top of the stack as a name, which the interpreter holds. */
static const char *name_of(lua_State *lua, tw_values_manner manner, const trail *table) {
    if (manner == TW_VALUES_EXACT && lua_type(lua, -1) != LUA_TSTRING)
        refuse(lua, table, "must be a list with no holes, or have only text as keys");
    luaL_tolstring(lua, -1, NULL);
    json_t *name = tw_vm_hold(tw_vm_of(lua), text_of(lua, -1, manner));
    lua_pop(lua, 1);
    if (!name) refuse(lua, table, "has a key that is not text in UTF-8");
    return json_string_value(name);
}

static void put(lua_State *lua, int index, tw_values_manner manner, json_t *parent,
                const trail *way) {
    tw_vm_charge(lua, VALUE_INSTRUCTIONS);
    if (!lua_istable(lua, index)) {
        attach(parent, way, scalar_of(lua, index, manner, way));
        return;
    }
    if (way->depth == TW_VALUES_MAX_DEPTH) refuse(lua, way, "is nested too deeply, or in itself");
    lua_Integer count = tw_tables_push_keys(lua, index);
    if (count < 0) refuse(lua, way, "has a table or function as a key");
    tw_tables_push_entries(lua, index);
    int entries = lua_gettop(lua), keys = entries - 1;
    bool list = is_list(lua, keys, count);
    json_t *json = attach(parent, way, list ? json_array() : json_object());
    for (lua_Integer place = 1; place <= count; place++) {
        lua_rawgeti(lua, keys, place);
        trail next = {way, list ? NULL : name_of(lua, manner, way), place, way->depth + 1};
        lua_rawget(lua, entries);
        put(lua, entries + 1, manner, json, &next);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 2);
}

void tw_values_put(lua_State *lua, int index, tw_values_manner manner, json_t *object,
                   const char *name) {
    put(lua, lua_absindex(lua, index), manner, object, &(trail){.name = name});
}

json_t *tw_values_show(lua_State *lua, const char *name) {
    json_t *holder = tw_vm_hold(tw_vm_of(lua), json_object());
    tw_values_put(lua, -1, TW_VALUES_SHOWN, holder, name);
    return json_incref(json_object_get(holder, name));
}

void tw_values_spread(lua_State *lua, const json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        tw_values_push(lua, value);
        lua_setfield(lua, -2, key);
    }
}

void tw_values_push(lua_State *lua, const json_t *value) {
    tw_vm_charge(lua, VALUE_INSTRUCTIONS);
    switch (value ? json_typeof(value) : JSON_NULL) {
    case JSON_NULL: lua_pushnil(lua); break;
    case JSON_TRUE:
    case JSON_FALSE: lua_pushboolean(lua, json_is_true(value)); break;
    case JSON_INTEGER: lua_pushinteger(lua, json_integer_value(value)); break;
    case JSON_REAL: lua_pushnumber(lua, json_real_value(value)); break;
    case JSON_STRING:
        lua_pushlstring(lua, json_string_value(value), json_string_length(value));
        break;
    case JSON_OBJECT:
        luaL_checkstack(lua, 4, NULL);
        lua_createtable(lua, 0, (int)json_object_size(value));
        tw_values_spread(lua, value);
        break;
    case JSON_ARRAY:
        luaL_checkstack(lua, 4, NULL);
        lua_createtable(lua, (int)json_array_size(value), 0);
        for (size_t i = 0; i < json_array_size(value); i++) {
            tw_values_push(lua, json_array_get(value, i));
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
        break;
    }
}
