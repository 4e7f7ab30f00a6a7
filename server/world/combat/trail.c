#include "world/combat/trail.h"

#include "world/combat/fighter.h"

enum { MAX_SLACK = 8 * TW_TILE_UNITS }; /* One very fast body must not widen every search. */

void tw_combat_follow(tw_world *world, tw_entity *entity, tw_point from) {
    tw_fighter *fighter = entity->fighter;
    uint64_t now = world->tick, length = world->combat->trail_ticks;
    if (entity->jumped) fighter->arrived_tick = fighter->moved_tick = now;
    for (uint64_t tick = now - TW_MIN(now - fighter->moved_tick, length); tick < now; tick++)
        fighter->trail[tick % length] = from;
    fighter->moved_tick = now;

    struct tw_trail_stride *stride = &world->combat->strides[now % length];
    if (stride->tick != now) *stride = (struct tw_trail_stride){now, 0};
    tw_point step = tw_point_subtract(entity->body.position, from);
    stride->longest = tw_max(stride->longest, tw_max(tw_abs(step.x), tw_abs(step.y)));
}

uint64_t tw_trail_tick(const tw_world *world, uint64_t seen_tick) {
    if (!seen_tick || seen_tick > world->tick) return world->tick;
    return world->tick - TW_MIN(world->tick - seen_tick, world->config.rewind_ticks);
}

tw_point tw_trail_position(const tw_world *world, const tw_entity *entity, uint64_t tick) {
    const tw_fighter *fighter = entity->fighter;
    if (tick >= world->tick || !fighter || entity->jumped) return entity->body.position;
    tick = TW_MAX(tick, fighter->arrived_tick);
    if (tick >= fighter->moved_tick) return entity->body.position;
    return fighter->trail[tick % world->combat->trail_ticks];
}

tw_rect tw_trail_box(const tw_world *world, const tw_entity *entity, uint64_t tick) {
    if (entity->status & TW_STATUS_FIXED && tw_contact_kind(entity) == TW_COLLIDER_BLOCK)
        return tw_contact_extent(entity);
    return tw_rect_around(tw_trail_position(world, entity, tick), entity->body.size);
}

int32_t tw_trail_slack(const tw_world *world, uint64_t tick) {
    int32_t slack = 0;
    for (uint32_t i = 0; i < world->combat->trail_ticks; i++)
        if (world->combat->strides[i].tick > tick)
            slack = tw_min(slack + world->combat->strides[i].longest, MAX_SLACK);
    return slack;
}
