/* What the rows that name players share. */
#pragma once
#include "api/api.h"

#define TW_PLAYER_PARAM(name, required) TW_ID_PARAM(name, required, "The player.")

/* What tw_api_describe_member gives for one in play, and for any, as LuaLS spells it. */
#define TW_PLAYER_TYPE                                                                             \
    "{id: integer, name: string, account: string?, role: string?, map: string, x: number, y: "     \
    "number, entity: integer, "                                                                    \
    "guild: string?, muted: boolean?, away: boolean?, address: string?}"
#define TW_MEMBER_TYPE                                                                             \
    "(" TW_PLAYER_TYPE "|{id: integer, name: string, account: string, guild: string?, muted: "     \
    "boolean?, offline: true?, absent: true?})"

#define TW_MEMBER_PARAM TW_ID_PARAM("player", true, "The player, who may be offline.")
#define TW_ACCOUNT_PARAM(summary)                                                                  \
    { "account", TW_PARAM_TEXT, false, 1, 255, summary }

/* The player, on any map, whose id is in parameter `name`. */
tw_status tw_api_player(const tw_caller *caller, const json_t *params, const char *name,
                        tw_player **out, tw_error *err);

/* The id in parameter `name`, if a player or an account has it. */
tw_status tw_api_member(const tw_caller *caller, const json_t *params, const char *name,
                        tw_player_id *out, tw_error *err);

/* A player or an account, which must exist. Only an operator is told its address. */
json_t *tw_api_describe_member(tw_caller *caller, tw_player_id id);
