#include "map/json_tree.h"

#include "base/buffer.h"
#include "map/map.h"

#include <jansson.h>

/* An element of TMX takes an array and an object in JSON. */
enum { MAX_DEPTH = 2 * TW_MAP_MAX_DEPTH, MAX_TOKEN_BYTES = 1 << 23 };

/* Any number of this many digits is exact as a double. */
enum { MAX_PLAIN_DIGITS = 15 };

typedef struct tw_json_items {
    FILE *file;
    tw_place place;
    const tw_json_format *format;
    tw_arena *arena;
    tw_arena scratch; /* Has the latest item of data. */
    tw_buffer token;
    int depth;
    bool in_items; /* Past the first item of data. */
    int64_t piece_offset, end;
    size_t at, size;
    uint8_t piece[1 << 14];
} parser;

static int read_piece(parser *p) {
    p->piece_offset += (int64_t)p->size;
    p->size =
        fread(p->piece, 1, TW_MIN(sizeof p->piece, (size_t)(p->end - p->piece_offset)), p->file);
    p->at = 0;
    return p->size ? p->piece[0] : EOF;
}

static inline int peek(parser *p) {
    return p->at < p->size ? p->piece[p->at] : read_piece(p);
}

static inline int peek_past_space(parser *p) {
    for (;; p->at++) {
        int letter = peek(p);
        if (letter == '\n')
            p->place.line++;
        else if (letter != ' ' && letter != '\r' && letter != '\t')
            return letter;
    }
}

static inline bool accept(parser *p, char letter) {
    bool found = peek_past_space(p) == letter;
    p->at += found;
    return found;
}

static tw_status fail_expecting(parser *p, const char *wanted, tw_error *err) {
    int found = peek(p);
    if (ferror(p->file)) return tw_fail_at(err, TW_ERR_SYSTEM, p->place, "cannot read any further");
    if (found == EOF)
        return tw_fail_at(err, TW_ERR_FORMAT, p->place, "not valid JSON: the file is cut short");
    if (found == 0)
        return tw_fail_at(err, TW_ERR_FORMAT, p->place,
                          "not valid JSON in UTF-8: it has a zero byte, as UTF-16 does");
    return tw_fail_at(err, TW_ERR_FORMAT, p->place, "not valid JSON: expected %s, found '%c'",
                      wanted, found);
}

/* Moves the byte that was just seen to the token. */
static inline tw_status take(parser *p, tw_error *err) {
    tw_vec_push(&p->token, p->piece[p->at]);
    p->at++;
    if (p->token.count <= MAX_TOKEN_BYTES) return TW_OK;
    return tw_fail_at(err, TW_ERR_LIMIT, p->place, "a value is longer than the limit of %d bytes",
                      MAX_TOKEN_BYTES);
}

/* Leaves escapes, UTF-8 and the grammar of numbers to jansson. */
static tw_status decode_token(parser *p, const char **text, double *number, tw_error *err) {
    const char *token = (const char *)p->token.items;
    json_error_t problem;
    json_t *value =
        json_loadb(token, p->token.count, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &problem);
    if (!value)
        return tw_fail_at(err, TW_ERR_FORMAT, p->place, "not valid JSON in UTF-8: %s",
                          problem.text);
    *text = json_is_string(value) ? tw_arena_strdup(p->arena, json_string_value(value))
                                  : tw_arena_text(p->arena, token, p->token.count);
    if (number) *number = json_number_value(value);
    json_decref(value);
    return TW_OK;
}

static tw_status read_string(parser *p, const char **text, tw_error *err) {
    p->token.count = 0;
    TW_TRY(take(p, err));
    bool plain = true;
    for (bool escaped = false, closed = false; !closed;) {
        int letter = peek(p);
        if (letter < ' ') return fail_expecting(p, "a closing quote", err);
        closed = letter == '"' && !escaped;
        escaped = letter == '\\' && !escaped;
        plain &= !escaped && letter < 0x80;
        TW_TRY(take(p, err));
    }
    if (!plain) return decode_token(p, text, NULL, err);
    *text = tw_arena_text(p->arena, (const char *)p->token.items + 1, p->token.count - 2);
    return TW_OK;
}

static bool ends_word(int letter) {
    return letter <= ' ' || letter == ',' || letter == ':' || letter == ']' || letter == '}';
}

/* A number, true, false or null. */
static tw_status read_word(parser *p, tw_json_value *value, tw_error *err) {
    p->token.count = 0;
    bool digits = true;
    for (int letter; !ends_word(letter = peek(p));) {
        digits &= letter >= '0' && letter <= '9' && p->token.count < MAX_PLAIN_DIGITS;
        if (digits) value->number = 10 * value->number + (letter - '0');
        TW_TRY(take(p, err));
    }
    if (!p->token.count) return fail_expecting(p, "a value", err);
    uint8_t first = p->token.items[0];
    value->kind = first == 'n'                   ? TW_JSON_NULL
                  : first == 't' || first == 'f' ? TW_JSON_BOOL
                                                 : TW_JSON_NUMBER;
    if (digits)
        value->text = tw_arena_text(p->arena, (const char *)p->token.items, p->token.count);
    else
        TW_TRY(decode_token(p, &value->text, &value->number, err));
    if (value->kind == TW_JSON_NULL) value->text = NULL;
    return TW_OK;
}

static tw_status read_value(parser *p, tw_json_value *value, bool on_way, tw_error *err);

tw_status tw_json_items_next(tw_json_items *items, const tw_json_value **item, tw_error *err) {
    parser *p = items;
    *item = NULL;
    if (accept(p, ']')) return TW_OK;
    if (p->in_items && !accept(p, ',')) return fail_expecting(p, "',' or ']'", err);
    p->in_items = true;
    tw_arena_reset(&p->scratch);
    tw_json_value *value = tw_arena_alloc(&p->scratch, 1, sizeof *value);
    value->key = "";
    TW_TRY(read_value(p, value, false, err));
    *item = value;
    return TW_OK;
}

/* Objects are parsed and thrown away, so that a missing bracket is reported where it is. */
static tw_status pass_objects(parser *p, tw_error *err) {
    tw_arena *arena = p->arena;
    p->arena = &p->scratch;
    p->in_items = false;
    const tw_json_value *item;
    tw_status status;
    do status = tw_json_items_next(p, &item, err);
    while (item);
    p->arena = arena;
    return status;
}

/* Valid numbers and base64 cannot hold their closing mark. The rest is checked as they are read. */
static tw_status pass_mark(parser *p, char mark, tw_error *err) {
    for (const uint8_t *close = NULL; !close;) {
        if (peek(p) == EOF) return fail_expecting(p, "more data", err);
        const uint8_t *at = p->piece + p->at;
        close = memchr(at, mark, p->size - p->at);
        const uint8_t *end = close ? close + 1 : p->piece + p->size;
        for (; (at = memchr(at, '\n', (size_t)(end - at))); at++) p->place.line++;
        p->at = (size_t)(end - p->piece);
    }
    return TW_OK;
}

static tw_status locate_data(parser *p, tw_json_value *value, tw_error *err) {
    bool is_array = p->piece[p->at++] == '[';
    tw_json_span *span = tw_arena_alloc(p->arena, 1, sizeof *span);
    *span = (tw_json_span){p->file, p->place.file, p->piece_offset + (int64_t)p->at, 0};
    if (is_array && peek_past_space(p) == '{')
        TW_TRY(pass_objects(p, err));
    else
        TW_TRY(pass_mark(p, is_array ? ']' : '"', err));
    span->end = p->piece_offset + (int64_t)p->at - 1;
    value->kind = is_array ? TW_JSON_DATA_ARRAY : TW_JSON_DATA_STRING;
    value->span = span;
    return TW_OK;
}

static bool is_among(const char *key, const char *const *keys) {
    while (*keys && strcmp(*keys, key) != 0) keys++;
    return *keys;
}

static tw_status read_key(parser *p, const char **key, tw_error *err) {
    if (peek_past_space(p) != '"') return fail_expecting(p, "a key in double quotes", err);
    TW_TRY(read_string(p, key, err));
    return accept(p, ':') ? TW_OK : fail_expecting(p, "':'", err);
}

/* `on_way` says that the format's ways lead here from the root, so that a property which only
 * shares a name with data is kept. */
static tw_status read_members(parser *p, tw_json_value *holder, bool on_way, tw_error *err) {
    if (++p->depth > MAX_DEPTH)
        return tw_fail_at(err, TW_ERR_LIMIT, p->place, "values nest deeper than the limit of %d",
                          MAX_DEPTH);
    bool is_object = p->piece[p->at++] == '{';
    holder->kind = is_object ? TW_JSON_OBJECT : TW_JSON_ARRAY;
    for (tw_json_value **link = &holder->first; !accept(p, is_object ? '}' : ']');
         link = &(*link)->next) {
        if (holder->first && !accept(p, ','))
            return fail_expecting(p, is_object ? "',' or '}'" : "',' or ']'", err);
        TW_TRY(tw_map_check_tree_size(p->arena->used_bytes, p->place, err));
        tw_json_value *member = *link = tw_arena_alloc(p->arena, 1, sizeof *member);
        member->key = "";
        if (is_object) TW_TRY(read_key(p, &member->key, err));
        int first = peek_past_space(p);
        member->line = (uint32_t)p->place.line;
        if (on_way && p->depth > 1 && (first == '[' || first == '"') &&
            is_among(member->key, p->format->data))
            TW_TRY(locate_data(p, member, err));
        else
            TW_TRY(read_value(
                p, member, on_way && (!is_object || is_among(member->key, p->format->ways)), err));
    }
    p->depth--;
    return TW_OK;
}

static tw_status read_value(parser *p, tw_json_value *value, bool on_way, tw_error *err) {
    int first = peek_past_space(p);
    value->line = (uint32_t)p->place.line;
    if (first == '[' || first == '{') return read_members(p, value, on_way, err);
    if (first != '"') return read_word(p, value, err);
    value->kind = TW_JSON_STRING;
    return read_string(p, &value->text, err);
}

static void release(parser *p) {
    tw_vec_clear(&p->token);
    tw_arena_clear(&p->scratch);
}

tw_status tw_json_tree_read(FILE *file, const char *path, const tw_json_format *format,
                            tw_arena *arena, const tw_json_value **root, tw_error *err) {
    parser p = {
        .file = file, .place = {path, 1}, .format = format, .arena = arena, .end = INT64_MAX};
    if (peek(&p) != EOF && memcmp(p.piece, "\xef\xbb\xbf", 3) == 0) p.at = 3;
    tw_json_value *value = tw_arena_alloc(arena, 1, sizeof *value);
    value->key = "";
    tw_status status = read_value(&p, value, format != NULL, err);
    if (status == TW_OK && peek_past_space(&p) != EOF)
        status = fail_expecting(&p, "the end of the file", err);
    release(&p);
    if (status == TW_OK) *root = value;
    return status;
}

tw_json_items *tw_json_items_open(const tw_json_value *data) {
    const tw_json_span *span = data->span;
    parser *p = tw_alloc(1, sizeof *p);
    p->file = span->file;
    p->place = (tw_place){span->path, data->line};
    p->arena = &p->scratch;
    p->piece_offset = span->start;
    /* If the place cannot be found, the data reads as cut short. */
    p->end = fseeko(p->file, span->start, SEEK_SET) == 0 ? span->end + 1 : span->start;
    return p;
}

void tw_json_items_close(tw_json_items *items) {
    if (items) release(items);
    free(items);
}

const tw_json_value *tw_json_member(const tw_json_value *object, const char *key) {
    const tw_json_value *found = NULL;
    TW_EACH_VALUE (member, object) {
        if (strcmp(member->key, key) == 0) found = member;
    }
    return found && found->kind != TW_JSON_NULL ? found : NULL;
}
