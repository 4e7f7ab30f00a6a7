/* Decodes one block of Tiled's tile data into a layer as its text arrives, in pieces of any size.
 * Memory stays at one band of rows, however large the block or its compression ratio. */
#pragma once
#include "base/error.h"
#include "map/tiles.h"

typedef struct tw_tile_decoder tw_tile_decoder;

typedef struct {
    tw_place place;          /* Of the block. */
    long text_line;          /* Where its text starts. */
    const char *layer_name;  /* For messages. Must outlive the decoder, as must the place's file. */
    const char *encoding;    /* "csv", "base64", or "" for gids given one by one. */
    const char *compression; /* "zlib", "gzip", "zstd" or "". */
    tw_rect cells;
    tw_tiles *tiles;
} tw_tile_source;

/* Fails on an unknown encoding or compression. */
tw_status tw_tile_decoder_create(const tw_tile_source *source, tw_tile_decoder **out,
                                 tw_error *err);
void tw_tile_decoder_destroy(tw_tile_decoder *decoder);

tw_status tw_tile_decoder_text(tw_tile_decoder *decoder, const char *text, size_t size,
                               tw_error *err);
tw_status tw_tile_decoder_gid(tw_tile_decoder *decoder, uint32_t gid, tw_error *err);

/* Fails unless exactly the block's cells were given. */
tw_status tw_tile_decoder_finish(tw_tile_decoder *decoder, tw_error *err);
