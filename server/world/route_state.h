/* What route.c shares with its budget, its archive and world/remap.c. */
#pragma once
#include "path/pilot.h"
#include "world/detour.h"
#include "world/route.h"
#include "world/route_budget.h"
#include "world/world.h"

enum {
    TW_ROUTES_MAX_CHANGES = 8,
    TW_ROUTE_MAX_SETBACKS = 8,
    TW_ROUTE_MAX_ROUNDS = TW_ROUTE_WORK_LIMIT / TW_FINDER_ROUND_WORK
};

typedef struct tw_route {
    tw_errand errand;
    tw_course course;
    tw_pilot pilot;
    tw_point planned_goal; /* That the course was made for. */
    bool has_course, failed;
    bool was_placed; /* Its velocity is not that of its heading. */
    bool is_fresh;   /* The errand has yet to be looked at. */
    bool wants_plan; /* Meanwhile it follows any course that it has. */
    uint64_t asked_tick;
    uint32_t rounds;   /* Of searching that it has had since then. */
    uint32_t setbacks; /* Times lost since it planned the `shortest` course so far. */
    tw_length shortest;
    uint64_t nearest;    /* Squared: to the goal, at the end of a course that fell short. */
    tw_point last_place; /* Where it was on `moved_tick`. */
    uint64_t moved_tick;
} tw_route;

typedef struct {
    uint64_t rank; /* The lowest is served first. */
    tw_entity *entity;
} tw_route_request;

typedef struct {
    tw_entity_id id;
    uint32_t index;
} tw_traveller;

typedef struct tw_routes {
    tw_finder *finder;
    tw_detours detours;
    tw_table call_rounds; /* For each call of path.find that waits, how many it has had, */
    uint64_t call_tick;   /* and when the last of them had one. */
    tw_route_budget budget;
    /* By id, so that their order is no part of the state. Some may have stopped since a step. */
    TW_VEC(tw_traveller) travellers;
    tw_rect changes[TW_ROUTES_MAX_CHANGES]; /* Since the last step. */
    size_t change_count;
    TW_VEC(tw_route_request) requests;
} tw_routes;

/* Makes it if need be. */
tw_routes *tw_routes_of(tw_world *world);

/* Gives a zeroed route to an entity that has none. */
tw_route *tw_route_create(tw_world *world, tw_entity *entity);
