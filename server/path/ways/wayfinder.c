#include "path/ways/wayfinder.h"

#include "path/ways/straighten.h"

enum {
    /* A map with more cells than this is vast: it is never all read, so that a search must reckon
     * with reading each region that it comes to. */
    MAX_COMPACT_CELLS = 2048 * 2048,
    MAX_VAST_TRACTS = 1 << 14,
    MAX_REGIONS = 1 << 14,
    MAX_VAST_REGIONS = 96,
    MAX_CELLS = 1 << 15,
    REGION_WORK = 2,
    VAST_REGION_WORK = 512,
    STEPS_PER_WORK = 4,
    LARGE_CHANGE_CELLS = 256 * 256,
    PREPARED_SIDE = TW_TRACT_SIDE / 2, /* Of the squares of cells that each stand for a tract. */
};

struct tw_wayfinder {
    tw_way_atlas atlas;
    bool vast;
    uint32_t prepared; /* How many squares. */
    tw_sketch sketch;
    tw_legs legs;
    tw_way_strides rough, straight;
    tw_points cells;
    TW_VEC(uint32_t) efforts;
};

tw_wayfinder *tw_wayfinder_create(const tw_map *map, tw_way_source source) {
    tw_wayfinder *finder = tw_alloc(1, sizeof *finder);
    tw_way_atlas_init(&finder->atlas, map, source);
    finder->vast = tw_rect_area(map->cells) > MAX_COMPACT_CELLS;
    return finder;
}

void tw_wayfinder_destroy(tw_wayfinder *finder) {
    if (!finder) return;
    tw_way_atlas_clear(&finder->atlas);
    tw_sketch_clear(&finder->sketch);
    tw_legs_clear(&finder->legs);
    tw_vec_clear(&finder->rough);
    tw_vec_clear(&finder->straight);
    tw_vec_clear(&finder->cells);
    tw_vec_clear(&finder->efforts);
    free(finder);
}

void tw_wayfinder_prepare(tw_wayfinder *finder, uint32_t cells) {
    tw_way_atlas *atlas = &finder->atlas;
    if (finder->vast) return;
    tw_rect squares = tw_rect_cover(atlas->map->cells, PREPARED_SIDE);
    for (uint32_t left = cells / (PREPARED_SIDE * PREPARED_SIDE);
         left && finder->prepared < tw_rect_area(squares); left--) {
        tw_point cell = tw_point_scale(tw_rect_cell(squares, finder->prepared++), PREPARED_SIDE);
        tw_way_atlas_link(atlas,
                          tw_way_atlas_tract(atlas, tw_grid_unstagger(&atlas->map->grid, cell)));
    }
}

void tw_wayfinder_forget(tw_wayfinder *finder, tw_rect box) {
    if (tw_rect_is_empty(box)) return;
    const tw_map *map = finder->atlas.map;
    tw_rect cells = tw_grid_cells_touching(&map->grid, tw_rect_grow(box, TW_BIT_UNITS));
    cells = tw_rect_intersect(cells, tw_grid_grow(&map->grid, map->cells, 1));
    if (!tw_rect_is_empty(cells)) tw_way_atlas_forget(&finder->atlas, cells);
    if (tw_rect_area(cells) >= LARGE_CHANGE_CELLS) finder->prepared = 0;
}

void tw_wayfinder_forget_costs(tw_wayfinder *finder, tw_rect box) {
    if (tw_costs_vary(&finder->atlas.costs)) tw_wayfinder_forget(finder, box);
}

/* Readies the finder for a question on two cells, and makes them nodes. False if one is off the
 * map. */
static bool begin(tw_wayfinder *finder, tw_point *from, tw_point *to) {
    const tw_map *map = finder->atlas.map;
    if (!tw_rect_contains(map->cells, *from) || !tw_rect_contains(map->cells, *to)) return false;
    if (finder->vast && finder->atlas.tracts.count > MAX_VAST_TRACTS)
        tw_way_atlas_drop_tracts(&finder->atlas);
    *from = tw_grid_unstagger(&map->grid, *from);
    *to = tw_grid_unstagger(&map->grid, *to);
    return true;
}

static void write_out(tw_wayfinder *finder, tw_way *way) {
    finder->cells.count = finder->efforts.count = 0;
    TW_EACH (stride, &finder->straight) {
        tw_vec_push(&finder->cells, tw_grid_stagger(&finder->atlas.map->grid, stride->node));
        tw_vec_push(&finder->efforts, stride->effort);
        way->effort += stride->effort;
    }
    way->cells = finder->cells.items;
    way->efforts = finder->efforts.items;
    way->count = finder->cells.count;
}

tw_way tw_wayfinder_find(tw_wayfinder *finder, tw_point from, tw_point to, tw_way_permit permit) {
    tw_way_atlas *atlas = &finder->atlas;
    tw_sketch *sketch = &finder->sketch;
    tw_way way = {TW_PATH_NONE, .work = 1};
    if (!begin(finder, &from, &to)) return way;
    tw_region *start = tw_tract_region(tw_way_atlas_tract(atlas, from), from);
    tw_region *goal = tw_tract_region(tw_way_atlas_tract(atlas, to), to);
    if (!start || !goal) return way;

    way.outcome = tw_sketch_find(sketch, atlas, start, goal, permit,
                                 finder->vast ? MAX_VAST_REGIONS : MAX_REGIONS);
    way.work += sketch->expanded * (finder->vast ? VAST_REGION_WORK : REGION_WORK);
    if (way.outcome == TW_PATH_NONE) return way;
    if (way.outcome == TW_PATH_TOO_FAR)
        to = sketch->stages.items[sketch->stages.count - 1].region->anchor;

    finder->rough.count = 0;
    tw_vec_push(&finder->rough, (tw_way_stride){from});
    if (!tw_legs_walk(&finder->legs, atlas, sketch, to, permit, MAX_CELLS, &finder->rough))
        way.outcome = TW_PATH_TOO_FAR;
    way.work += finder->legs.expanded;
    way.work += tw_straighten(atlas, &finder->rough, permit, &finder->straight) / STEPS_PER_WORK;
    write_out(finder, &way);
    return way;
}

uint32_t tw_wayfinder_step(tw_wayfinder *finder, tw_point from, tw_point to, tw_way_permit permit) {
    if (!begin(finder, &from, &to)) return 0;
    int direction = tw_way_atlas_direction(&finder->atlas, tw_point_subtract(to, from));
    return direction == TW_DIRECTIONS ? 0
                                      : tw_way_atlas_step(&finder->atlas, from, direction, permit);
}
