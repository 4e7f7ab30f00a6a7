#include "world/avatar.h"

#include "world/holdings.h"
#include "world/route.h"
#include "world/world.h"

#include <assert.h>

/* At the default chunk size, this many chunks take under 10 ms to generate and encode. */
enum { FIRST_LOAD_BLOCKS = 128 * 32 * 32 };

static tw_status spawn_body(tw_world *world, tw_placement *placement, bool placed, tw_entity **out,
                            tw_error *err) {
    tw_prefab prefab = tw_prefab_of_players(world);
    if (!placed || !tw_entity_find_room(world, prefab.size, &placement->position))
        TW_TRY(
            tw_entity_find_start(world, prefab.size, placement->owner, &placement->position, err));
    return tw_prefab_spawn(world, &prefab, placement, out, err);
}

/* Of the players' prefab it has only the fields. */
static tw_status spawn_commander(tw_world *world, const tw_placement *placement, bool placed,
                                 tw_entity **out, tw_error *err) {
    tw_prefab prefab = tw_prefab_of_players(world);
    tw_entity_def def = {.name = placement->name,
                         .position = placed ? placement->position : tw_camera_at_spawn(world).at,
                         .size = prefab.size,
                         .guild = placement->guild,
                         .owner = placement->owner,
                         .fixed = true,
                         .withdrawn = true};
    TW_TRY(tw_entity_spawn(world, &def, out, err));
    (*out)->avatar = placement->avatar;
    tw_status status = tw_fields_update(world, *out, prefab.fields, err);
    if (status != TW_OK) tw_entity_remove(world, *out);
    return status;
}

tw_status tw_avatar_create(tw_world *world, tw_seat seat, tw_placement placement, bool placed,
                           tw_avatar **out, tw_error *err) {
    assert(placement.owner && !tw_avatar_of(world, placement.owner));
    tw_avatar *avatar = placement.avatar = tw_alloc(1, sizeof *avatar);
    tw_entity *entity;
    tw_status status = world->config.commanders
                           ? spawn_commander(world, &placement, placed, &entity, err)
                           : spawn_body(world, &placement, placed, &entity, err);
    if (status != TW_OK) {
        free(avatar);
        return status;
    }
    tw_avatar_attach(world, entity, avatar, seat);
    *out = avatar;
    return TW_OK;
}

void tw_avatar_attach(tw_world *world, tw_entity *entity, tw_avatar *avatar, tw_seat seat) {
    entity->avatar = avatar;
    *avatar = (tw_avatar){.seat = seat,
                          .entity_index = (uint32_t)(entity - world->entities.items),
                          .commander = entity->withdrawn,
                          .index = world->avatars.count};
    if (avatar->commander) avatar->camera = (tw_camera){.free = true, .at = entity->body.position};
    tw_interest_init(world, &avatar->interest);
    tw_avatar_review_audience(world, avatar);
    tw_avatar_resync(world, avatar);
    tw_vec_push(&world->avatars, avatar);
    tw_table_put(&world->avatar_of, entity->owner, avatar);
}

tw_avatar *tw_avatar_create_watcher(tw_world *world, tw_camera camera) {
    tw_avatar *avatar = tw_alloc(1, sizeof *avatar);
    *avatar = (tw_avatar){.camera = camera, .index = world->watchers.count};
    tw_interest_init(world, &avatar->interest);
    tw_interest_set_hidden(world, &avatar->interest, true);
    tw_avatar_resync(world, avatar);
    tw_vec_push(&world->watchers, avatar);
    return avatar;
}

void tw_avatar_destroy(tw_world *world, tw_avatar *avatar) {
    tw_avatars *list = tw_avatar_is_player(avatar) ? &world->avatars : &world->watchers;
    if (tw_avatar_is_player(avatar)) {
        tw_entity *entity = tw_avatar_entity(world, avatar);
        tw_table_remove(&world->avatar_of, entity->owner);
        tw_entity_remove(world, entity);
    }
    tw_avatar *last = tw_vec_pop(list);
    list->items[avatar->index] = last;
    last->index = avatar->index;
    tw_interest_clear(world, &avatar->interest);
    tw_vec_clear(&avatar->inputs);
    tw_vec_clear(&avatar->reheld);
    free(avatar);
}

tw_avatar *tw_avatar_of(const tw_world *world, tw_player_id player) {
    return tw_table_get(&world->avatar_of, player);
}

/* A channel of its own costs a loner something on each tick, so it has one only once it needs it.
 */
void tw_avatar_review_audience(const tw_world *world, tw_avatar *avatar) {
    const tw_entity *body = tw_avatar_entity(world, avatar);
    tw_audience own = tw_audience_of_player(body->owner), audience = body->guild;
    if (avatar->interest.audience == (audience ? audience : own)) return;
    if (!audience && world->config.fog) audience = own;
    size_t count;
    const tw_entity_id *owned = tw_entity_owned_by(world, body->owner, &count);
    for (size_t i = 0; i < count && !audience; i++)
        if (tw_entity_get(world, owned[i])->status & TW_STATUS_HIDDEN) audience = own;
    if (audience != avatar->interest.audience)
        tw_interest_set_audience(&avatar->interest, audience);
}

tw_entity *tw_avatar_entity(const tw_world *world, const tw_avatar *avatar) {
    return &world->entities.items[avatar->entity_index];
}

/* Of an input that will never be followed. Only a destination is owed a result. */
static void turn_down(tw_world *world, tw_avatar *avatar, const tw_input *input,
                      tw_outcome outcome) {
    if (input->has_destination)
        tw_post_result(world, avatar, &(tw_result){input->sequence, outcome});
}

void tw_avatar_input(tw_world *world, tw_avatar *avatar, tw_input input) {
    if (avatar->commander || input.epoch != avatar->epoch) {
        turn_down(world, avatar, &input, avatar->commander ? TW_VETOED : TW_STALE);
        return;
    }
    input.tick =
        TW_CLAMP(input.tick, world->tick + 1, world->tick + world->config.input_lead_ticks);
    tw_input *last = avatar->inputs.count ? &avatar->inputs.items[avatar->inputs.count - 1] : NULL;
    if (last && last->tick >= input.tick) {
        input.tick = last->tick;
        input.jump |= last->jump;
        turn_down(world, avatar, last, TW_CANCELLED);
        *last = input;
    } else {
        tw_vec_push(&avatar->inputs, input);
    }
}

void tw_avatar_halt(tw_world *world, tw_avatar *avatar) {
    TW_EACH (input, &avatar->inputs) {
        avatar->sequence = input->sequence;
        turn_down(world, avatar, input, TW_CANCELLED);
    }
    avatar->inputs.count = 0;
    tw_route_cancel(world, tw_avatar_entity(world, avatar));
    tw_entity_steer(world, tw_avatar_entity(world, avatar), (tw_point){0});
    avatar->news.ack = true;
}

void tw_avatar_resync(tw_world *world, tw_avatar *avatar) {
    tw_interest_reset(world, &avatar->interest);
    avatar->has_overview = avatar->news.overview;
    avatar->resync_tick = 0;
    avatar->news.reset = true;
    avatar->news.ack = tw_avatar_has_body(avatar);
}

/* The turns go down the map, so neighbours still share the encoding of their snapshots, and where
 * one player is makes no other wait. */
static uint64_t turn_of(const tw_world *world, const tw_avatar *avatar, size_t turns) {
    tw_rect bounds = world->chunk_bounds;
    tw_point at = tw_rect_nearest(bounds, tw_chunk_at(world, tw_camera_focus(world, avatar)));
    return world->tick + 1 +
           (uint64_t)(at.y - bounds.top) * turns / (uint64_t)tw_rect_height(bounds);
}

/* Nobody is kept waiting, so the turns are small. */
void tw_avatar_resync_in_turn(tw_world *world, tw_avatar *const *players, size_t count) {
    enum { CLIENTS_PER_TICK = 64 };
    size_t turns = TW_MIN(count / CLIENTS_PER_TICK + 1, (size_t)TW_AVATAR_MOST_TURNS);
    for (size_t i = 0; i < count; i++)
        if (!players[i]->resync_tick) players[i]->resync_tick = turn_of(world, players[i], turns);
}

void tw_avatar_stagger_loads(tw_world *world) {
    enum { CLIENTS_PER_TICK = 256, MOST_TICKS = 16 };
    size_t turns = TW_MIN(world->avatars.count / CLIENTS_PER_TICK + 1, (size_t)MOST_TICKS);
    TW_EACH (avatar, &world->avatars) (*avatar)->first_load_tick = turn_of(world, *avatar, turns);
}

void tw_avatar_request_check(tw_avatar *avatar) {
    avatar->news.check = true;
}

void tw_avatar_request_overview(tw_avatar *avatar) {
    avatar->has_overview = avatar->news.overview = true;
}

static void apply(tw_world *world, tw_avatar *avatar, const tw_input *input) {
    tw_entity *entity = tw_avatar_entity(world, avatar);
    avatar->sequence = input->sequence;
    avatar->news.ack = true;
    if (entity->status & TW_STATUS_DEAD) {
        turn_down(world, avatar, input, TW_DEAD);
    } else if (input->has_destination) {
        tw_route_start(world, entity,
                       (tw_errand){.goal = input->destination, .sequence = input->sequence});
    } else {
        tw_route_cancel(world, entity);
        tw_entity_steer(world, entity, input->heading);
        if (input->jump) tw_body_jump(&entity->body, &world->physics);
    }
}

void tw_avatar_apply_inputs(tw_world *world) {
    enum { AHEAD = 12 };
    for (size_t i = 0; i < world->avatars.count; i++) {
        tw_avatar *avatar = world->avatars.items[i];
        if (i + AHEAD < world->avatars.count)
            tw_prefetch(world->avatars.items[i + AHEAD], offsetof(tw_avatar, interest.anchors));
        if (avatar->resync_tick == world->tick) tw_avatar_resync(world, avatar);
        if (!avatar->inputs.count || avatar->inputs.items[0].tick > world->tick) continue;
        apply(world, avatar, &avatar->inputs.items[0]);
        tw_vec_shift(&avatar->inputs, 1);
    }
}

/* A client knows where it has sent its camera, so hearing of that is worth a frame only once a
 * second. Any other letter takes it along. */
static void echo_view(const tw_world *world, tw_avatar *avatar) {
    struct tw_avatar_news *news = &avatar->news;
    news->view |= news->reset || news->swap_count || news->post || news->check || news->ack ||
                  news->holdings || world->tick >= avatar->next_view_tick;
    if (!news->view) return;
    avatar->view_is_stale = false;
    avatar->next_view_tick = world->tick + world->config.tick_rate;
}

/* It writes to no avatar that has nothing new: after a recording has forked, that is a fault for
 * nearly each page of them. */
static void update_interest(tw_world *world, tw_avatar *avatar) {
    const tw_camera *camera = &avatar->camera;
    if (camera->aimed || camera->put || camera->debt || avatar->news.reset)
        tw_camera_step(world, avatar);
    /* Without walls, it could not follow its own body while it waited. */
    if (world->tick == avatar->first_load_tick) avatar->news.ack = true;
    if (avatar->commander && avatar->news.ack) avatar->news.ack = false;
    uint32_t first_swap = (uint32_t)world->changes.swaps.count;
    int32_t span = camera->zoomed_out || world->tick < avatar->first_load_tick
                       ? 0
                       : tw_camera_span(world, camera);
    tw_interest_update(world, &avatar->interest, tw_camera_focus(world, avatar), span);
    uint32_t swap_count = (uint32_t)world->changes.swaps.count - first_swap;
    if (swap_count || avatar->news.swap_count) {
        avatar->news.first_swap = first_swap;
        avatar->news.swap_count = swap_count;
    }
    if (avatar->view_is_stale) echo_view(world, avatar);
}

void tw_avatar_update_interests(tw_world *world) {
    TW_EACH (watcher, &world->watchers) update_interest(world, *watcher);
    size_t count = world->avatars.count;
    if (count == 0) return;
    tw_holdings_gather(world);
    int32_t side = world->config.chunk_size;
    world->first_loads_left = (uint32_t)(FIRST_LOAD_BLOCKS / (side * side));
    /* Each tick starts somewhere else, so that nobody is always last at the shared budget. */
    size_t at = tw_mix(world->tick) % count;
    for (size_t done = 0; done < count; done++, at = at + 1 == count ? 0 : at + 1)
        update_interest(world, world->avatars.items[at]);
}
