/* LDtk's tilesets, and the values of its IntGrid layers, as tilesets of the map. */
#pragma once
#include "map/ldtk/reader.h"

/* Each appends one tileset to the map, and returns its index. */
size_t tw_ldtk_add_tileset(tw_ldtk *r, const tw_json_value *definition);
size_t tw_ldtk_add_values(tw_ldtk *r, const tw_json_value *layer_definition);

/* The gid of a placed tile, with its flips. 0 if it lies outside its image. */
uint32_t tw_ldtk_gid(tw_ldtk *r, const tw_tileset *tileset, const tw_json_value *placed);
