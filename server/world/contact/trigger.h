/* Which bodies are in which triggers, and telling the rules as that changes. Bodies' walks are
 * noted as they move, and traced once all have, so that the order of moving makes no difference. */
#pragma once
#include "world/contact/state.h"

/* Where a body went on this step: some of the waypoints, of which there is at least one. */
struct tw_walk {
    uint32_t index; /* The entity's. */
    uint32_t first, count;
};

struct tw_trigger_crossing {
    tw_entity_id body;
    uint64_t time; /* Orders a body's crossings along its way. 0 if it was put there. */
    tw_collider *trigger;
    bool inwards;
};

/* Whether the walk of a body, which has kept within `box`, must be noted. Call it for every walk.
 */
bool tw_trigger_may_cross(tw_world *world, const tw_entity *body, tw_point from, tw_rect box);

/* Call as soon as a region has come or moved. */
void tw_trigger_end_calm(tw_world *world, const tw_collider *region);

/* Only the first note of a body in a step counts. */
void tw_trigger_note_walk(tw_world *world, const tw_entity *body, const tw_point *way,
                          size_t count);

/* Notes the bodies that a trigger may have gained or lost by moving, coming or going. */
void tw_trigger_note_change(tw_world *world, const tw_collider *trigger);

/* Traces all that has been noted, tells the rules, and sends bodies through portals. */
void tw_trigger_settle(tw_world *world);

/* Makes a member of a body that is not one, and tells nobody. */
void tw_trigger_admit(tw_collider *trigger, tw_entity *body);

/* Those that have the body as a member, in order. The caller clears the list. */
tw_ids tw_triggers_around(const tw_entity *body);
void tw_ids_sort(tw_ids *ids);

/* Has an entity that is about to go leave its triggers, and be left by its members. */
void tw_trigger_release(tw_world *world, tw_entity *entity);
