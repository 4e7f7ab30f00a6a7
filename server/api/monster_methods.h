/* What the monster module adds to a prefab. */
#pragma once
#include "api/api.h"
#include "world/monsters/monsters.h"

// clang-format off
#define TW_SPAWN_COUNT_PARAM(name, summary)                                                        \
    {name, TW_PARAM_INTEGER, false, 0, TW_SPAWNER_MAX_COUNT, summary}

/* Each of its parameters is followed by a comma. */
#define TW_MONSTER_PREFAB_PARAMS                                                                   \
    {"aggro", TW_PARAM_NUMBER, false, 0, 64,                                                       \
     "A monster attacks enemies that it sees within this many tiles. At 0 it only hits back."},    \
    {"wander", TW_PARAM_NUMBER, false, 0, 1000, "A monster strolls this many tiles from home."},   \
    {"wander_pause", TW_PARAM_NUMBER, false, 0, 3600,                                              \
     "Seconds between its strolls, on average; 3 by default."},                                    \
    {"leash", TW_PARAM_NUMBER, false, 1, 10000,                                                    \
     "A monster fights up to this many tiles from home. By default, `wander` + `aggro` + 16."},    \
    TW_NAME_PARAM("spawns", false, "It is a spawner of this prefab: by default fixed and hidden."),\
    TW_SPAWN_COUNT_PARAM("spawn_count", "How many it keeps alive; 1 by default."),                 \
    TW_SECONDS_PARAM("spawn_delay", false, "Seconds until one is replaced; 30 by default."),       \
    {"spawn_radius", TW_PARAM_NUMBER, false, 0, 10000,                                             \
     "Tiles within which they appear, unless its object has an area; 3 by default."},
// clang-format on

/* Reads those parameters. It may also amend the rest of the prefab, which has been read. */
tw_status tw_monster_read_prefab(const tw_world *world, const json_t *params, tw_prefab *prefab,
                                 tw_error *err);

/* Fails if it spawns what the world has not defined, or cannot spawn. */
tw_status tw_monster_check_prefab(const tw_catalog *catalog, const tw_prefab *prefab,
                                  tw_error *err);
