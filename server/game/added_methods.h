/* The control methods that maps' rules have added, as tw_rpc takes them. The context is the
 * tw_game. */
#pragma once
#include "control/rpc.h"

void tw_game_list_added(void *context, tw_method_list *out);
tw_status tw_game_run_added(void *context, const char *name, json_t *params, json_t **result,
                            tw_error *err);
