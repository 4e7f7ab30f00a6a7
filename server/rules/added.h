/* The control methods that rules add with `tw.method`. */
#pragma once
#include "rules/vm.h"

enum { TW_ADDED_MAX_METHODS = 256 };

typedef struct {
    tw_rpc taken;
    TW_VEC(tw_method) rows; /* The last is nameless. */
    tw_arena texts;
} tw_added;

void tw_added_init(tw_added *added, tw_rpc taken);
void tw_added_clear(tw_added *added);

/* Replaces the table on top of the stack with `tw.method`, which files each function there under
 * its method's name. */
void tw_added_open(lua_State *lua, tw_added *added);
