/* Entities' ids, chosen so that none tells anyone how many were spawned out of its sight. */
#pragma once
#include "world/types.h"

/* For an entity that is about to be added, and will have this audience. */
tw_entity_id tw_ids_next(tw_world *world, const tw_entity *made, tw_audience audience);
