/* Who stands where. Calls change an entity at once; its viewers are told by the next step. */
#pragma once
#include "base/error.h"
#include "motion/body.h"
#include "motion/track.h"
#include "world/types.h"

enum { TW_ENTITY_INDEX_BITS = 24 };

struct tw_entity {
    tw_body body;
    tw_audience audience;
    bool alive;
    bool awake;       /* Listed for the next step. */
    bool jumped;      /* Put somewhere, or before another audience, since viewers were last told. */
    bool check_walls; /* A wall may have been put on it. */
    bool buried;      /* It is in a wall, and there was no room to move it to. */

    /* As viewers know it. */
    uint32_t slot;
    tw_chunk *chunk;     /* Its channel's, without the cache miss of asking that. */
    tw_channel *channel; /* NULL until its first step. */
    tw_track track;

    uint32_t generation;
    tw_avatar *avatar; /* If a client steers it. */
    char *name, *kind;
};

typedef struct {
    const char *name, *kind; /* Copied. NULL means "". */
    tw_point position, size, heading;
    int32_t speed;
    tw_audience audience;
} tw_entity_def;

/* Fails with TW_ERR_BLOCKED in a wall or off the map, and TW_ERR_LIMIT when the world is full. */
tw_status tw_entity_spawn(tw_world *world, const tw_entity_def *def, tw_entity_id *out,
                          tw_error *err);

/* Fails if the entity was removed, even when its index is in use again. The result lasts until the
 * next spawn. */
tw_status tw_entity_find(const tw_world *world, tw_entity_id id, tw_entity **out, tw_error *err);

tw_entity_id tw_entity_id_of(const tw_world *world, const tw_entity *entity);

/* An avatar's entity is removed by tw_avatar_destroy alone. */
void tw_entity_remove(tw_world *world, tw_entity *entity);

void tw_entity_steer(tw_world *world, tw_entity *entity, tw_point heading);
void tw_entity_set_audience(tw_world *world, tw_entity *entity, tw_audience audience);

/* Fails with TW_ERR_BLOCKED in a wall or off the map. An avatar's goes through tw_avatar_teleport.
 */
tw_status tw_entity_teleport(tw_world *world, tw_entity *entity, tw_point position, tw_error *err);

/* Finds room for a body at the map's spawn. Fails with TW_ERR_BLOCKED if there is none near it. */
tw_status tw_entity_find_start(tw_world *world, tw_point size, tw_point *position, tw_error *err);

/* Has the next step move the entity out of any wall that it is in. */
void tw_entity_recheck(tw_world *world, tw_entity *entity);

/* Moves each entity that is awake, and records what its viewers could not have worked out. */
void tw_entity_step_all(tw_world *world);
