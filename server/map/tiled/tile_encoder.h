/* Writes cells as Tiled's base64 with zlib compression, holding one band of rows at a time. */
#pragma once
#include "map/tiles.h"

#include <stdio.h>

typedef struct tw_tile_encoder tw_tile_encoder;

tw_tile_encoder *tw_tile_encoder_create(void);
void tw_tile_encoder_destroy(tw_tile_encoder *encoder);

/* Writes one block of tile data. `cells` must not be empty. */
void tw_tile_encoder_write(tw_tile_encoder *encoder, const tw_tiles *tiles, tw_rect cells,
                           FILE *file);
