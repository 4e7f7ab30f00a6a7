/* What the rows that name players share. */
#pragma once
#include "api/api.h"

#define TW_PLAYER_PARAM(name, required) TW_ID_PARAM(name, required, "The player.")

/* What tw_api_describe_players gives, as LuaLS spells it. */
#define TW_PLAYER_TYPE                                                                             \
    "{id: integer, name: string, map: string, x: number, y: number, entity: integer, "             \
    "guild: string?, muted: boolean?}"

/* The player, on any map, whose id is in parameter `name`. */
tw_status tw_api_player(const tw_caller *caller, const json_t *params, const char *name,
                        tw_player **out, tw_error *err);

/* A list that describes them. Clears `players`. */
json_t *tw_api_describe_players(tw_caller *caller, tw_players players);
