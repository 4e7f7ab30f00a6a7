#include "stream/marches.h"

#include "checksum.h"
#include "stream/entities.h"
#include "world/march/shown.h"

/* Numbers of fields. A Delta has its marches in the same one as a Snapshot. */
enum { MARCHES = 10, MARCH_ENTITY = 1, MARCH_LOOK = 2, MARCH_STRETCHES = 3 };
enum { STRETCH_CELL = 1, STRETCH_START = 2, STRETCH_STEPS = 3, POINT_X = 1, POINT_Y = 2 };

Tileward__Stretch *tw_marches_stretch(const tw_stretch *stretch, tw_arena *scratch) {
    Tileward__Stretch *message = tw_wire_new(scratch, &tileward__stretch__descriptor);
    message->cell = tw_arena_alloc(scratch, 1, sizeof *message->cell);
    *message->cell = tw_wire_point(stretch->cell);
    message->start = stretch->start;
    message->steps = (uint32_t *)stretch->codes;
    message->n_steps = stretch->code_count;
    return message;
}

static void add_stretch(const tw_stretch *stretch, tw_buffer *out) {
    size_t whole = tw_wire_begin_field(out, (tw_field)MARCH_STRETCHES),
           cell = tw_wire_begin_field(out, (tw_field)STRETCH_CELL);
    tw_wire_add_number(out, (tw_field)POINT_X, tw_wire_zigzag(stretch->cell.x));
    tw_wire_add_number(out, (tw_field)POINT_Y, tw_wire_zigzag(stretch->cell.y));
    tw_varint_end(out, cell);
    tw_wire_add_number(out, (tw_field)STRETCH_START, stretch->start);
    size_t steps = tw_wire_begin_field(out, (tw_field)STRETCH_STEPS);
    tw_varint_add_all(out, stretch->codes, stretch->code_count);
    tw_varint_end(out, steps);
    tw_varint_end(out, whole);
}

/* Marches are most of what a strategy map sends, so they are written without the library. */
static void add_marches(const tw_world *world, tw_shown_marches marches, tw_looks *looks,
                        tw_buffer *out) {
    TW_EACH (shown, &marches)
        if (shown->with_look) tw_looks_prefetch(looks, shown->entity_index);
    TW_EACH (shown, &marches) {
        size_t begun = tw_wire_begin_field(out, (tw_field)MARCHES);
        tw_wire_add_number(out, (tw_field)MARCH_ENTITY, shown->id);
        if (shown->with_look)
            tw_looks_add(looks, world, shown->entity_index, shown->id, MARCH_LOOK, out);
        TW_EACH (stretch, &shown->stretches) add_stretch(stretch, out);
        tw_varint_end(out, begun);
    }
}

void tw_marches_add_delta(const tw_world *world, const tw_channel *channel, tw_looks *looks,
                          tw_batch *batch) {
    tw_shown_marches news = tw_shown_news(world, channel);
    add_marches(world, news, looks, &batch->bytes);
    TW_EACH (shown, &news) tw_vec_push(&batch->spots, shown->place);
}

void tw_marches_add_snapshot(const tw_world *world, const tw_channel *channel, tw_looks *looks,
                             tw_buffer *out, tw_arena *scratch) {
    add_marches(world, tw_shown_all(world, channel, scratch), looks, out);
}

uint32_t tw_marches_checksum(const tw_world *world, const tw_channel *channel, tw_arena *scratch) {
    tw_shown_marches all = tw_shown_all(world, channel, scratch);
    uint32_t sum = 0;
    TW_EACH (shown, &all) {
        uint32_t count = shown->stretches.count;
        Tileward__Stretch **stretches = tw_arena_alloc(scratch, count, sizeof *stretches);
        for (uint32_t i = 0; i < count; i++)
            stretches[i] = tw_marches_stretch(&shown->stretches.items[i], scratch);
        Tileward__Look look = tw_entities_look(world, &world->entities.items[shown->entity_index]);
        sum = tw_checksum_march(sum, &look, stretches, count, world->tick);
    }
    return sum;
}
