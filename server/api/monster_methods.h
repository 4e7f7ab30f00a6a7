/* What the monster module adds to a prefab. */
#pragma once
#include "api/api.h"

/* Each of its parameters is followed by a comma. */
#define TW_MONSTER_PREFAB_PARAMS

/* Reads those parameters. It may also amend the rest of the prefab, which has been read. */
tw_status tw_monster_read_prefab(const tw_world *world, const json_t *params, tw_prefab *prefab,
                                 tw_error *err);
