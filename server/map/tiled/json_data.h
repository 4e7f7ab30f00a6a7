/* Streams the tile data that json_tree.h located. */
#pragma once
#include "map/json_tree.h"
#include "map/tiled/tile_data.h"

/* Decodes `data`, an array of gids or a base64 string in `file`, into the block's layer. */
tw_status tw_json_data_read(const tw_json_value *data, const tw_tile_source *block, tw_error *err);
