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

/* A camera that pans is sent many snapshots, and most marches in one have yet to reach its chunk.
 * So each is encoded again only once a step of it has passed. */
static void renew_memo(const tw_world *world, tw_shown_march *shown, tw_arena *scratch) {
    Tileward__March *message = message_of(world, shown, true, scratch);
    Tileward__Snapshot part = TILEWARD__SNAPSHOT__INIT;
    part.marches = &message;
    part.n_marches = 1;
    shown->memo.count = 0;
    tw_wire_add_fields(&shown->memo, &part.base);
    tw_stretch first = tw_wire_stretch(message->stretches[0]);
    shown->memo_until = tw_stretch_step_at(&first, 0).end;
}

void tw_marches_add_snapshot(const tw_world *world, const tw_channel *channel, tw_buffer *out,
                             tw_arena *scratch) {
    if (!channel->marches) return;
    uint64_t now = tw_beat_of(world->tick);
    TW_EACH (shown, &channel->marches->marches)
        if (shown->memo_until > now) tw_prefetch(shown->memo.items, shown->memo.count);
    TW_EACH (shown, &channel->marches->marches) {
        if (shown->end <= now) continue;
        if (shown->memo_until <= now) renew_memo(world, shown, scratch);
        tw_buffer_append(out, shown->memo.items, shown->memo.count);
    }
}

uint32_t tw_marches_checksum(const tw_world *world, const tw_channel *channel) {
    if (!channel->marches) return 0;
    tw_arena scratch = {0};
    uint32_t sum = 0;
    TW_EACH (shown, &channel->marches->marches) {
        if (shown->end <= tw_beat_of(world->tick)) continue;
        const Tileward__March *message = message_of(world, shown, true, &scratch);
        sum = tw_checksum_march(sum, message->look, message->stretches, message->n_stretches,
                                world->tick);
    }
    tw_arena_clear(&scratch);
    return sum;
}
