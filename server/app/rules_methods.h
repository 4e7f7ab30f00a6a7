/* Where maps' rules meet their settings and the control socket. */
#pragma once
#include "app/stage.h"

tw_rules_config tw_rules_config_of(const tw_config *config);

/* Their context is the tw_server. */
extern const tw_method tw_rules_methods[];

/* Gives a stage that has no rules those in the file that rules.file names, or else in the one
 * beside the map with its name and the ending ".lua", if there is one. See tw_rules_create.
 * The second also logs which file that is. */
tw_status tw_rules_find(tw_stage *stage, tw_realm *realm, tw_error *err);
tw_status tw_rules_load(tw_stage *stage, tw_realm *realm, tw_error *err);

/* For tw_rpc, with the tw_game as their context: the methods that its maps' rules have added. */
void tw_rules_list_added(void *context, tw_method_list *out);
tw_status tw_rules_run_added(void *context, const char *name, json_t *params, json_t **result,
                             tw_error *err);
