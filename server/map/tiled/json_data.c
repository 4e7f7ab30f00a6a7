#include "map/tiled/json_data.h"

#include "base/alloc.h"

#include <string.h>
#include <unistd.h>

enum { LONGEST_ESCAPE = 6 };

/* What the escape at `text` means to base64, or a backslash, which base64 then refuses. */
static char read_escape(const char *text, size_t size, size_t *length) {
    *length = TW_MIN(size, 2);
    if (size < 2) return '\\';
    if (text[1] == '/') return '/';
    if (text[1] == 'n' || text[1] == 'r' || text[1] == 't') return ' ';
    if (size < LONGEST_ESCAPE || memcmp(text, "\\u00", 4) != 0) return '\\';
    *length = LONGEST_ESCAPE;
    char letter = (char)strtol((char[]){text[4], text[5], '\0'}, NULL, 16);
    return (char)(letter == '\n' ? ' ' : letter);
}

/* Tiled escapes '/', and other writers '+', '=' and line breaks. Works in place and returns the new
 * length. Unless this piece is the last, lowers *size to leave out an escape that may be split. */
static size_t unescape(char *text, size_t *size, bool last) {
    size_t from = 0, to = 0;
    while (from < *size) {
        const char *escape = memchr(text + from, '\\', *size - from);
        size_t length = (escape ? (size_t)(escape - text) : *size) - from;
        memmove(text + to, text + from, length);
        to += length;
        from += length;
        if (!escape || (!last && *size - from < LONGEST_ESCAPE)) break;
        text[to++] = read_escape(escape, *size - from, &length);
        from += length;
    }
    *size = from;
    return to;
}

static tw_status feed(const tw_json_value *data, tw_place place, tw_tile_decoder *decoder,
                      tw_error *err) {
    char piece[1 << 16];
    for (int64_t at = data->span->start, end = data->span->end; at < end;) {
        size_t size = TW_MIN(sizeof piece, (size_t)(end - at)), length = size;
        if (pread(fileno(data->span->file), piece, size, at) != (ssize_t)size)
            return tw_fail_at(err, TW_ERR_SYSTEM, place, "cannot read any further");
        if (data->kind == TW_JSON_DATA_STRING)
            length = unescape(piece, &size, at + (int64_t)size == end);
        TW_TRY(tw_tile_decoder_text(decoder, piece, length, err));
        at += (int64_t)size;
    }
    return tw_tile_decoder_finish(decoder, err);
}

tw_status tw_json_data_read(const tw_json_value *data, const tw_tile_source *block, tw_error *err) {
    tw_tile_source source = *block;
    source.text_line = source.place.line = data->line;
    if (data->kind == TW_JSON_DATA_ARRAY) source.encoding = "csv";
    tw_tile_decoder *decoder;
    TW_TRY(tw_tile_decoder_create(&source, &decoder, err));
    tw_status status = feed(data, source.place, decoder, err);
    tw_tile_decoder_destroy(decoder);
    return status;
}
