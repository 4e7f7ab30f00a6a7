/* Lua's values as JSON, and back. A table whose keys are 1 to n is a list, and any other, the empty
 * one too, is an object. */
#pragma once
#include "rules/vm.h"

enum { TW_VALUES_MAX_DEPTH = 64 };

typedef enum {
    TW_VALUES_EXACT, /* What would not come back the same is an error. */
    TW_VALUES_SHOWN, /* For people: any key becomes text, and any bytes are made plain. */
} tw_values_manner;

/* Sets `name` in `object`, or raises an error that names the way to what JSON cannot hold. */
void tw_values_put(lua_State *lua, int index, tw_values_manner manner, json_t *object,
                   const char *name);

/* The same for people, of the value on top of the stack. The caller owns the result. */
json_t *tw_values_show(lua_State *lua, const char *name);

/* NULL and null are nil. */
void tw_values_push(lua_State *lua, const json_t *value);

/* Sets each of an object's values in the table on top of the stack. */
void tw_values_spread(lua_State *lua, const json_t *object);
