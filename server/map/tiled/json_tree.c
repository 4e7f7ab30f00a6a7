#include "map/tiled/json_tree.h"

#include "base/buffer.h"
#include "map/map.h"
#include "map/tiled/node.h"

#include <jansson.h>

/* An element of TMX takes an array and an object in JSON. */
enum { MAX_DEPTH = 2 * TW_MAP_MAX_DEPTH, MAX_TOKEN_BYTES = 1 << 23 };

typedef struct {
    FILE *file;
    tw_place place;
    tw_arena *arena;
    tw_buffer token;
    int depth;
    int64_t piece_offset;
    size_t at, size;
    uint8_t piece[1 << 16];
} parser;

static int peek(parser *p) {
    if (p->at == p->size) {
        p->piece_offset += (int64_t)p->size;
        p->size = fread(p->piece, 1, sizeof p->piece, p->file);
        p->at = 0;
    }
    return p->at < p->size ? p->piece[p->at] : EOF;
}

static int peek_past_space(parser *p) {
    for (;; p->at++) {
        int letter = peek(p);
        if (letter == '\n')
            p->place.line++;
        else if (letter != ' ' && letter != '\r' && letter != '\t')
            return letter;
    }
}

static bool accept(parser *p, char letter) {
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
static tw_status take(parser *p, tw_error *err) {
    tw_vec_push(&p->token, p->piece[p->at]);
    p->at++;
    if (p->token.count <= MAX_TOKEN_BYTES) return TW_OK;
    return tw_fail_at(err, TW_ERR_LIMIT, p->place, "a value is longer than the limit of %d bytes",
                      MAX_TOKEN_BYTES);
}

/* Leaves escapes, UTF-8 and the grammar of numbers to jansson. */
static tw_status decode_token(parser *p, const char **text, tw_error *err) {
    const char *token = (const char *)p->token.items;
    json_error_t problem;
    json_t *value =
        json_loadb(token, p->token.count, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, &problem);
    if (!value)
        return tw_fail_at(err, TW_ERR_FORMAT, p->place, "not valid JSON in UTF-8: %s",
                          problem.text);
    *text = json_is_string(value) ? tw_arena_strdup(p->arena, json_string_value(value))
                                  : tw_arena_text(p->arena, token, p->token.count);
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
    if (!plain) return decode_token(p, text, err);
    *text = tw_arena_text(p->arena, (const char *)p->token.items + 1, p->token.count - 2);
    return TW_OK;
}

/* A number, true, false or null. */
static tw_status read_word(parser *p, tw_json_value *value, tw_error *err) {
    p->token.count = 0;
    bool digits = true;
    for (int letter; (letter = peek(p)) > ' ' && !strchr(",:]}", letter);) {
        digits &= letter >= '0' && letter <= '9';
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
        TW_TRY(decode_token(p, &value->text, err));
    if (value->kind == TW_JSON_NULL) value->text = NULL;
    return TW_OK;
}

/* Valid tile data cannot hold its own closing mark. The rest is checked as it is decoded. */
static tw_status locate_data(parser *p, tw_json_value *value, tw_error *err) {
    bool is_array = p->piece[p->at++] == '[';
    struct tw_json_span *span = tw_arena_alloc(p->arena, 1, sizeof *span);
    span->start = p->piece_offset + (int64_t)p->at;
    for (const uint8_t *close = NULL; !close;) {
        if (peek(p) == EOF) return fail_expecting(p, "more data", err);
        const uint8_t *at = p->piece + p->at;
        close = memchr(at, is_array ? ']' : '"', p->size - p->at);
        const uint8_t *end = close ? close : p->piece + p->size;
        for (; (at = memchr(at, '\n', (size_t)(end - at))); at++) p->place.line++;
        p->at = (size_t)(end - p->piece);
    }
    span->end = p->piece_offset + (int64_t)p->at++;
    value->kind = is_array ? TW_JSON_DATA_ARRAY : TW_JSON_DATA_STRING;
    value->span = span;
    return TW_OK;
}

static tw_status read_value(parser *p, tw_json_value *value, bool in_layers, tw_error *err);

static tw_status read_key(parser *p, const char **key, tw_error *err) {
    if (peek_past_space(p) != '"') return fail_expecting(p, "a key in double quotes", err);
    TW_TRY(read_string(p, key, err));
    return accept(p, ':') ? TW_OK : fail_expecting(p, "':'", err);
}

/* `in_layers` says that only layers and chunks lead here from the root, so that a property which
 * happens to be called "data" is kept. */
static tw_status read_members(parser *p, tw_json_value *holder, bool in_layers, tw_error *err) {
    if (++p->depth > MAX_DEPTH)
        return tw_fail_at(err, TW_ERR_LIMIT, p->place, "values nest deeper than the limit of %d",
                          MAX_DEPTH);
    bool is_object = p->piece[p->at++] == '{';
    holder->kind = is_object ? TW_JSON_OBJECT : TW_JSON_ARRAY;
    for (tw_json_value **link = &holder->first; !accept(p, is_object ? '}' : ']');
         link = &(*link)->next) {
        if (holder->first && !accept(p, ','))
            return fail_expecting(p, is_object ? "',' or '}'" : "',' or ']'", err);
        TW_TRY(tw_document_check_size(p->arena->used_bytes, p->place, err));
        tw_json_value *member = *link = tw_arena_alloc(p->arena, 1, sizeof *member);
        member->key = "";
        if (is_object) TW_TRY(read_key(p, &member->key, err));
        bool leads_on = !is_object || strcmp(member->key, "layers") == 0 ||
                        strcmp(member->key, "chunks") == 0 || strcmp(member->key, "data") == 0;
        TW_TRY(read_value(p, member, in_layers && leads_on, err));
    }
    p->depth--;
    return TW_OK;
}

static tw_status read_value(parser *p, tw_json_value *value, bool in_layers, tw_error *err) {
    int first = peek_past_space(p);
    value->line = (uint32_t)p->place.line;
    if (in_layers && p->depth > 1 && strcmp(value->key, "data") == 0 &&
        (first == '[' || first == '"'))
        return locate_data(p, value, err);
    if (first == '[' || first == '{') return read_members(p, value, in_layers, err);
    if (first != '"') return read_word(p, value, err);
    value->kind = TW_JSON_STRING;
    return read_string(p, &value->text, err);
}

tw_status tw_json_tree_read(FILE *file, const char *path, tw_arena *arena,
                            const tw_json_value **root, tw_error *err) {
    parser p = {.file = file, .place = {path, 1}, .arena = arena};
    if (peek(&p) != EOF && memcmp(p.piece, "\xef\xbb\xbf", 3) == 0) p.at = 3;
    tw_json_value *value = tw_arena_alloc(arena, 1, sizeof *value);
    value->key = "";
    tw_status status = read_value(&p, value, true, err);
    if (status == TW_OK && peek_past_space(&p) != EOF)
        status = fail_expecting(&p, "the end of the file", err);
    tw_vec_clear(&p.token);
    if (status == TW_OK) *root = value;
    return status;
}

const tw_json_value *tw_json_member(const tw_json_value *object, const char *key) {
    const tw_json_value *found = NULL;
    TW_EACH_VALUE (member, object) {
        if (strcmp(member->key, key) == 0) found = member;
    }
    return found && found->kind != TW_JSON_NULL ? found : NULL;
}
