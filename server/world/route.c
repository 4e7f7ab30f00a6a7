#include "world/route.h"

#include "world/world.h"

void tw_route_start(tw_world *world, tw_entity *entity, tw_errand errand) {
    (void)world, (void)entity, (void)errand;
}

void tw_route_cancel(tw_world *world, tw_entity *entity) {
    (void)world, (void)entity;
}

tw_route_state tw_route_state_of(const tw_entity *entity) {
    (void)entity;
    return (tw_route_state){0};
}

void tw_routes_note_change(tw_world *world, tw_rect box) {
    (void)world, (void)box;
}

void tw_routes_note_new_map(tw_world *world) {
    (void)world;
}

void tw_routes_step(tw_world *world) {
    (void)world;
}

void tw_routes_clear(tw_world *world) {
    (void)world;
}
