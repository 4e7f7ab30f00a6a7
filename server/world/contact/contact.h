/* Colliders: what bodies run into or through. A region is a fixed, hidden entity with a trigger. */
#pragma once
#include "motion/geometry.h"
#include "world/types.h"

struct tw_placement;

typedef struct {
    enum { TW_COLLIDER_NONE, TW_COLLIDER_BLOCK, TW_COLLIDER_TRIGGER } collider;
} tw_contact_traits;

/* For the world. */
void tw_contact_attach(tw_world *world, tw_entity *entity, const tw_contact_traits *traits,
                       const struct tw_placement *placement);
void tw_contact_detach(tw_world *world, tw_entity *entity);

/* Call when the entity's TW_STATUS bits have changed. */
void tw_contact_note_status(tw_world *world, tw_entity *entity);

/* Called in a step, while world->follows_contacts is set, for each body that has just moved from
 * `from`, or was put somewhere since the last step (its `jumped` is then set). It may pull the body
 * back along its way, but must wake, spawn and remove nothing. */
void tw_contact_follow(tw_world *world, tw_entity *entity, tw_point from);

/* Called once all bodies have moved. */
void tw_contact_settle(tw_world *world);

/* Called before the hooks of each step. */
void tw_contact_step(tw_world *world);
void tw_contact_note_new_map(tw_world *world);
void tw_contact_clear(tw_world *world);
