/* Bodies that have been sent somewhere, and find their own way; docs/paths.md has the rules. */
#pragma once
#include "path/course.h"
#include "world/types.h"

enum { TW_ROUTE_WORK_LIMIT = 1 << 17 }; /* Of one search, which thus takes a few milliseconds. */

typedef struct {
    tw_point goal;
    int32_t within;    /* It has arrived once its centre is this near the goal. */
    uint32_t sequence; /* If not 0, its client is sent one result, however it ends. */
    bool announce;     /* The rules are told how it ends. */
    bool fleeting;     /* It is not saved, since the body would set out again of itself. */
} tw_errand;

typedef enum { TW_ROUTE_NONE, TW_ROUTE_WAITING, TW_ROUTE_WALKING, TW_ROUTE_NO_WAY } tw_route_state;

/* Replaces any route that the entity has. It is cheap to call again as a goal moves. */
void tw_route_start(tw_world *world, tw_entity *entity, tw_errand errand);

/* Ends the entity's route, if it has one, and leaves its heading alone. */
void tw_route_cancel(tw_world *world, tw_entity *entity);

/* NO_WAY lasts until the next start or cancel. */
tw_route_state tw_route_state_of(const tw_entity *entity);

/* For searches of the caller's own, which it pays for. Valid until the world next changes. */
tw_chart tw_routes_chart(tw_world *world);

/* Plans a course for a body of a guild that is no entity. If `asker` is not NULL it takes only one
 * round, and until it is done it is to be called again with the same. */
tw_planning tw_routes_survey(tw_world *world, const tw_body *body, tw_guild_id guild,
                             tw_errand errand, const void *asker, tw_course *course);

/* Builds now all that searches and marches will need of the map, if that is worth it. It changes
 * no state and no answer, so a replay need not. */
void tw_routes_prepare(tw_world *world);

/* Call it if cells have changed untold since then, and before the first step. */
void tw_routes_unprepare(tw_world *world);

/* For the world. Walls, or for the second only tiles that may have a cost, have changed within
 * `box`. Marches are told too. */
void tw_routes_note_change(tw_world *world, tw_rect box);
void tw_routes_note_costs(tw_world *world, tw_rect box);
void tw_routes_note_new_map(tw_world *world);
void tw_routes_step(tw_world *world);
void tw_routes_clear(tw_world *world);
