/* Marches in checkpoints and saves. Both hold the whole way, so a march is written only when it
 * changes. Reading files them all at the end, once the walls and passes are in place. */
#include "base/varint.h"
#include "world/march/doubts.h"

#include <stdio.h>

enum { MAX_CODES = 2 * (TW_MARCH_MAX_STEPS + 1) };

static void archive_errand(tw_archive *archive, tw_march_errand *errand) {
    tw_keep_point(archive, 1, &errand->goal, TW_WORLD_UNITS / TW_TILE_UNITS);
    tw_keep_point(archive, 2, &errand->home, TW_WORLD_UNITS / TW_TILE_UNITS);
    TW_ARCHIVE_WITHIN(archive, 3, errand->target, 0, 2 * TW_FIRST_UNSEEN_ID);
    TW_ARCHIVE_WITHIN(archive, 4, errand->speed, 1,
                      (int64_t)TW_MARCH_MAX_SPEED * TW_MARCH_SPEED_SCALE);
    TW_ARCHIVE_WITHIN(archive, 5, errand->outcome, TW_MARCH_ARRIVED, TW_MARCH_HALTED);
    char *purpose = tw_archive_reads(archive) ? NULL : errand->purpose;
    tw_keep_text(archive, 6, &purpose);
    if (!tw_archive_reads(archive)) return;
    if (tw_archive_require(archive, strlen(purpose) < sizeof errand->purpose,
                           "a purpose is too long"))
        snprintf(errand->purpose, sizeof errand->purpose, "%s", purpose);
    free(purpose);
}

/* As varints, one after another. */
static void archive_codes(tw_archive *archive, uint32_t tag, tw_stretch *way) {
    tw_buffer written = {0};
    for (uint32_t i = 0; i < way->code_count; i++) tw_varint_add(&written, way->codes[i]);
    tw_bytes bytes = tw_archive_bytes(archive, tag, tw_buffer_bytes(&written));
    tw_vec_clear(&written);
    if (!tw_archive_reads(archive)) return;
    uint32_t *codes = tw_alloc(TW_MIN(bytes.size, MAX_CODES) + 1, sizeof *codes);
    way->codes = codes;
    while (bytes.size && way->code_count < MAX_CODES) {
        uint64_t code;
        size_t size = tw_varint_read(bytes, &code);
        if (!size) break;
        codes[way->code_count++] = (uint32_t)TW_MIN(code, UINT32_MAX);
        bytes = (tw_bytes){bytes.data + size, bytes.size - size};
    }
    tw_archive_require(archive, !bytes.size, "a march's steps are malformed");
}

/* Beats are saved with the tick rate that they were counted at. */
static uint64_t archive_rate(tw_archive *archive, uint32_t tag, const tw_keeping *keeping) {
    uint32_t rate = keeping->world->config.tick_rate;
    if (!tw_keeping_is_exact(keeping)) TW_ARCHIVE_WITHIN(archive, tag, rate, 1, UINT16_MAX);
    return rate;
}

static uint64_t convert(const tw_world *world, uint64_t beats, uint64_t rate) {
    uint64_t own = world->config.tick_rate;
    return TW_MIN(beats / rate, TW_MARCH_MAX_BEAT / 2 / own) * own +
           (beats % rate * own + rate / 2) / rate;
}

static void change_rate(tw_world *world, tw_stretch *way, uint64_t rate) {
    tw_march_steps *steps = &world->marches->steps;
    steps->count = 0;
    uint64_t beat = convert(world, way->start, rate);
    for (tw_march_step step = tw_stretch_begin(way); tw_stretch_next(way, &step);) {
        tw_march_steps_add(steps, step.from, step.to, beat,
                           TW_MAX(convert(world, step.end, rate), beat) - beat);
        beat = steps->items[steps->count - 1].end;
    }
    free((void *)way->codes);
    *way = tw_march_steps_join(steps);
}

static void archive_doubt(tw_archive *archive, tw_march *march) {
    TW_ARCHIVE_WITHIN(archive, 1, march->doubt, 0, TW_MARCH_MAX_BEAT);
    TW_ARCHIVE_WITHIN(archive, 2, march->turn, 0, TW_MARCH_MAX_BEAT);
}

void tw_marches_archive_entity(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity) {
    tw_world *world = keeping->world;
    bool reads = tw_archive_reads(archive), exact = tw_keeping_is_exact(keeping);
    if (reads && !tw_archive_require(archive,
                                     !entity->avatar && !entity->monster && !entity->building &&
                                         !(entity->status & (TW_STATUS_FIXED | TW_STATUS_DEAD)),
                                     "an entity that cannot march is on the march"))
        return;
    tw_march *march = reads ? tw_march_create(world, entity) : entity->march;
    tw_stretch *way = &march->way;
    tw_keep_point(archive, 1, &way->cell, TW_WORLD_UNITS / TW_TILE_UNITS);
    TW_ARCHIVE(archive, 2, way->start);
    archive_codes(archive, 3, way);
    uint64_t rate = archive_rate(archive, 4, keeping);
    TW_ARCHIVE(archive, 5, march->falls_short);
    TW_ARCHIVE_PART (part, archive, 6, true) archive_errand(part, &march->errand);
    TW_ARCHIVE_PART (part, archive, 7, exact && march->doubt != TW_NEVER)
        if (exact) archive_doubt(part, march);
    if (!reads) return;
    /* The map's own grid may be new, and have narrower limits than this has. */
    const tw_grid any = {.cell_units = {TW_TILE_UNITS, TW_TILE_UNITS}};
    if (!tw_archive_require(archive, tw_stretch_is_valid(&any, way) && march->errand.speed,
                            "a march is not valid"))
        tw_march_forget(world, entity);
    else if (rate != world->config.tick_rate)
        change_rate(world, way, rate);
}

static bool fits(const tw_map *map, const tw_march *march) {
    return tw_doubts_way_fits(map, &march->way) &&
           tw_rect_contains(map->cells, march->errand.goal) &&
           tw_rect_contains(map->cells, march->errand.home);
}

/* A save has no doubts, but the beat up to which every step had been checked, which this returns.
 */
static uint64_t archive_checked(tw_archive *archive, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    const tw_agenda *agenda = &tw_marches_of(world)->agenda;
    uint64_t now = tw_beat_of(world->tick), beat = now;
    if (agenda->heap.count) beat = TW_MIN(beat, agenda->heap.items[0].due - 1);
    TW_ARCHIVE(archive, 2, beat);
    beat = convert(world, beat, archive_rate(archive, 3, keeping));
    return TW_MIN(beat, now);
}

void tw_marches_archive(tw_archive *archive, uint32_t tag, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    bool exact = tw_keeping_is_exact(keeping);
    const tw_marches *all = world->marches;
    uint64_t checked = tw_beat_of(world->tick);
    TW_ARCHIVE_PART (part, archive, tag,
                     all && (all->agenda.heap.count || all->pass_holders.count)) {
        TW_ARCHIVE_PART (holders, part, 1, exact)
            TW_ARCHIVE_EACH (each, holders, 1, hash, &tw_marches_of(world)->pass_holders)
                TW_ARCHIVE(each, 1, *hash);
        if (!exact) checked = archive_checked(part, keeping);
    }
    if (!tw_archive_reads(archive) || !world->marches) return;
    TW_EACH (entity, &world->entities) {
        tw_march *march = entity->march;
        if (!march || march->legs.count) continue;
        if (!exact)
            tw_doubts_refit(world, march, checked, false);
        else if (tw_archive_require(archive, fits(world->map, march), "a march leaves the map"))
            tw_march_file(world, march);
    }
}
