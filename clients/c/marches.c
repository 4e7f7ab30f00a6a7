#include "c/marches.h"

#include "checksum.h"

static void drop(tw_table *all, tw_table *own, tw_mirror_march *part) {
    uint64_t entity = part->shown->entity;
    tw_mirror_march *first = tw_table_get(all, entity), **link = &first;
    while (*link != part) link = &(*link)->next;
    *link = part->next;
    if (first)
        tw_table_put(all, entity, first);
    else
        tw_table_remove(all, entity);
    tw_table_remove(own, entity);
    tileward__march__free_unpacked(part->shown, NULL);
    free(part);
}

/* When the last stretch ends; or 0 if one is not valid, or they are out of order. */
static uint64_t end_of(const Tileward__March *march, const tw_grid *grid) {
    uint64_t end = 0;
    for (size_t i = 0; i < march->n_stretches; i++) {
        tw_stretch stretch = tw_wire_stretch(march->stretches[i]);
        if (!tw_stretch_is_valid(grid, &stretch) || stretch.start < end) return 0;
        end = tw_stretch_end(&stretch);
    }
    return end;
}

static bool take(tw_table *all, tw_table *own, Tileward__March change, const tw_grid *grid,
                 uint64_t tick) {
    tw_mirror_march *old = tw_table_get(own, change.entity);
    if (change.n_stretches) {
        /* A client may forget what was past before this tick, so the server may not rely on it. */
        if (!change.look && old && old->end + TW_BEATS_PER_TICK > tw_beat_of(tick))
            change.look = old->shown->look;
        uint64_t end = end_of(&change, grid);
        if (!end || !change.look || change.look->entity != change.entity) return false;
        tw_mirror_march *part = tw_alloc(1, sizeof *part);
        *part = (tw_mirror_march){tw_wire_copy(&change.base), end};
        if (old) drop(all, own, old);
        part->next = tw_table_get(all, change.entity);
        tw_table_put(all, change.entity, part);
        tw_table_put(own, change.entity, part);
    } else if (old) {
        drop(all, own, old);
    }
    return true;
}

bool tw_mirror_marches_take(tw_table *all, tw_table *own, Tileward__March *const *changes,
                            size_t count, const tw_grid *grid, uint64_t tick) {
    for (size_t i = 0; i < count; i++)
        if (!take(all, own, *changes[i], grid, tick)) return false;
    return true;
}

void tw_mirror_marches_drop(tw_table *all, tw_table *own, uint64_t beat) {
    TW_VEC(tw_mirror_march *) ended = {0};
    size_t cursor = 0;
    for (tw_mirror_march *part; (part = tw_table_next(own, &cursor));)
        if (part->end <= beat) tw_vec_push(&ended, part);
    TW_EACH (part, &ended) drop(all, own, *part);
    tw_vec_clear(&ended);
    if (!own->count) tw_table_clear(own);
}

uint32_t tw_mirror_marches_checksum(const tw_table *own, uint64_t tick) {
    uint32_t sum = 0;
    size_t cursor = 0;
    for (const tw_mirror_march *part; (part = tw_table_next(own, &cursor));) {
        const Tileward__March *shown = part->shown;
        sum = tw_checksum_march(sum, shown->look, shown->stretches, shown->n_stretches, tick);
    }
    return sum;
}

const tw_mirror_march *tw_mirror_march_step(const tw_mirror_march *first, uint64_t beat,
                                            tw_march_step *out) {
    const tw_mirror_march *found = NULL;
    for (const tw_mirror_march *part = first; part; part = part->next) {
        for (size_t i = 0; part->end > beat && i < part->shown->n_stretches; i++) {
            tw_stretch stretch = tw_wire_stretch(part->shown->stretches[i]);
            tw_march_step step = tw_stretch_step_at(&stretch, beat);
            if (step.end <= beat || (found && step.start >= out->start)) continue;
            found = part;
            *out = step;
        }
    }
    return found;
}
