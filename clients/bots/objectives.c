#include "bots/objectives.h"

#include <jansson.h>
#include <math.h>

/* So that a place plus a radius is still in the world. */
static int32_t bounded(double units) {
    return (int32_t)fmin(fmax(units, TW_WORLD_UNITS / -2.0), TW_WORLD_UNITS / 2.0);
}

tw_point tw_objectives_place(const tw_grid *grid, double x, double y) {
    tw_point cell = {bounded(floor(x)), bounded(floor(y))};
    tw_point centre = tw_grid_centre(grid, tw_rect_nearest(tw_grid_limit(grid), cell));
    return (tw_point){bounded(centre.x + (x - floor(x) - 0.5) * grid->cell_units.x),
                      bounded(centre.y + (y - floor(y) - 0.5) * grid->cell_units.y)};
}

static bool read_one(json_t *entry, const tw_grid *grid, tw_objective *out) {
    double x, y, radius = 0, share = 1, aim_x = NAN, aim_y = NAN;
    json_int_t target = 0;
    if (json_unpack(entry, "{s:F, s:F, s?F, s?F, s?I, s?{s:F, s:F}}", "x", &x, "y", &y, "radius",
                    &radius, "share", &share, "target", &target, "aim", "x", &aim_x, "y", &aim_y))
        return false;
    *out = (tw_objective){.place = tw_objectives_place(grid, x, y),
                          .radius = bounded(radius * tw_grid_tile_units(grid)),
                          .share = share,
                          .target = (uint64_t)target,
                          .aimed = !isnan(aim_x),
                          .aim = tw_objectives_place(grid, aim_x, aim_y)};
    return radius >= 0 && share >= 0;
}

tw_objectives tw_objectives_read(const char *json, const tw_grid *grid) {
    tw_objectives read = {0};
    json_t *list = json_loads(json, 0, NULL);
    for (size_t i = 0; i < json_array_size(list) && read.count < TW_MAX_OBJECTIVES; i++)
        read.count += read_one(json_array_get(list, i), grid, &read.items[read.count]);
    json_decref(list);
    return read;
}

const tw_objective *tw_objectives_choose(const tw_objectives *objectives, double lot,
                                         uint32_t skipped) {
    if (!objectives->count) return NULL;
    double left = 0;
    for (size_t i = 0; i < objectives->count; i++) left += objectives->items[i].share * lot;
    size_t chosen = 0;
    while (chosen + 1 < objectives->count && left >= objectives->items[chosen].share)
        left -= objectives->items[chosen++].share;
    return &objectives->items[(chosen + skipped) % objectives->count];
}
