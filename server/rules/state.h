/* The rules' lasting state as bytes, and back. It may hold booleans, integers, floats, strings of
 * any bytes, and tables of those. A table that is in two places comes back as one. */
#pragma once
#include "base/buffer.h"

#include <lua.h>

/* Appends the table at `index`, or raises an error that names the way to what cannot last. */
void tw_state_dump(lua_State *lua, int index, tw_buffer *out);

/* Fills the empty table at `index`. Raises an error if the bytes are no dump. */
void tw_state_restore(lua_State *lua, int index, tw_bytes dump);
