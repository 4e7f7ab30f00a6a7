/* The rules' lasting state as bytes, and back. It may hold booleans, integers, floats, strings of
 * any bytes, and tables of those. A table that is in two places comes back as one. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

#include <lua.h>
#include <stdbool.h>

/* How far a dump has got, and what it has met. Zeroed, it is at the top. */
typedef struct tw_state_walk {
    /* Unless NULL, is offered each table, on top of the stack. One that it takes is dumped as if
     * it were empty. */
    bool (*takes)(struct tw_state_walk *walk, lua_State *lua);
    tw_buffer path; /* The keys that lead here, each as dumped. Clear it afterwards. */
    int depth;      /* How many those are. */
    bool shared;    /* A table was in two places. */
    bool constant;  /* A table was a constant of the rules. */
    tw_error fault; /* Unless "", names the first thing that cannot last. Such are left out. */
} tw_state_walk;

/* Pops a value, and appends it. */
void tw_state_dump(lua_State *lua, tw_state_walk *walk, tw_buffer *out);

/* Adds the key at `index` to the walk's path. False, with a fault, if it cannot be one. */
bool tw_state_enter(lua_State *lua, int index, tw_state_walk *walk);

/* Pushes the walk's path as people write it. */
const char *tw_state_push_path(lua_State *lua, const tw_state_walk *walk);

/* Appends to the dump of a whole state a value that was dumped by itself, at `path`. What holds
 * that must be in the dump already. */
void tw_state_append_part(tw_buffer *dump, tw_bytes path, tw_bytes value);

/* Replaces all that the table at `index` holds. Raises an error if the bytes are no dump. */
void tw_state_restore(lua_State *lua, int index, tw_bytes dump);

/* Pushes the first value in `dump`, or the first key in a path, and moves past it. */
void tw_state_push_next(lua_State *lua, tw_bytes *dump);
