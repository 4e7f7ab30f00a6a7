/* LDtk puts any number of tiles at any pixel, while a tile layer has one in each cell. So the
 * tiles of an LDtk layer are dealt onto sheets, each of which becomes a tile layer. */
#pragma once
#include "base/table.h"
#include "map/map.h"

/* What all the tiles on a sheet have in common. */
typedef struct {
    tw_point offset_px;
    double opacity;
    bool hidden;
} tw_sheet_style;

typedef struct {
    tw_sheet_style style;
    tw_table strips; /* The gids of each row of a page that has a tile, by its first cell. */
} tw_tile_sheet;

/* From the bottom up. A zeroed stack is empty. */
typedef TW_VEC(tw_tile_sheet) tw_sheets;

/* Puts a tile on the lowest sheet of its style where the cell is free, or on a new one. */
void tw_sheets_put(tw_sheets *sheets, tw_sheet_style style, tw_point cell, uint32_t gid);

bool tw_sheets_have(const tw_sheets *sheets, tw_sheet_style style);

/* Gives a fresh tile layer the sheet's style and tiles. */
void tw_sheets_fill(const tw_tile_sheet *sheet, tw_layer *layer);

void tw_sheets_clear(tw_sheets *sheets);
