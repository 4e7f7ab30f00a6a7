#include "map/tiled/tile_encoder.h"

#include "base/vec.h"

#include <endian.h>
#include <isa-l/igzip_lib.h>

enum { GROUPS = 4096 }; /* Of three bytes, each written as four letters. */

struct tw_tile_encoder {
    struct isal_zstream stream;
    TW_VEC(uint32_t) band;
    uint8_t packed[3 * GROUPS];
};

tw_tile_encoder *tw_tile_encoder_create(void) {
    return tw_alloc(1, sizeof(tw_tile_encoder));
}

void tw_tile_encoder_destroy(tw_tile_encoder *encoder) {
    if (!encoder) return;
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
    struct isal_zstream *stream = &encoder->stream;
    isal_deflate_init(stream);
    stream->gzip_flag = IGZIP_ZLIB;
    stream->level = 0; /* At level 1, ISA-L 2.30 gives different bytes from one run to the next. */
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
        stream->end_of_stream = band.bottom == cells.bottom;
        /* It fails only on wrong settings, and stops early only when its output is full. */
        while (isal_deflate(stream) == COMP_OK && stream->avail_out == 0) drain(encoder, file);
    }
    drain(encoder, file);
}
