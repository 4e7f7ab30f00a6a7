#include "path/ways/atlas.h"

#include "path/ways/tract.h"

enum { SIDE = TW_TRACT_SIDE };

void tw_way_atlas_init(tw_way_atlas *atlas, const tw_map *map, tw_way_source source) {
    tw_physics physics = {.grid = map->grid, .gait = TW_GAIT_CELLS, .diagonals = true};
    tw_lattice lattice = tw_lattice_of(&physics, (tw_point){0});
    *atlas = (tw_way_atlas){map, source, tw_costs_of(map), lattice.directions};
    for (int d = 0; d < TW_DIRECTIONS; d++)
        atlas->lengths[d] =
            (lattice.lengths[d] * (TW_EFFORT_TILE / TW_COST_PLAIN / 2) + TW_LENGTH_TILE / 2) /
            TW_LENGTH_TILE;
}

static void drop_regions(tw_tract *tract) {
    TW_EACH (region, &tract->regions) tw_vec_clear(&region->links);
    tw_vec_clear(&tract->regions);
}

void tw_way_atlas_drop_tracts(tw_way_atlas *atlas) {
    size_t cursor = 0;
    for (tw_tract *tract; (tract = tw_table_next(&atlas->tracts, &cursor));) {
        drop_regions(tract);
        free(tract);
    }
    tw_table_clear(&atlas->tracts);
    atlas->recent = NULL;
}

void tw_way_atlas_clear(tw_way_atlas *atlas) {
    tw_way_atlas_drop_tracts(atlas);
    tw_costs_clear(&atlas->costs);
    tw_vec_clear(&atlas->heap);
}

static tw_tract *find(const tw_way_atlas *atlas, tw_point at) {
    return tw_table_get(&atlas->tracts, tw_table_key(at.x, at.y));
}

static void forget_tract(tw_tract *tract, tw_rect tracts) {
    if (!tract || !tw_rect_contains(tracts, tw_point_floor_div(tract->corner, SIDE))) return;
    tract->read = false;
    for (int i = 0; i < 9; i++)
        if (tract->around[i / 3][i % 3]) tract->around[i / 3][i % 3]->linked = false;
}

void tw_way_atlas_forget(tw_way_atlas *atlas, tw_rect cells) {
    tw_rect nodes = tw_rect_grow(tw_swatch_nodes(&atlas->map->grid, cells), 1);
    tw_rect tracts = tw_rect_cover(nodes, SIDE);
    if (tw_rect_area(tracts) > atlas->tracts.count) {
        size_t cursor = 0;
        for (tw_tract *tract; (tract = tw_table_next(&atlas->tracts, &cursor));)
            forget_tract(tract, tracts);
        return;
    }
    for (uint32_t i = 0; i < tw_rect_area(tracts); i++)
        forget_tract(find(atlas, tw_rect_cell(tracts, i)), tracts);
}

static tw_tract *create(tw_way_atlas *atlas, tw_point at) {
    tw_tract *tract = tw_alloc(1, sizeof *tract);
    tract->corner = tw_point_scale(at, SIDE);
    tw_table_put(&atlas->tracts, tw_table_key(at.x, at.y), tract);
    for (int32_t y = 0; y < 3; y++) {
        for (int32_t x = 0; x < 3; x++) {
            tw_tract *other = find(atlas, (tw_point){at.x + x - 1, at.y + y - 1});
            tract->around[y][x] = other;
            if (other) other->around[2 - y][2 - x] = tract;
        }
    }
    return tract;
}

tw_tract *tw_way_atlas_tract(tw_way_atlas *atlas, tw_point node) {
    tw_point at = tw_point_floor_div(node, SIDE);
    tw_tract *tract = atlas->recent;
    if (!tract || !tw_point_equal(tract->corner, tw_point_scale(at, SIDE))) tract = find(atlas, at);
    if (!tract) tract = create(atlas, at);
    if (!tract->read) {
        drop_regions(tract);
        tw_tract_read(atlas, tract);
        tract->read = true;
    }
    return atlas->recent = tract;
}

static void add_link(tw_region *from, tw_region_link link) {
    TW_EACH (known, &from->links) {
        if (known->to != link.to) continue;
        known->effort = TW_MIN(known->effort, link.effort);
        return;
    }
    tw_vec_push(&from->links, link);
}

static void link_node(tw_way_atlas *atlas, tw_tract *tract, uint32_t index, uint32_t exits) {
    tw_spot spot = tract->spots[index];
    if (!tract->regions.items) return; /* It is all wall. */
    for (exits &= spot.exits; exits; exits &= exits - 1) {
        int direction = __builtin_ctz(exits);
        tw_point next = tw_point_add(tw_tract_node(tract, index), tw_direction_step(direction));
        tw_tract *other = tw_tract_around(tract, next);
        if (!other || !other->read) other = tw_way_atlas_tract(atlas, next);
        uint32_t there = tw_tract_index(next);
        if (other == tract && other->spots[there].region == spot.region) continue;
        uint64_t effort = (uint64_t)tract->from_anchor[index] + other->from_anchor[there] +
                          tw_way_atlas_effort(atlas, direction, spot, other->spots[there]);
        add_link(&tract->regions.items[spot.region],
                 (tw_region_link){tw_tract_region(other, next), effort});
    }
}

void tw_way_atlas_link(tw_way_atlas *atlas, tw_tract *tract) {
    if (tract->linked) return;
    TW_EACH (region, &tract->regions) region->links.count = 0;
    /* Regions meet within a tract only at a pass. */
    for (uint32_t i = 0; i < TW_TRACT_NODES; i++) {
        uint32_t exits = tract->has_pass ? UINT8_MAX : tw_tract_ways_out(i);
        if (exits) link_node(atlas, tract, i, exits);
    }
    tract->linked = true;
}

int tw_way_atlas_direction(const tw_way_atlas *atlas, tw_point by) {
    int d = 0;
    while (d < TW_DIRECTIONS && !tw_point_equal(tw_direction_step(d), by)) d++;
    return atlas->directions >> d & 1 ? d : TW_DIRECTIONS;
}

uint32_t tw_way_atlas_step(tw_way_atlas *atlas, tw_point node, int direction,
                           tw_way_permit permit) {
    tw_spot from = tw_way_atlas_tract(atlas, node)->spots[tw_tract_index(node)];
    if (!(from.exits >> direction & 1)) return 0;
    tw_point next = tw_point_add(node, tw_direction_step(direction));
    const tw_tract *tract = tw_way_atlas_tract(atlas, next);
    if (!tw_way_atlas_admits(atlas, node, tw_tract_region(tract, next), permit)) return 0;
    return tw_way_atlas_effort(atlas, direction, from, tract->spots[tw_tract_index(next)]);
}
