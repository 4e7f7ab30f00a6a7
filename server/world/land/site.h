/* Where a building may stand. No site has a wall, a closed gate or another building on it, and all
 * of it is on the map. */
#pragma once
#include "base/error.h"
#include "motion/geometry.h"
#include "world/types.h"

typedef enum { TW_LAND_ANY, TW_LAND_OWN, TW_LAND_FREE, TW_LAND_OPEN } tw_land_need;

/* Their names, in that order. Open land is the guild's own, or free. */
#define TW_LAND_NEED_CHOICES "any|own|free|open"

enum { TW_SITE_MAX_SPACING = 16, TW_SITE_MAX_WITHIN = 64 };

typedef struct {
    int32_t steps;   /* The building's, around its own cell. */
    int32_t spacing; /* So many more steps are clear of other buildings. */
    tw_land_need land;
    tw_guild_id guild;
} tw_site_needs;

/* Fails with TW_ERR_BLOCKED, saying why, unless a building may take the cell. `except`, which may
 * be NULL, is in no one's way. */
tw_status tw_site_check_cell(tw_world *world, tw_point cell, const tw_entity *except,
                             tw_error *err);

/* Moves *cell to the site that is fewest steps from it, up to `within`, and of those the nearest in
 * a straight line. False if there is none. Adds to *looked how many cells it has looked at. */
bool tw_site_find(tw_world *world, const tw_site_needs *needs, int32_t within, tw_point *cell,
                  uint64_t *looked);
