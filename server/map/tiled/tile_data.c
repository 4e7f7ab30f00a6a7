#include "map/tiled/tile_data.h"

#include "base/alloc.h"
#include "map/tiled/decompress.h"

#include <inttypes.h>
#include <string.h>

typedef enum { ONE_BY_ONE, CSV, BASE64 } encoding;

enum {
    SURPLUS_CELLS = 1 << 20, /* Cells beyond the expected are counted this far, for the message. */
    MAX_DISTINCT_GIDS = 1 << 20,
};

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

    tw_decompressor *decompressor; /* NULL if the data is not compressed. */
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
    tw_decompressor *decompressor = compressed ? tw_decompressor_create(source->compression) : NULL;
    if (compressed && !decompressor)
        return tw_fail_at(err, TW_ERR_UNSUPPORTED, source->place,
                          "layer \"%s\" has compression \"%s\"; expected zlib, gzip or zstd",
                          source->layer_name, source->compression);

    tw_tile_decoder *decoder = tw_alloc(1, sizeof *decoder);
    *decoder = (tw_tile_decoder){.source = *source,
                                 .encoding = kind,
                                 .line = source->text_line,
                                 .decompressor = decompressor};
    decoder->gids = tw_alloc(buffer_cells(source->cells), sizeof(uint32_t));
    start_band(decoder, source->cells.top);
    *out = decoder;
    return TW_OK;
}

void tw_tile_decoder_destroy(tw_tile_decoder *decoder) {
    if (!decoder) return;
    tw_decompressor_destroy(decoder->decompressor);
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

static tw_status flush_band(tw_tile_decoder *decoder, tw_error *err) {
    const tw_tile_source *source = &decoder->source;
    tw_tiles_write(source->tiles, decoder->band, decoder->gids);
    decoder->flushed_cells += decoder->band_bytes / sizeof(uint32_t);
    start_band(decoder, decoder->band.bottom);
    if (decoder->flushed_cells > tw_rect_area(source->cells) + SURPLUS_CELLS)
        return fail_on_count(decoder, "over ", err);
    size_t distinct;
    tw_tiles_uses(source->tiles, &distinct);
    if (distinct <= MAX_DISTINCT_GIDS) return TW_OK;
    return tw_fail_at(err, TW_ERR_LIMIT, source->place,
                      "layer \"%s\" has more than the limit of %d different tiles",
                      source->layer_name, MAX_DISTINCT_GIDS);
}

/* Accounts for bytes just written to the band, and hands the band on if that fills it. */
static inline tw_status filled(tw_tile_decoder *decoder, size_t size, tw_error *err) {
    decoder->filled_bytes += size;
    return decoder->filled_bytes < decoder->band_bytes ? TW_OK : flush_band(decoder, err);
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

/* The usual case, quickly: gids of up to seven digits, each with its comma and perhaps a space.
 * Returns where it stopped, which is short of the band's last cell and of the text's end. */
static const char *read_plain_csv(tw_tile_decoder *decoder, const char *at, const char *end) {
    const uint64_t each = 0x0101010101010101;
    uint32_t *out = decoder->gids + decoder->filled_bytes / sizeof *out;
    const uint32_t *last = decoder->gids + decoder->band_bytes / sizeof *out - 1;
    while (out < last && end - at > 8) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word ^= '0' * each;
        uint64_t others = ((word + (0x80 - 10) * each) | word) & 0x80 * each;
        int digits = others ? __builtin_ctzll(others) / 8 : 0;
        if (!digits || at[digits] != ',') break;
        /* Joins the digits into pairs, then fours, then one number. */
        word <<= 64 - 8 * digits;
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
        *out++ = (uint32_t)(word * 10000 + (word >> 32));
        at += digits + 1;
        if (__builtin_expect_with_probability(*at == ' ', 1, 0.999)) at++;
    }
    decoder->filled_bytes = (size_t)(out - decoder->gids) * sizeof *out;
    return at;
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
            at = read_plain_csv(decoder, at + 1 + (at + 1 < text + size && at[1] == ' '),
                                text + size) -
                 1;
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

/* Gids are little-endian, like the machine. */
static tw_status add_bytes(tw_tile_decoder *decoder, tw_bytes bytes, tw_error *err) {
    for (;;) {
        uint8_t *out = (uint8_t *)decoder->gids + decoder->filled_bytes;
        size_t room = decoder->band_bytes - decoder->filled_bytes, size = TW_MIN(room, bytes.size);
        if (decoder->decompressor) {
            tw_status status =
                tw_decompressor_run(decoder->decompressor, &bytes, out, room, &size, err);
            if (status != TW_OK) {
                (void)fail_here(decoder, err, "has %s", err->message);
                return status;
            }
        } else {
            memcpy(out, bytes.data, size);
            bytes = (tw_bytes){bytes.data + size, bytes.size - size};
        }
        TW_TRY(filled(decoder, size, err));
        if (!bytes.size && size < room) return TW_OK;
    }
}

/* The value of each byte as a base64 digit, or -1. */
#define DIGIT(c)                                                                                   \
    ((c) >= 'A' && (c) <= 'Z'   ? (c) - 'A'                                                        \
     : (c) >= 'a' && (c) <= 'z' ? (c) - 'a' + 26                                                   \
     : (c) >= '0' && (c) <= '9' ? (c) - '0' + 52                                                   \
     : (c) == '+'               ? 62                                                               \
     : (c) == '/'               ? 63                                                               \
                                : -1)
#define DIGITS_4(c) DIGIT(c), DIGIT(c + 1), DIGIT(c + 2), DIGIT(c + 3)
#define DIGITS_16(c) DIGITS_4(c), DIGITS_4(c + 4), DIGITS_4(c + 8), DIGITS_4(c + 12)
#define DIGITS_64(c) DIGITS_16(c), DIGITS_16(c + 16), DIGITS_16(c + 32), DIGITS_16(c + 48)
static const int16_t base64_digits[256] = {DIGITS_64(0), DIGITS_64(64), DIGITS_64(128),
                                           DIGITS_64(192)};

/* Turns eight digits into six bytes, and writes two more. False if one is not a digit. */
static inline bool read_base64_group(const uint8_t *text, uint8_t *out) {
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) bits |= (uint64_t)base64_digits[text[i]] << (42 - 6 * i);
    uint64_t bytes = __builtin_bswap64(bits << 16);
    memcpy(out, &bytes, sizeof bytes);
    return !(bits >> 63);
}

enum { BASE64_PIECE = 1 << 16 };

static tw_status read_base64_piece(tw_tile_decoder *decoder, const uint8_t *at, const uint8_t *end,
                                   tw_error *err) {
    uint8_t bytes[BASE64_PIECE], *out = bytes;
    for (; at < end; at++) {
        if (!decoder->pending)
            for (; end - at > 8 && read_base64_group(at, out); at += 8) out += 6;
        int value = base64_digits[*at];
        if (value < 0) {
            decoder->line += *at == '\n';
            if (is_space((char)*at) || *at == '=') continue;
            return fail_here(decoder, err, "has '%c' in its base64 data", *at);
        }
        decoder->number = decoder->number << 6 | (uint64_t)value;
        decoder->pending += 6;
        if (decoder->pending < 8) continue;
        decoder->pending -= 8;
        *out++ = (uint8_t)(decoder->number >> decoder->pending);
    }
    return add_bytes(decoder, (tw_bytes){bytes, (size_t)(out - bytes)}, err);
}

static tw_status read_base64(tw_tile_decoder *decoder, const char *text, size_t size,
                             tw_error *err) {
    const uint8_t *digits = (const uint8_t *)text;
    for (size_t at = 0; at < size; at += BASE64_PIECE)
        TW_TRY(
            read_base64_piece(decoder, digits + at, digits + TW_MIN(at + BASE64_PIECE, size), err));
    return TW_OK;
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
    if (decoder->decompressor && !tw_decompressor_has_ended(decoder->decompressor))
        return fail_here(decoder, err, "%s", "has compressed data that is cut short");
    if (decoder->filled_bytes % sizeof(uint32_t))
        return fail_here(decoder, err, "%s", "has data that ends in the middle of a cell");
    if (decoder->filled_bytes || decoder->flushed_cells != tw_rect_area(decoder->source.cells))
        return fail_on_count(decoder, "", err);
    return TW_OK;
}
