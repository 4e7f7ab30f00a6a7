#include "stream/marches.h"

#include "checksum.h"
#include "stream/entities.h"
#include "world/march/shown.h"

Tileward__Stretch *tw_marches_stretch(const tw_stretch *stretch, tw_arena *scratch) {
    Tileward__Stretch *message = tw_wire_new(scratch, &tileward__stretch__descriptor);
    message->cell = tw_arena_alloc(scratch, 1, sizeof *message->cell);
    *message->cell = tw_wire_point(stretch->cell);
    message->start = stretch->start;
    message->steps = (uint32_t *)stretch->codes;
    message->n_steps = stretch->code_count;
    return message;
}

/* The stretch from one of its steps on. */
static tw_stretch trim(const tw_stretch *stretch, const tw_march_step *step, tw_arena *scratch) {
    if (step->start == stretch->start) return *stretch;
    uint32_t count = stretch->code_count - step->codes_read + 1;
    uint32_t *codes = tw_arena_alloc(scratch, count + 1, sizeof *codes);
    codes[0] = TW_MARCH_FIRST_PACE + (uint32_t)(step->end - step->start);
    memcpy(codes + 1, stretch->codes + step->codes_read - 1, count * sizeof *codes);
    return (tw_stretch){step->from, step->start, codes, count + 1};
}

/* It leaves out what is past, which would tell how long the channel has been held. */
static Tileward__March *message_of(const tw_world *world, const tw_shown_march *shown,
                                   bool with_look, tw_arena *scratch) {
    uint64_t now = tw_beat_of(world->tick);
    Tileward__March *message = tw_wire_new(scratch, &tileward__march__descriptor);
    message->entity = shown->id;
    message->stretches =
        tw_arena_alloc(scratch, shown->stretches.count, sizeof *message->stretches);
    for (uint32_t i = 0; i < shown->stretches.count; i++) {
        tw_march_step step = tw_stretch_step_at(&shown->stretches.items[i], now);
        if (step.end <= now) continue;
        tw_stretch rest = trim(&shown->stretches.items[i], &step, scratch);
        message->stretches[message->n_stretches++] = tw_marches_stretch(&rest, scratch);
    }
    if (with_look && message->n_stretches) {
        message->look = tw_arena_alloc(scratch, 1, sizeof *message->look);
        *message->look = tw_entities_look(world, tw_entity_get(world, shown->id));
    }
    return message;
}

void tw_marches_delta(const tw_world *world, const tw_channel *channel, Tileward__Delta *delta,
                      tw_batch *batch, tw_arena *scratch) {
    const struct tw_channel_marches *all = channel->marches;
    if (!all || all->news_tick != world->tick) return;
    delta->marches = tw_arena_alloc(scratch, all->marches.count, sizeof *delta->marches);
    TW_EACH (shown, &all->marches) {
        if (shown->news_tick != world->tick) continue;
        delta->marches[delta->n_marches++] =
            message_of(world, shown, shown->look_tick == world->tick, scratch);
        tw_vec_push(&batch->spots, shown->place);
    }
}

void tw_marches_snapshot(const tw_world *world, const tw_channel *channel,
                         Tileward__Snapshot *snapshot, tw_arena *scratch) {
    const struct tw_channel_marches *all = channel->marches;
    if (!all) return;
    snapshot->marches = tw_arena_alloc(scratch, all->marches.count, sizeof *snapshot->marches);
    TW_EACH (shown, &all->marches)
        if (shown->end > tw_beat_of(world->tick))
            snapshot->marches[snapshot->n_marches++] = message_of(world, shown, true, scratch);
}

uint32_t tw_marches_checksum(const tw_world *world, const tw_channel *channel) {
    tw_arena scratch = {0};
    Tileward__Snapshot all = TILEWARD__SNAPSHOT__INIT;
    tw_marches_snapshot(world, channel, &all, &scratch);
    uint32_t sum = 0;
    for (size_t i = 0; i < all.n_marches; i++)
        sum = tw_checksum_march(sum, all.marches[i]->look, all.marches[i]->stretches,
                                all.marches[i]->n_stretches, world->tick);
    tw_arena_clear(&scratch);
    return sum;
}
