/* Travel by portals and room exits. A world moves bodies within itself, on the step after they go
 * in. Players who are bound for another map wait for the caller, until that step. */
#pragma once
#include "world/contact/link.h"

/* Plain data. */
typedef struct {
    tw_entity_id entity;
    tw_player_id player; /* 0 unless the body is a player's own. */
    tw_world *from;
    tw_point size;
    int32_t fall; /* In side view, what it arrives with. */
    tw_link link;
} tw_journey;

/* Takes the next player whom the last step sent to another map. False if there are no more. */
bool tw_portal_next_journey(tw_world *from, tw_journey *out);

/* Where it ends; see tw_link_locate. */
tw_status tw_journey_locate(const tw_journey *journey, tw_atlas atlas, tw_world **to,
                            tw_point *position, tw_error *err);

/* Call with the body, once it is there. */
void tw_journey_arrive(const tw_journey *journey, tw_world *to, tw_entity *body);

/* Fails, naming it, if a portal or exit of the world leads to a place that does not exist. */
tw_status tw_portal_check_all(tw_world *world, tw_atlas atlas, tw_error *err);

/* The rest is for this folder. */

/* Called for a body that has walked into a portal. Returns whether it is to travel. */
bool tw_portal_enter(tw_world *world, tw_entity *body, const tw_entity *portal);

/* Moves those who travel within the world, and looks for players at the edges of its map. */
void tw_portal_step(tw_world *world);
void tw_portal_watch_edges(tw_world *world);

void tw_portal_read_edges(tw_world *world);
