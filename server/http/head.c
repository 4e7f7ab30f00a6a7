/* The only file that knows http-parser, which is no longer maintained and may have to go. */
#include "http/head.h"

#include "base/text.h"

#include <ctype.h>
#include <http_parser.h>
#include <strings.h>

enum { MAX_FIELDS = 100, NO_BODY_AND_STOP = 2 };

typedef struct {
    tw_http_head *head;
    bool complete;
} reading;

static int on_url(http_parser *parser, const char *at, size_t length) {
    tw_http_head *head = ((reading *)parser->data)->head;
    struct http_parser_url url;
    http_parser_url_init(&url);
    if (http_parser_parse_url(at, length, parser->method == HTTP_CONNECT, &url)) return -1;
    if (url.field_set & 1 << UF_PATH)
        head->path = tw_arena_text(&head->arena, at + url.field_data[UF_PATH].off,
                                   url.field_data[UF_PATH].len);
    return 0;
}

/* The parser is given a whole head at once, so no name or value comes in pieces. */
static int on_name(http_parser *parser, const char *at, size_t length) {
    tw_http_head *head = ((reading *)parser->data)->head;
    if (head->fields.count == MAX_FIELDS) return -1;
    tw_vec_push(&head->fields, (tw_http_field){tw_arena_text(&head->arena, at, length)});
    return 0;
}

static int on_value(http_parser *parser, const char *at, size_t length) {
    tw_http_head *head = ((reading *)parser->data)->head;
    tw_http_field *field = &head->fields.items[head->fields.count - 1];
    if (field->value) return -1; /* Folded over two lines, which HTTP no longer allows. */
    while (length && isblank((unsigned char)at[length - 1])) length--;
    field->value = tw_arena_text(&head->arena, at, length);
    return 0;
}

static int on_complete(http_parser *parser) {
    reading *state = parser->data;
    tw_http_head *head = state->head;
    TW_EACH (field, &head->fields)
        if (!field->value) return -1;
    head->method = http_method_str(parser->method);
    head->status = parser->status_code;
    head->upgrades = parser->upgrade;
    head->has_body = tw_http_header(head, "Transfer-Encoding") ||
                     (parser->flags & F_CONTENTLENGTH && parser->content_length);
    head->keeps_alive = parser->http_minor > 0 && http_should_keep_alive(parser);
    state->complete = parser->http_major == 1;
    return NO_BODY_AND_STOP;
}

/* The length up to the first empty line, or 0. */
static size_t find_end(tw_http_scan *scan, tw_bytes input) {
    for (size_t end = TW_MIN(input.size, TW_HTTP_HEAD_MAX_BYTES); scan->seen < end;) {
        const uint8_t *at = input.data + scan->seen++;
        if (*at == '\n' && scan->seen > 3 && (at[-1] == '\n' || (at[-1] == '\r' && at[-2] == '\n')))
            return scan->seen;
    }
    return 0;
}

tw_status tw_http_head_read(tw_http_scan *scan, tw_bytes input, tw_http_head *head, size_t *size,
                            tw_error *err) {
    static const http_parser_settings settings = {.on_url = on_url,
                                                  .on_header_field = on_name,
                                                  .on_header_value = on_value,
                                                  .on_headers_complete = on_complete};
    /* Neither TLS nor the game's own protocol would ever send an empty line. */
    if (input.size && !isupper(input.data[0]))
        return tw_fail(err, TW_ERR_FORMAT, "this is not HTTP");
    size_t length = find_end(scan, input);
    if (!length && input.size >= TW_HTTP_HEAD_MAX_BYTES)
        return tw_fail(err, TW_ERR_LIMIT, "the headers are longer than the limit of %d bytes",
                       TW_HTTP_HEAD_MAX_BYTES);
    *size = length;
    if (!length) return TW_OK;
    *scan = (tw_http_scan){0};
    reading state = {head};
    http_parser parser = {.data = &state};
    http_parser_init(&parser, HTTP_BOTH);
    head->path = "/";
    http_parser_execute(&parser, &settings, (const char *)input.data, length);
    if (state.complete) return TW_OK;
    if (head->fields.count == MAX_FIELDS)
        return tw_fail(err, TW_ERR_LIMIT, "there are more than %d headers", MAX_FIELDS);
    return tw_fail(err, TW_ERR_FORMAT, "this is not valid HTTP/1: %s",
                   parser.http_errno ? http_errno_description(parser.http_errno) : "wrong version");
}

void tw_http_head_clear(tw_http_head *head) {
    tw_vec_clear(&head->fields);
    tw_arena_clear(&head->arena);
    *head = (tw_http_head){0};
}

const char *tw_http_header(const tw_http_head *head, const char *name) {
    const char *value = NULL;
    TW_EACH (field, &head->fields)
        if (strcasecmp(field->name, name) == 0) value = field->value;
    return value;
}

bool tw_http_header_lists(const tw_http_head *head, const char *name, const char *token) {
    TW_EACH (field, &head->fields) {
        if (strcasecmp(field->name, name) != 0) continue;
        for (const char *at = field->value; *at; at += strspn(at, ", \t")) {
            size_t length = strcspn(at, ", \t");
            if (length == strlen(token) && strncasecmp(at, token, length) == 0) return true;
            at += length;
        }
    }
    return false;
}

char *tw_http_decode(tw_arena *arena, const char *text, size_t length) {
    char *plain = tw_arena_text(arena, text, length), *to = plain;
    for (const char *from = plain; *from; to++) {
        if (*from != '%') {
            *to = *from++;
            continue;
        }
        if (!isxdigit((unsigned char)from[1]) || !isxdigit((unsigned char)from[2])) return NULL;
        *to = (char)strtol((char[]){from[1], from[2], '\0'}, NULL, 16);
        if (!*to) return NULL;
        from += 3;
    }
    *to = '\0';
    return tw_text_is_plain(plain) ? plain : NULL;
}

const char *tw_http_status_name(int status) {
    return http_status_str((enum http_status)status);
}
