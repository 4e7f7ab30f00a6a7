#include "c/belongings.h"

#include "checksum.h"
#include "motion/track.h"

static void destroy(tw_held *held) {
    if (held) tileward__holding__free_unpacked(held->sent, NULL);
    free(held);
}

void tw_belongings_clear(tw_belongings *belongings) {
    size_t cursor = 0;
    for (tw_held *held; (held = tw_table_next(&belongings->by_id, &cursor));) destroy(held);
    tw_table_clear(&belongings->by_id);
}

void tw_belongings_take(tw_belongings *belongings, Tileward__Holding *const *changes, size_t count,
                        uint64_t tick) {
    for (size_t i = 0; i < count; i++) {
        const Tileward__Holding *change = changes[i];
        destroy(tw_table_get(&belongings->by_id, change->entity));
        if (!change->look) {
            tw_table_remove(&belongings->by_id, change->entity);
            continue;
        }
        tw_held *held = tw_alloc(1, sizeof *held);
        *held = (tw_held){tw_wire_copy(&change->base), tick};
        tw_table_put(&belongings->by_id, change->entity, held);
    }
}

bool tw_held_way(const tw_held *held, const tw_grid *grid, tw_stretch *out) {
    if (!held->sent->march) return false;
    *out = tw_wire_stretch(held->sent->march);
    return tw_stretch_is_valid(grid, out);
}

tw_point tw_held_position(const tw_held *held, const tw_grid *grid, uint64_t tick) {
    tw_point at = tw_wire_read_point(held->sent->at);
    tw_stretch way;
    if (tw_held_way(held, grid, &way)) {
        tw_stretch_position(grid, &way, tw_beat_of(tick), &at);
        return at;
    }
    tw_track track = {held->tick, at, tw_wire_read_point(held->sent->velocity)};
    return tw_track_position(&track, TW_MAX(tick, held->tick));
}

uint32_t tw_belongings_checksum(const tw_belongings *belongings, const tw_grid *grid,
                                uint64_t tick) {
    uint32_t sum = 0;
    size_t cursor = 0;
    for (const tw_held *held; (held = tw_table_next(&belongings->by_id, &cursor));) {
        tw_stretch way;
        bool marches = tw_held_way(held, grid, &way);
        sum = tw_checksum_holding(sum, held->sent->look, tw_held_position(held, grid, tick),
                                  marches ? &way : NULL, tick);
    }
    return sum;
}
