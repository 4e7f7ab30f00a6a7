/* What the combat module adds to a prefab. */
#pragma once
#include "api/api.h"

#define TW_MOST_HEALTH 2e9

/* Each of its parameters is followed by a comma. */
// clang-format off
#define TW_COMBAT_PREFAB_PARAMS                                                                    \
    {"health", TW_PARAM_INTEGER, false, 0, TW_MOST_HEALTH, "Without any, it cannot be hit."},      \
    {"abilities", TW_PARAM_TEXTS, false, 1, 64, "Up to 16. A monster prefers the first."},         \
    {"regeneration", TW_PARAM_INTEGER, false, 0, TW_MOST_HEALTH, "Health regained each second."},  \
    TW_SECONDS_PARAM("regeneration_delay", false,                                                  \
                     "Seconds without damage before that begins. By default 5."),                  \
    {"death", TW_PARAM_TEXT, false, 1, 16,                                                         \
     "What becomes of its corpse. By default players respawn, what is fixed stays, and the rest "  \
     "are removed.", "remove|respawn|stay"},                                                       \
    TW_SECONDS_PARAM("corpse", false, "Seconds until then. By default 3."),                        \
    {"invulnerable", TW_PARAM_BOOL, false, 0, 0, "Nothing harms it until the rules say so."},      \
    {"unstoppable", TW_PARAM_BOOL, false, 0, 0, "It cannot be slowed, stunned or knocked back."},
// clang-format on

/* Reads those parameters. It may also amend the rest of the prefab, which has been read. */
tw_status tw_combat_read_prefab(const tw_world *world, const json_t *params, tw_prefab *prefab,
                                tw_error *err);

/* Fails if the prefab has an ability that is not defined. */
tw_status tw_combat_check_prefab(const tw_catalog *catalog, const tw_prefab *prefab, tw_error *err);
