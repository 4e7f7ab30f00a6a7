/* A small rectangle of a map, laid out by node, from which sectors and tracts are worked out. Nodes
 * are cells as tw_grid_unstagger numbers them. Walls that are just a whole cell are kept apart from
 * the rest, since they are most walls, and what they close is the same wherever they stand. */
#pragma once
#include "map/costs.h"
#include "map/walls/canvas.h"

enum { TW_SWATCH_SIDE = 64 }; /* At most. */

/* Walls that lie on the map besides its own, such as closed gates. If zeroed, there are none. */
typedef struct {
    void (*add)(const void *context, tw_rect blocks, tw_patches *out); /* Those that touch these. */
    const void *context;
} tw_wall_source;

typedef struct {
    uint8_t filled[TW_SWATCH_SIDE][TW_SWATCH_SIDE]; /* By row and column: 1 for a whole wall. */
    tw_sheet shapes;                                /* All other walls. */
    bool has_shapes;
} tw_swatch;

/* Reads the walls that touch `blocks`. Free its shapes with tw_sheet_clear. */
void tw_swatch_read(tw_swatch *swatch, const tw_map *map, tw_wall_source source, tw_rect nodes,
                    tw_rect blocks);

/* Writes the cost of each node, in rows that start `pitch` items apart. */
void tw_swatch_read_costs(const tw_map *map, const tw_costs *costs, tw_rect nodes, uint16_t *out,
                          size_t pitch);

/* The smallest rectangle around the cells of these nodes, or a little more; and the converse. */
tw_rect tw_swatch_cells(const tw_grid *grid, tw_rect nodes);
tw_rect tw_swatch_nodes(const tw_grid *grid, tw_rect cells);
