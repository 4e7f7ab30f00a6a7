#include "world/avatar.h"

#include "world/world.h"

/* At the default chunk size, the terrain of this many chunks takes a few milliseconds to encode. */
enum { FIRST_LOAD_BLOCKS = 256 * 32 * 32 };

tw_status tw_avatar_create(tw_world *world, tw_seat seat, const tw_entity_def *def, tw_avatar **out,
                           tw_error *err) {
    tw_entity_def placed = *def;
    tw_entity_id id;
    tw_entity *entity;
    TW_TRY(tw_entity_find_start(world, def->size, &placed.position, err));
    TW_TRY(tw_entity_spawn(world, &placed, &id, err));
    TW_TRY(tw_entity_find(world, id, &entity, err));

    tw_avatar *avatar = tw_alloc(1, sizeof *avatar);
    *avatar = (tw_avatar){.seat = seat,
                          .entity_index = (uint32_t)(entity - world->entities.items),
                          .index = world->avatars.count};
    tw_interest_init(world, &avatar->interest);
    tw_avatar_resync(world, avatar);
    tw_vec_push(&world->avatars, avatar);
    *out = entity->avatar = avatar;
    return TW_OK;
}

void tw_avatar_destroy(tw_world *world, tw_avatar *avatar) {
    tw_entity *entity = tw_avatar_entity(world, avatar);
    entity->avatar = NULL;
    tw_entity_remove(world, entity);
    tw_avatar *last = tw_vec_pop(&world->avatars);
    world->avatars.items[avatar->index] = last;
    last->index = avatar->index;
    tw_interest_clear(world, &avatar->interest);
    tw_vec_clear(&avatar->inputs);
    free(avatar);
}

tw_entity *tw_avatar_entity(const tw_world *world, const tw_avatar *avatar) {
    return &world->entities.items[avatar->entity_index];
}

void tw_avatar_input(const tw_world *world, tw_avatar *avatar, tw_input input) {
    if (input.epoch != avatar->epoch) return;
    input.tick =
        TW_CLAMP(input.tick, world->tick + 1, world->tick + world->config.input_lead_ticks);
    tw_input *last = avatar->inputs.count ? &avatar->inputs.items[avatar->inputs.count - 1] : NULL;
    if (last && last->tick >= input.tick) {
        input.tick = last->tick;
        input.jump |= last->jump;
        *last = input;
    } else {
        tw_vec_push(&avatar->inputs, input);
    }
}

void tw_avatar_halt(tw_world *world, tw_avatar *avatar) {
    if (avatar->inputs.count)
        avatar->sequence = avatar->inputs.items[avatar->inputs.count - 1].sequence;
    avatar->inputs.count = 0;
    tw_entity_steer(world, tw_avatar_entity(world, avatar), (tw_point){0});
    avatar->news.ack = true;
}

tw_status tw_avatar_teleport(tw_world *world, tw_avatar *avatar, tw_point position, tw_error *err) {
    TW_TRY(tw_entity_teleport(world, tw_avatar_entity(world, avatar), position, err));
    tw_avatar_halt(world, avatar);
    avatar->epoch++;
    return TW_OK;
}

void tw_avatar_resync(tw_world *world, tw_avatar *avatar) {
    tw_interest_reset(world, &avatar->interest);
    avatar->news.reset = avatar->news.ack = true;
}

void tw_avatar_request_check(tw_avatar *avatar) {
    avatar->news.check = true;
}

void tw_avatar_apply_inputs(tw_world *world) {
    enum { AHEAD = 12 };
    for (size_t i = 0; i < world->avatars.count; i++) {
        tw_avatar *avatar = world->avatars.items[i];
        if (i + AHEAD < world->avatars.count)
            tw_prefetch(world->avatars.items[i + AHEAD], offsetof(tw_avatar, interest.anchors));
        if (!avatar->inputs.count || avatar->inputs.items[0].tick > world->tick) continue;
        tw_entity *entity = tw_avatar_entity(world, avatar);
        tw_entity_steer(world, entity, avatar->inputs.items[0].heading);
        if (avatar->inputs.items[0].jump) tw_body_jump(&entity->body, &world->physics);
        avatar->sequence = avatar->inputs.items[0].sequence;
        avatar->news.ack = true;
        tw_vec_shift(&avatar->inputs, 1);
    }
}

void tw_avatar_update_interests(tw_world *world) {
    size_t count = world->avatars.count;
    if (count == 0) return;
    int32_t side = world->config.chunk_size;
    world->first_loads_left = (uint32_t)(FIRST_LOAD_BLOCKS / (side * side));
    /* Each tick starts somewhere else, so that nobody is always last at the shared budget. */
    size_t at = tw_mix(world->tick) % count;
    for (size_t done = 0; done < count; done++, at = at + 1 == count ? 0 : at + 1) {
        tw_avatar *avatar = world->avatars.items[at];
        avatar->news.first_swap = (uint32_t)world->changes.swaps.count;
        tw_interest_update(world, &avatar->interest,
                           tw_avatar_entity(world, avatar)->body.position);
        avatar->news.swap_count = (uint32_t)world->changes.swaps.count - avatar->news.first_swap;
    }
}
