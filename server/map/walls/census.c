#include "map/walls/census.h"

#include "map/parts.h"
#include "map/walls/collision.h"
#include "map/walls/solidity.h"

enum { PART_CELLS = TW_PART_SIDE * TW_PART_SIDE };

static bool is_solid(const tw_mask *mask) {
    uint32_t bits = 0;
    for (int y = 0; y < TW_BLOCK_BITS; y++) bits |= mask->rows[TW_PLANE_SOLID][y];
    return bits != 0;
}

static uint32_t count_blocks(const tw_map *map, tw_rect blocks) {
    tw_sheet sheet = tw_collision_sheet(map, blocks);
    bool solid[TW_MASK_FIRST_PARTIAL + PART_CELLS] = {[TW_MASK_FULL] = true};
    for (uint32_t i = 0; i < sheet.palette_count; i++)
        solid[TW_MASK_FIRST_PARTIAL + i] = is_solid(&sheet.palette[i]);
    uint32_t count = 0;
    for (uint64_t i = tw_rect_area(blocks); i--;) count += solid[sheet.masks[i]];
    tw_sheet_clear(&sheet);
    return count;
}

static uint32_t count_cells(const tw_map *map, tw_rect cells) {
    bool solid[PART_CELLS], on_map[PART_CELLS];
    tw_collision_solid_cells(map, cells, solid);
    tw_parts_on_map(map, cells, on_map);
    uint32_t count = 0;
    for (uint64_t i = tw_rect_area(cells); i--;) count += solid[i] & on_map[i];
    return count;
}

tw_census tw_census_take(const tw_map *map, bool empty_is_solid) {
    if (!tw_solidity_any(map)) return (tw_census){0};
    tw_parts parts = tw_parts_with_walls(map);
    tw_census census = {.incomplete = parts.incomplete};
    bool by_blocks = tw_parts_cells_are_blocks(&map->grid) && !map->rooms.count;
    uint64_t bare = tw_rect_area(map->cells);
    TW_EACH (part, &parts.cells) {
        census.solid_cells += by_blocks ? count_blocks(map, *part) : count_cells(map, *part);
        census.cells = tw_rect_union(census.cells, *part);
        bare -= tw_rect_area(*part);
    }
    if (empty_is_solid && !parts.incomplete && !map->rooms.count) census.solid_cells += bare;
    tw_vec_clear(&parts.cells);
    return census;
}
