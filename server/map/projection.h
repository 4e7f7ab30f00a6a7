/* Between the pixels of a map's editor and the plane where bodies move.
 *
 * Screen pixels are those of Tiled's picture of the map. The map's own pixels, in which objects are
 * stored, differ from them only on isometric maps. Positions that these calls return are held
 * within the limit of the coordinates. */
#pragma once
#include "map/outline.h"

/* An isometric map has the top of cell 0,0 half a cell from the left for each row that it has. */
tw_pixels tw_map_to_screen(const tw_map *map, tw_point position);
tw_point tw_map_from_screen(const tw_map *map, tw_pixels screen);

/* What that applies, for a caller with many points. */
tw_transform tw_map_screen_to_units(const tw_map *map);

/* How far a move on screen, such as a layer's offset, goes in the world. */
tw_point tw_map_shift(const tw_map *map, tw_pixels screen);

/* Positions as people give them: a cell, and the fraction of the way across it. */
tw_pixels tw_map_to_tiles(const tw_map *map, tw_point position);
tw_point tw_map_from_tiles(const tw_map *map, tw_pixels tiles);

/* The position on `to` that people would give as they give this one on `from`. */
static inline tw_point tw_map_carry(const tw_map *from, const tw_map *to, tw_point position) {
    return tw_map_from_tiles(to, tw_map_to_tiles(from, position));
}

/* Where Tiled draws an object's anchor, in screen pixels, with its layer's offset. */
tw_pixels tw_map_object_on_screen(const tw_map *map, const tw_layer *layer,
                                  const tw_object *object);

/* Replaces `outline` with the ground that an object covers. That of a tile object is its image;
 * where cells are diamonds, it is the diamond at the foot of its image. */
void tw_map_object_outline(const tw_map *map, const tw_layer *layer, const tw_object *object,
                           tw_outline *outline);

/* The box around that outline. For a point it is empty, and at the point. */
tw_rect tw_map_object_box(const tw_map *map, const tw_layer *layer, const tw_object *object);

bool tw_map_object_contains(const tw_map *map, const tw_layer *layer, const tw_object *object,
                            tw_point position);

/* A tile as it is drawn somewhere, flips and all. */
typedef struct {
    const tw_tileset *tileset; /* NULL if the gid is in none. */
    tw_pixels size;            /* Of its image. */
    tw_transform to_units;     /* From the pixels of its image. */
} tw_placed_tile;

/* In cell 0,0 of a layer with no offset. */
tw_placed_tile tw_map_place_tile(const tw_map *map, uint32_t gid);
tw_placed_tile tw_map_place_tile_object(const tw_map *map, const tw_layer *layer,
                                        const tw_object *object);

/* Replaces `outline` with one of the tile's shapes. */
void tw_placed_tile_outline(const tw_placed_tile *tile, const tw_object *shape,
                            tw_outline *outline);
