/* The rows of api.h as Lua functions: row `entity.spawn` is `tw.entity.spawn`, which takes its
 * required parameters in order, and then a table of the others. */
#pragma once
#include "rules/vm.h"

/* Sets them all in the table on top of the stack. */
void tw_binding_open(lua_State *lua);

/* Whether it goes in that table. The one that names a map does not, since rules act on their own.
 */
bool tw_binding_is_option(const tw_param *param);
