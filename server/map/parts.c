#include "map/parts.h"

#include "base/table.h"
#include "map/walls/collision.h"
#include "map/walls/wall_plan.h"

enum {
    SMALL_CELLS = 1 << 20, /* Looking at all of this many is quicker than choosing. */
    /* Rooms and objects take no more room in a file for being huge, so they have a budget. */
    ROOM_PARTS = 1 << 18,
    OBJECT_PARTS = 1 << 14,
};

/* A set of squares of the lattice of parts. */
typedef struct {
    tw_rect bounds; /* In cells. */
    tw_table members;
    TW_VEC(tw_point) list;
    bool incomplete;
} part_set;

static void add(part_set *set, tw_rect cells, size_t budget) {
    cells = tw_rect_intersect(cells, set->bounds);
    if (tw_rect_is_empty(cells)) return;
    tw_rect parts = tw_rect_cover(cells, TW_PART_SIDE);
    if (set->list.count + tw_rect_area(parts) > budget) {
        set->incomplete = true;
        return;
    }
    for (uint32_t i = 0; i < tw_rect_area(parts); i++) {
        tw_point part = tw_rect_cell(parts, i);
        if (tw_table_get(&set->members, tw_table_key(part.x, part.y))) continue;
        tw_table_put_number(&set->members, tw_table_key(part.x, part.y), 1);
        tw_vec_push(&set->list, part);
    }
}

static tw_rect cells_of(const part_set *set, tw_point part) {
    return tw_rect_intersect(set->bounds, tw_rect_scale(tw_rect_at(part), TW_PART_SIDE));
}

static void set_clear(part_set *set) {
    tw_table_clear(&set->members);
    tw_vec_clear(&set->list);
}

static bool is_generated(const tw_map *map) {
    TW_EACH (layer, &map->layers)
        if (layer->tiles && tw_tiles_are_generated(layer->tiles)) return true;
    return false;
}

static bool fits_window(tw_rect cells) {
    return tw_max(tw_rect_width(cells), tw_rect_height(cells)) <= TW_WINDOW_SIDE;
}

static tw_rect cut(tw_rect cells, tw_point centre, int32_t side) {
    return tw_rect_intersect(cells, tw_rect_around(centre, (tw_point){side, side}));
}

static void add_walls(part_set *set, const tw_map *map) {
    TW_EACH (layer, &map->layers) {
        tw_rect page;
        for (size_t at = 0; layer->tiles && tw_tiles_next_page(layer->tiles, &at, &page);) {
            tw_rect reach = tw_collision_reach(map, layer, page);
            if (!tw_rect_is_empty(reach))
                add(set, tw_grid_cells_touching(&map->grid, reach), SIZE_MAX);
        }
    }
    size_t budget = set->list.count + OBJECT_PARTS;
    const tw_box_tree *objects = &map->solidity->object_boxes;
    for (size_t i = 0; i < objects->count; i++) {
        tw_rect box = objects->nodes[objects->first_leaf + i];
        if (!tw_rect_is_empty(box)) add(set, tw_grid_cells_touching(&map->grid, box), budget);
    }
}

tw_parts tw_parts_with_walls(const tw_map *map) {
    part_set set = {.bounds = map->cells};
    if (is_generated(map)) {
        set.bounds = tw_parts_window(map);
        set.incomplete = tw_rect_area(set.bounds) < tw_rect_area(map->cells);
    }
    if (tw_rect_area(set.bounds) <= SMALL_CELLS || is_generated(map))
        add(&set, set.bounds, SIZE_MAX);
    else if (map->rooms.count)
        TW_EACH (room, &map->rooms) add(&set, *room, ROOM_PARTS);
    else
        add_walls(&set, map);
    tw_parts parts = {.incomplete = set.incomplete};
    TW_EACH (part, &set.list) tw_vec_push(&parts.cells, cells_of(&set, *part));
    set_clear(&set);
    return parts;
}

typedef struct {
    tw_rect cells;
    size_t part_count;
    tw_point middle; /* Of one of its parts, near the middle of them all. */
} stretch;

/* Takes out of the set's members all that touch `start`, directly or through others. */
static stretch take_stretch(part_set *set, tw_point start) {
    TW_VEC(tw_point) found = {0};
    tw_vec_push(&found, start);
    tw_table_remove(&set->members, tw_table_key(start.x, start.y));
    stretch taken = {0};
    for (; taken.part_count < found.count; taken.part_count++) {
        tw_point part = found.items[taken.part_count];
        taken.cells = tw_rect_union(taken.cells, cells_of(set, part));
        for (uint32_t i = 0; i < 9; i++) {
            tw_point next = tw_rect_cell(tw_rect_grow(tw_rect_at(part), 1), i);
            if (!tw_table_get(&set->members, tw_table_key(next.x, next.y))) continue;
            tw_table_remove(&set->members, tw_table_key(next.x, next.y));
            tw_vec_push(&found, next);
        }
    }
    uint64_t nearest = UINT64_MAX;
    TW_EACH (part, &found) {
        tw_point middle = tw_parts_middle(cells_of(set, *part));
        uint64_t distance = tw_distance_squared(middle, tw_parts_middle(taken.cells));
        if (distance < nearest) taken.middle = middle;
        nearest = TW_MIN(nearest, distance);
    }
    tw_vec_clear(&found);
    return taken;
}

static bool is_bare(const tw_map *map, tw_rect line) {
    uint32_t gids[TW_WINDOW_SIDE];
    TW_EACH (layer, &map->layers) {
        if (!layer->tiles || !tw_tiles_read(layer->tiles, line, gids)) continue;
        for (uint64_t i = 0; i < tw_rect_area(line); i++)
            if (gids[i]) return false;
    }
    return true;
}

/* Drops the bare rows and columns at the edges of a window, but never its last cell. */
static tw_rect trim(const tw_map *map, tw_rect r) {
    while (r.top + 1 < r.bottom && is_bare(map, (tw_rect){r.left, r.top, r.right, r.top + 1}))
        r.top++;
    while (r.top + 1 < r.bottom && is_bare(map, (tw_rect){r.left, r.bottom - 1, r.right, r.bottom}))
        r.bottom--;
    while (r.left + 1 < r.right && is_bare(map, (tw_rect){r.left, r.top, r.left + 1, r.bottom}))
        r.left++;
    while (r.left + 1 < r.right && is_bare(map, (tw_rect){r.right - 1, r.top, r.right, r.bottom}))
        r.right--;
    return r;
}

static tw_rect largest_stretch(const tw_map *map, part_set *set) {
    stretch largest = {0};
    TW_EACH (part, &set->list) {
        if (!tw_table_get(&set->members, tw_table_key(part->x, part->y))) continue;
        stretch taken = take_stretch(set, *part);
        if (taken.part_count > largest.part_count) largest = taken;
    }
    tw_rect window = largest.cells, rooms = {0};
    if (!fits_window(window)) window = cut(window, largest.middle, TW_WINDOW_SIDE);
    TW_EACH (room, &map->rooms) rooms = tw_rect_union(rooms, tw_rect_intersect(*room, window));
    return map->rooms.count ? rooms : trim(map, window);
}

tw_rect tw_parts_window(const tw_map *map) {
    enum { SPARSE = 4 }; /* A map is sparse if under one in this many of its parts is drawn. */
    tw_rect all = map->cells;
    if (is_generated(map))
        return fits_window(all) ? all : cut(all, tw_parts_middle(all), TW_GENERATED_WINDOW_SIDE);
    bool may_be_sparse = map->infinite && !map->rooms.count;
    if (fits_window(all) && !may_be_sparse) return all;

    part_set set = {.bounds = all};
    TW_EACH (room, &map->rooms) add(&set, *room, ROOM_PARTS);
    TW_EACH (layer, &map->layers) {
        tw_rect page;
        for (size_t at = 0; layer->tiles && tw_tiles_next_page(layer->tiles, &at, &page);)
            if (!map->rooms.count) add(&set, page, SIZE_MAX);
    }
    bool dense = set.list.count * SPARSE >= tw_rect_area(tw_rect_cover(all, TW_PART_SIDE));
    tw_rect window = set.list.count == 0 || (dense && fits_window(all))
                         ? cut(all, tw_parts_middle(all), TW_WINDOW_SIDE)
                         : largest_stretch(map, &set);
    set_clear(&set);
    return window;
}

static void fill(bool *flags, tw_rect cells, tw_rect part) {
    part = tw_rect_intersect(part, cells);
    for (int32_t y = part.top; y < part.bottom && part.left < part.right; y++)
        memset(flags + tw_rect_index(cells, (tw_point){part.left, y}), true,
               (size_t)tw_rect_width(part));
}

void tw_parts_on_map(const tw_map *map, tw_rect cells, bool *on_map) {
    memset(on_map, false, tw_rect_area(cells));
    if (!map->rooms.count) fill(on_map, cells, map->cells);
    TW_EACH (room, &map->rooms) fill(on_map, cells, *room);
}

bool tw_parts_cells_are_blocks(const tw_grid *grid) {
    tw_rect box = tw_grid_extent(grid, (tw_rect){0, 0, 2, 2});
    return grid->orientation != TW_STAGGERED && grid->orientation != TW_HEXAGONAL && !box.left &&
           !box.top && box.right == 2 * TW_BLOCK_UNITS && box.bottom == 2 * TW_BLOCK_UNITS;
}
