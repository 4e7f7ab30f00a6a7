#include "path/swatch.h"

#include "map/walls/collision.h"
#include "path/lattice.h"

#include <assert.h>

static tw_point cell_of(const void *grid, tw_point node) {
    return tw_grid_stagger(grid, node);
}

static tw_point node_of(const void *grid, tw_point cell) {
    return tw_grid_unstagger(grid, cell);
}

tw_rect tw_swatch_cells(const tw_grid *grid, tw_rect nodes) {
    return tw_convert_corners(nodes, cell_of, grid);
}

tw_rect tw_swatch_nodes(const tw_grid *grid, tw_rect cells) {
    return tw_convert_corners(cells, node_of, grid);
}

/* Copies a row of nodes out of an array of `cells`. On every grid, the cells of every other node
 * are evenly spaced. */
static inline void gather(const tw_grid *grid, tw_rect cells, const void *from, size_t item_size,
                          tw_point first, int32_t count, void *out) {
    int32_t at[3];
    for (int32_t i = 0; i < 3; i++)
        at[i] =
            (int32_t)tw_rect_index(cells, tw_grid_stagger(grid, (tw_point){first.x + i, first.y}));
    if (at[1] == at[0] + 1 && at[2] == at[0] + 2) {
        memcpy(out, (const char *)from + (size_t)at[0] * item_size, (size_t)count * item_size);
        return;
    }
    for (int32_t i = 0; i < count; i++)
        memcpy((char *)out + (size_t)i * item_size,
               (const char *)from + (size_t)(at[i % 2] + i / 2 * (at[2] - at[0])) * item_size,
               item_size);
}

static bool is_blank(const tw_sheet *sheet) {
    size_t after_first = tw_rect_area(sheet->blocks) - 1;
    return sheet->masks[0] == TW_MASK_EMPTY &&
           memcmp(sheet->masks, sheet->masks + 1, after_first * sizeof *sheet->masks) == 0;
}

void tw_swatch_read(tw_swatch *swatch, const tw_map *map, tw_wall_source source, tw_rect nodes,
                    tw_rect blocks) {
    assert(tw_max(tw_rect_width(nodes), tw_rect_height(nodes)) <= TW_SWATCH_SIDE);
    tw_patches added = {0};
    if (source.add) source.add(source.context, blocks, &added);
    tw_rect cells = tw_swatch_cells(&map->grid, nodes);
    bool *filled = tw_alloc(tw_rect_area(cells), sizeof *filled);
    swatch->shapes = tw_collision_split_sheet(map, blocks, &added, cells, filled);
    swatch->has_shapes = !is_blank(&swatch->shapes);
    memset(swatch->filled, 0, (size_t)tw_rect_height(nodes) * sizeof *swatch->filled);
    for (int32_t y = nodes.top; y < nodes.bottom; y++)
        gather(&map->grid, cells, filled, sizeof *filled, (tw_point){nodes.left, y},
               tw_rect_width(nodes), swatch->filled[y - nodes.top]);
    free(filled);
    tw_vec_clear(&added);
}

void tw_swatch_read_costs(const tw_map *map, const tw_costs *costs, tw_rect nodes, uint16_t *out,
                          size_t pitch) {
    tw_rect cells = tw_swatch_cells(&map->grid, nodes);
    uint16_t *by_cell = tw_realloc(NULL, tw_rect_area(cells), sizeof *by_cell);
    tw_costs_read(costs, map, cells, by_cell);
    for (int32_t y = nodes.top; y < nodes.bottom; y++, out += pitch)
        gather(&map->grid, cells, by_cell, sizeof *by_cell, (tw_point){nodes.left, y},
               tw_rect_width(nodes), out);
    free(by_cell);
}
