#include "world/keeping.h"

#include "world/world.h"

enum { MILLION = 1000000 };

/* Over a century at the highest tick rate, and few enough to count in microseconds at the lowest.
 */
#define MAX_SAVED_TICKS ((uint64_t)1 << 42)

uint64_t tw_ticks_to_microseconds(uint64_t ticks, uint32_t tick_rate) {
    return (TW_MIN(ticks, MAX_SAVED_TICKS) * MILLION + tick_rate / 2) / tick_rate;
}

uint64_t tw_ticks_from_microseconds(uint64_t microseconds, uint32_t tick_rate) {
    uint64_t ticks = microseconds / MILLION * tick_rate +
                     (microseconds % MILLION * tick_rate + MILLION / 2) / MILLION;
    return TW_CLAMP(ticks, (uint64_t)(microseconds > 0), MAX_SAVED_TICKS);
}

void tw_keep_deadline(tw_archive *archive, uint32_t tag, const tw_keeping *keeping,
                      uint64_t *tick) {
    uint32_t rate = keeping->world->config.tick_rate;
    bool converted = !tw_keeping_is_exact(keeping);
    uint64_t kept = tw_archive_unsigned(
        archive, tag,
        converted && *tick != TW_NEVER ? tw_ticks_to_microseconds(*tick, rate) : *tick);
    if (!tw_archive_reads(archive)) return;
    if (converted && kept != TW_NEVER) kept = tw_ticks_from_microseconds(kept, rate);
    bool good = kept <= TW_MAX_TICKS || kept == TW_NEVER;
    *tick = tw_archive_require(archive, good, "a tick is out of range") ? kept : 0;
}

void tw_keep_ticks(tw_archive *archive, uint32_t tag, const tw_keeping *keeping, uint64_t *ticks) {
    tw_keep_deadline(archive, tag, keeping, ticks);
    if (!tw_archive_require(archive, *ticks != TW_NEVER, "a tick is out of range")) *ticks = 0;
}

uint64_t tw_keep_duration(tw_archive *archive, uint32_t tag, const tw_keeping *keeping,
                          uint64_t ticks, uint64_t most) {
    tw_keep_ticks(archive, tag, keeping, &ticks);
    return TW_MIN(ticks, most);
}

void tw_keep_speed(tw_archive *archive, uint32_t tag, const tw_keeping *keeping, int32_t *speed) {
    int64_t ticks = tw_keeping_is_exact(keeping) ? 1 : keeping->world->config.tick_rate;
    int64_t units = tw_archive_signed(archive, tag, *speed * ticks, 0, INT64_MAX / 2);
    *speed = (int32_t)TW_CLAMP((units + ticks / 2) / ticks, units > 0, TW_BODY_MAX_SPEED);
}

static void archive_point(tw_archive *archive, tw_point *point, int32_t most) {
    TW_ARCHIVE_WITHIN(archive, 1, point->x, -most, most);
    TW_ARCHIVE_WITHIN(archive, 2, point->y, -most, most);
}

void tw_keep_point(tw_archive *archive, uint32_t tag, tw_point *point, int32_t most) {
    if (tw_archive_reads(archive)) *point = (tw_point){0};
    TW_ARCHIVE_PART (part, archive, tag, !tw_point_is_zero(*point))
        archive_point(part, point, most);
}

tw_saved_spot tw_saved_spot_at(const tw_grid *grid, tw_point position) {
    return (tw_saved_spot){position, tw_grid_cell_at(grid, position), true};
}

tw_point tw_saved_spot_on(const tw_grid *grid, tw_saved_spot spot) {
    if (!spot.has_cell || tw_point_equal(tw_grid_cell_at(grid, spot.position), spot.cell))
        return spot.position;
    return tw_grid_centre(grid, tw_rect_nearest(tw_grid_limit(grid), spot.cell));
}

void tw_keep_spot(tw_archive *archive, uint32_t tag, tw_saved_spot *spot) {
    if (tw_archive_reads(archive)) *spot = (tw_saved_spot){0};
    TW_ARCHIVE_PART (part, archive, tag, spot->has_cell || !tw_point_is_zero(spot->position)) {
        archive_point(part, &spot->position, TW_WORLD_UNITS);
        TW_ARCHIVE_PART (cell, part, 3, spot->has_cell) {
            archive_point(cell, &spot->cell, TW_WORLD_UNITS);
            spot->has_cell = true;
        }
    }
}

void tw_keep_place(tw_archive *archive, uint32_t tag, const tw_keeping *keeping, tw_point *place) {
    const tw_grid *grid = &keeping->world->map->grid;
    bool reads = tw_archive_reads(archive);
    tw_saved_spot spot = {*place};
    if (!reads && !tw_keeping_is_exact(keeping)) spot = tw_saved_spot_at(grid, *place);
    tw_keep_spot(archive, tag, &spot);
    if (reads) *place = tw_saved_spot_on(grid, spot);
}

void tw_keep_position(tw_archive *archive, uint32_t tag, const tw_keeping *keeping,
                      tw_point *position) {
    tw_keep_place(archive, tag, keeping, position);
    if (!tw_archive_reads(archive)) return;
    const tw_map *map = keeping->world->map;
    tw_point nearest = tw_rect_nearest(tw_grid_extent(&map->grid, map->cells), *position);
    tw_archive_require(archive, !tw_keeping_is_exact(keeping) || tw_point_equal(nearest, *position),
                       "a position is off the map");
    *position = nearest;
}

void tw_keep_text(tw_archive *archive, uint32_t tag, char **text) {
    tw_archive_text(archive, tag, text);
    if (!*text) *text = tw_strdup("");
}

void tw_keep_module(tw_archive *archive, uint32_t tag, const tw_keeping *keeping,
                    void (*module)(tw_archive *part, const tw_keeping *keeping)) {
    bool present = false;
    TW_ARCHIVE_PART (part, archive, tag, true) {
        module(part, keeping);
        present = true;
    }
    tw_archive_require(archive, present, "a part is missing");
}
