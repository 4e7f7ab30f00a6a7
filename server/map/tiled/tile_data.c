#include "map/tiled/tile_data.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

typedef enum { ONE_BY_ONE, CSV, BASE64 } encoding;

/* Cells beyond the expected are counted, for the message, until there are this many. */
enum { SURPLUS_CELLS = 1 << 20 };

struct tw_tile_decoder {
    tw_tile_source source;
    encoding encoding;
    long line;

    /* Gids gather in a band of rows that ends on a page boundary, so each page is written once. */
    tw_rect band;
    uint32_t *gids;
    size_t filled_bytes, band_bytes;
    uint64_t flushed_cells;

    uint64_t number;  /* CSV: the digits so far. Base64: the bits so far. */
    uint32_t pending; /* How many digits or bits that is. */
    bool wants_comma; /* CSV: a number has ended, and no comma or line break has followed. */
    bool after_comma;

    bool compressed, inflated;
    z_stream zlib;
};

#define fail_here(decoder, err, format, ...)                                                       \
    tw_fail_at(err, TW_ERR_FORMAT, ((tw_place){(decoder)->source.place.file, (decoder)->line}),    \
               "layer \"%s\" " format, (decoder)->source.layer_name, __VA_ARGS__)

static size_t buffer_cells(tw_rect cells) {
    return TW_MAX(
        (size_t)tw_rect_width(cells) * (size_t)tw_min(tw_rect_height(cells), TW_PAGE_SIDE), 1);
}

static void start_band(tw_tile_decoder *decoder, int32_t top) {
    tw_rect cells = decoder->source.cells;
    int32_t bottom = tw_min(top - tw_floor_mod(top, TW_PAGE_SIDE) + TW_PAGE_SIDE, cells.bottom);
    decoder->band = (tw_rect){cells.left, top, cells.right, bottom};
    size_t count = tw_rect_area(decoder->band);
    decoder->band_bytes = (count ? count : buffer_cells(cells)) * sizeof(uint32_t);
    decoder->filled_bytes = 0;
}

tw_status tw_tile_decoder_create(const tw_tile_source *source, tw_tile_decoder **out,
                                 tw_error *err) {
    encoding kind = strcmp(source->encoding, "csv") == 0      ? CSV
                    : strcmp(source->encoding, "base64") == 0 ? BASE64
                                                              : ONE_BY_ONE;
    if (kind == ONE_BY_ONE && *source->encoding)
        return tw_fail_at(err, TW_ERR_UNSUPPORTED, source->place,
                          "layer \"%s\" has encoding \"%s\"; expected csv or base64",
                          source->layer_name, source->encoding);
    bool compressed = kind == BASE64 && *source->compression;
    if (compressed && strcmp(source->compression, "zlib") != 0 &&
        strcmp(source->compression, "gzip") != 0)
        return tw_fail_at(err, TW_ERR_UNSUPPORTED, source->place,
                          "layer \"%s\" has compression \"%s\"; expected zlib or gzip",
                          source->layer_name, source->compression);

    tw_tile_decoder *decoder = tw_alloc(1, sizeof *decoder);
    *decoder = (tw_tile_decoder){
        .source = *source, .encoding = kind, .line = source->place.line, .compressed = compressed};
    decoder->gids = tw_alloc(buffer_cells(source->cells), sizeof(uint32_t));
    start_band(decoder, source->cells.top);
    enum { EITHER_HEADER = 32 };
    if (compressed && inflateInit2(&decoder->zlib, MAX_WBITS + EITHER_HEADER) != Z_OK)
        tw_allocated(NULL);
    *out = decoder;
    return TW_OK;
}

void tw_tile_decoder_destroy(tw_tile_decoder *decoder) {
    if (!decoder) return;
    if (decoder->compressed) inflateEnd(&decoder->zlib);
    free(decoder->gids);
    free(decoder);
}

static tw_status fail_on_count(const tw_tile_decoder *decoder, const char *how, tw_error *err) {
    tw_rect cells = decoder->source.cells;
    return tw_fail_at(err, TW_ERR_FORMAT, decoder->source.place,
                      "layer \"%s\" has %s%" PRIu64 " cells, expected %" PRIu64 " (%d x %d)",
                      decoder->source.layer_name, how,
                      decoder->flushed_cells + decoder->filled_bytes / sizeof(uint32_t),
                      tw_rect_area(cells), tw_rect_width(cells), tw_rect_height(cells));
}

/* Accounts for bytes just written to the band, and hands the band on if that fills it. */
static inline tw_status filled(tw_tile_decoder *decoder, size_t size, tw_error *err) {
    decoder->filled_bytes += size;
    if (decoder->filled_bytes < decoder->band_bytes) return TW_OK;
    tw_tiles_write(decoder->source.tiles, decoder->band, decoder->gids);
    decoder->flushed_cells += decoder->band_bytes / sizeof(uint32_t);
    start_band(decoder, decoder->band.bottom);
    if (decoder->flushed_cells > tw_rect_area(decoder->source.cells) + SURPLUS_CELLS)
        return fail_on_count(decoder, "over ", err);
    return TW_OK;
}

static inline tw_status add_gid(tw_tile_decoder *decoder, uint32_t gid, tw_error *err) {
    decoder->gids[decoder->filled_bytes / sizeof gid] = gid;
    return filled(decoder, sizeof gid, err);
}

tw_status tw_tile_decoder_gid(tw_tile_decoder *decoder, uint32_t gid, tw_error *err) {
    if (decoder->encoding == ONE_BY_ONE) return add_gid(decoder, gid, err);
    return fail_here(decoder, err, "%s", "has tile elements as well as encoded data");
}

static bool is_space(char letter) {
    return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t';
}

static tw_status read_csv(tw_tile_decoder *decoder, const char *text, size_t size, tw_error *err) {
    uint64_t number = decoder->number;
    uint32_t digits = decoder->pending;
    for (const char *at = text; at < text + size; at++) {
        if (*at >= '0' && *at <= '9') {
            number = number * 10 + (uint64_t)(*at - '0');
            digits++;
            if (number > UINT32_MAX)
                return fail_here(decoder, err, "has a gid over %" PRIu32, UINT32_MAX);
            continue;
        }
        if (digits) {
            if (decoder->wants_comma)
                return fail_here(decoder, err, "has no comma before %" PRIu64, number);
            TW_TRY(add_gid(decoder, (uint32_t)number, err));
            number = digits = 0;
            decoder->wants_comma = true;
            decoder->after_comma = false;
        }
        if (*at == ',') {
            if (decoder->after_comma)
                return fail_here(decoder, err, "%s", "has two commas with no gid between them");
            decoder->wants_comma = false;
            decoder->after_comma = true;
        } else if (*at == '\n') {
            decoder->line++;
            decoder->wants_comma = false;
        } else if (!is_space(*at)) {
            return fail_here(decoder, err, "has '%c' in its CSV data, where a gid should be", *at);
        }
    }
    decoder->number = number;
    decoder->pending = digits;
    return TW_OK;
}

static tw_status inflate_bytes(tw_tile_decoder *decoder, const uint8_t *data, size_t size,
                               tw_error *err) {
    z_stream *zlib = &decoder->zlib;
    zlib->next_in = data;
    zlib->avail_in = (uInt)size;
    while (!decoder->inflated) {
        size_t room = decoder->band_bytes - decoder->filled_bytes;
        zlib->next_out = (uint8_t *)decoder->gids + decoder->filled_bytes;
        zlib->avail_out = (uInt)room;
        int result = inflate(zlib, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
            return fail_here(decoder, err, "has damaged compressed data: %s",
                             zlib->msg ? zlib->msg : zError(result));
        decoder->inflated = result == Z_STREAM_END;
        TW_TRY(filled(decoder, room - zlib->avail_out, err));
        if (zlib->avail_out) break;
    }
    if (zlib->avail_in) return fail_here(decoder, err, "%s", "has more after its compressed data");
    return TW_OK;
}

/* Gids are little-endian, like the machine. */
static tw_status add_bytes(tw_tile_decoder *decoder, const uint8_t *data, size_t size,
                           tw_error *err) {
    if (decoder->compressed) return inflate_bytes(decoder, data, size, err);
    while (size) {
        size_t part = TW_MIN(size, decoder->band_bytes - decoder->filled_bytes);
        memcpy((uint8_t *)decoder->gids + decoder->filled_bytes, data, part);
        TW_TRY(filled(decoder, part, err));
        data += part;
        size -= part;
    }
    return TW_OK;
}

/* -1 if `letter` is not a base64 digit. */
static int base64_value(char letter) {
    if (letter >= 'A' && letter <= 'Z') return letter - 'A';
    if (letter >= 'a' && letter <= 'z') return letter - 'a' + 26;
    if (letter >= '0' && letter <= '9') return letter - '0' + 52;
    return letter == '+' ? 62 : letter == '/' ? 63 : -1;
}

static tw_status read_base64(tw_tile_decoder *decoder, const char *text, size_t size,
                             tw_error *err) {
    uint8_t bytes[1 << 14];
    size_t count = 0;
    for (const char *at = text; at < text + size; at++) {
        int value = base64_value(*at);
        if (value < 0) {
            decoder->line += *at == '\n';
            if (is_space(*at) || *at == '=') continue;
            return fail_here(decoder, err, "has '%c' in its base64 data", *at);
        }
        decoder->number = decoder->number << 6 | (uint64_t)value;
        decoder->pending += 6;
        if (decoder->pending < 8) continue;
        decoder->pending -= 8;
        bytes[count++] = (uint8_t)(decoder->number >> decoder->pending);
        if (count < sizeof bytes) continue;
        TW_TRY(add_bytes(decoder, bytes, count, err));
        count = 0;
    }
    return add_bytes(decoder, bytes, count, err);
}

tw_status tw_tile_decoder_text(tw_tile_decoder *decoder, const char *text, size_t size,
                               tw_error *err) {
    if (decoder->encoding == CSV) return read_csv(decoder, text, size, err);
    if (decoder->encoding == BASE64) return read_base64(decoder, text, size, err);
    for (size_t i = 0; i < size; i++)
        if (!is_space(text[i])) return fail_here(decoder, err, "%s", "has data but no encoding");
    return TW_OK;
}

tw_status tw_tile_decoder_finish(tw_tile_decoder *decoder, tw_error *err) {
    if (decoder->encoding == CSV) TW_TRY(read_csv(decoder, " ", 1, err));
    if (decoder->compressed && !decoder->inflated)
        return fail_here(decoder, err, "%s", "has compressed data that is cut short");
    if (decoder->filled_bytes % sizeof(uint32_t))
        return fail_here(decoder, err, "%s", "has data that ends in the middle of a cell");
    if (decoder->filled_bytes || decoder->flushed_cells != tw_rect_area(decoder->source.cells))
        return fail_on_count(decoder, "", err);
    return TW_OK;
}
