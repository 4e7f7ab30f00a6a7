#include "world/fog/fog.h"

#include "world/fog/lookout.h"
#include "world/fog/presence.h"
#include "world/fog/showing.h"
#include "world/fog/view.h"

tw_fog *tw_fog_of(tw_world *world) {
    if (world->fog) return world->fog;
    world->fog = tw_alloc(1, sizeof *world->fog);
    world->fog->by_phase = tw_alloc(world->config.tick_rate, sizeof *world->fog->by_phase);
    return world->fog;
}

/* NULL if the audience sees nothing there. */
static tw_lookout *lookout_on(tw_world *world, tw_audience audience, tw_point chunk) {
    tw_presences_settle(world);
    return tw_lookout_find(world->fog, audience, chunk);
}

static tw_lookout *lookout_at(tw_world *world, tw_audience audience, tw_point position) {
    return lookout_on(world, audience, tw_chunk_at(world, position));
}

bool tw_fog_sees_place(tw_world *world, tw_audience audience, tw_point position) {
    return !world->config.fog || tw_lookout_sees(world, lookout_at(world, audience, position),
                                                 tw_grid_cell_at(&world->map->grid, position));
}

bool tw_fog_sees(tw_world *world, tw_audience audience, tw_point cell) {
    return tw_rect_contains(world->map->cells, cell) &&
           tw_fog_sees_place(world, audience, tw_grid_centre(&world->map->grid, cell));
}

bool tw_fog_sees_entity(tw_world *world, tw_audience audience, const tw_entity *entity) {
    if (audience == tw_entity_side(entity) && audience != TW_NOBODY) return true;
    if (entity->audience != TW_EVERYONE || (entity->withdrawn && !entity->march)) return false;
    if (!tw_fog_veils(world, entity)) return true;
    const tw_stretch *way = &entity->presence->way;
    if (!way->code_count) return tw_fog_sees_place(world, audience, entity->body.position);
    tw_march_step step = tw_stretch_step_at(way, tw_beat_of(world->tick));
    tw_lookout *lookout = lookout_at(world, audience, tw_grid_centre(&world->map->grid, step.from));
    return tw_lookout_sees(world, lookout, step.from) && tw_lookout_sees(world, lookout, step.to);
}

void tw_fog_survey(tw_world *world, tw_audience audience, tw_point chunk, tw_vision *out) {
    tw_lookout *lookout = lookout_on(world, audience, chunk);
    tw_lookout_survey(world, lookout, chunk, out);
    tw_lookout_add_glimpses(world, lookout, out);
}

const tw_vision *tw_fog_vision(const tw_channel *channel) {
    return channel->view ? &channel->view->vision : NULL;
}

tw_sight tw_fog_sight(const tw_channel *channel) {
    static const tw_vision blind;
    const tw_view *view = channel->view;
    return view ? (tw_sight){&view->vision, &view->steady, view->horizon}
                : (tw_sight){&blind, &blind, 0};
}

void tw_fog_step(tw_world *world) {
    if (!world->fog) return;
    tw_presences_settle(world);
    tw_views_refresh(world);
    tw_showing_update(world);
}

void tw_fog_forget_changes(tw_world *world) {
    if (world->fog) tw_views_close_idle(world);
}

void tw_fog_drop_chunks(tw_world *world) {
    if (!world->fog) return;
    tw_views_close_all(world);
    TW_EACH (entity, &world->entities) {
        if (!entity->presence) continue;
        tw_lookouts_recall(world, entity->presence);
        entity->presence->shown_in = NULL;
        tw_presence_note_transfer(world, entity, false);
    }
    tw_lookouts_clear(world->fog);
}

void tw_fog_clear(tw_world *world) {
    tw_fog *fog = world->fog;
    if (!fog) return;
    tw_fog_drop_chunks(world);
    TW_EACH (each, &fog->stirred) free(*each);
    for (uint32_t i = 0; i < world->config.tick_rate; i++) tw_vec_clear(&fog->by_phase[i]);
    free(fog->by_phase);
    tw_vec_clear(&fog->unsettled);
    tw_vec_clear(&fog->stirred);
    tw_vec_clear(&fog->stale);
    tw_vec_clear(&fog->receiving);
    tw_vec_clear(&fog->let_go);
    tw_vec_clear(&fog->due);
    tw_vision_clear(&fog->old_vision);
    tw_vision_clear(&fog->old_steady);
    free(fog);
    world->fog = NULL;
}
