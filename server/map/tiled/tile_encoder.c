#include "map/tiled/tile_encoder.h"

#include "base/vec.h"

#include <endian.h>
#include <zlib.h>

enum { GROUPS = 4096 }; /* Of three bytes, each written as four letters. */

struct tw_tile_encoder {
    z_stream stream; /* ISA-L is faster, but gives different bytes from one run to the next. */
    TW_VEC(uint32_t) band;
    uint8_t packed[3 * GROUPS];
};

tw_tile_encoder *tw_tile_encoder_create(void) {
    tw_tile_encoder *encoder = tw_alloc(1, sizeof *encoder);
    if (deflateInit(&encoder->stream, Z_BEST_SPEED) != Z_OK) tw_allocated(NULL);
    return encoder;
}

void tw_tile_encoder_destroy(tw_tile_encoder *encoder) {
    if (!encoder) return;
    deflateEnd(&encoder->stream);
    tw_vec_clear(&encoder->band);
    free(encoder);
}

/* Empties `packed`. It is full but for the last time, so only the end of a block is padded. */
static void drain(tw_tile_encoder *encoder, FILE *file) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t size = sizeof encoder->packed - encoder->stream.avail_out, padding = (3 - size % 3) % 3;
    memset(encoder->packed + size, 0, padding);
    char text[4 * GROUPS], *end = text;
    for (const uint8_t *in = encoder->packed; in < encoder->packed + size; in += 3) {
        int bits = in[0] << 16 | in[1] << 8 | in[2];
        for (int shift = 18; shift >= 0; shift -= 6) *end++ = digits[bits >> shift & 63];
    }
    memset(end - padding, '=', padding);
    fwrite(text, 1, (size_t)(end - text), file);
    encoder->stream.next_out = encoder->packed;
    encoder->stream.avail_out = sizeof encoder->packed;
}

void tw_tile_encoder_write(tw_tile_encoder *encoder, const tw_tiles *tiles, tw_rect cells,
                           FILE *file) {
    z_stream *stream = &encoder->stream;
    deflateReset(stream);
    stream->next_out = encoder->packed;
    stream->avail_out = sizeof encoder->packed;

    for (tw_rect band = cells; band.top < cells.bottom; band.top = band.bottom) {
        band.bottom = tw_min(band.top + TW_PAGE_SIDE, cells.bottom);
        size_t count = tw_rect_area(band);
        tw_vec_reserve(&encoder->band, count);
        uint32_t *gids = encoder->band.items;
        tw_tiles_read(tiles, band, gids);
        for (size_t i = 0; i < count; i++) gids[i] = htole32(gids[i]);

        stream->next_in = (uint8_t *)gids;
        stream->avail_in = (uint32_t)(count * sizeof *gids);
        int flush = band.bottom == cells.bottom ? Z_FINISH : Z_NO_FLUSH;
        /* It fails only on wrong settings, and stops early only when its output is full. */
        while (deflate(stream, flush) == Z_OK && stream->avail_out == 0) drain(encoder, file);
    }
    drain(encoder, file);
}
