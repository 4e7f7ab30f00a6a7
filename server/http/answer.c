#include "http/answer.h"

#include "base/text.h"
#include "http/head.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static void add_text(tw_buffer *out, const char *text) {
    tw_buffer_append(out, text, strlen(text));
}

static void add_header(tw_buffer *out, const char *name, const char *value) {
    add_text(out, name);
    add_text(out, ": ");
    add_text(out, value);
    add_text(out, "\r\n");
}

void tw_http_answer_header(tw_http_answer *answer, const char *name, const char *value) {
    add_header(&answer->headers, name, value);
}

void tw_http_answer_text(tw_http_answer *answer, int status, const char *format, ...) {
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    tw_text_make_plain(text);
    answer->status = status;
    answer->type = NULL;
    answer->body.count = 0;
    add_text(&answer->body, text);
    add_text(&answer->body, "\n");
}

void tw_http_answer_add_head(const tw_http_answer *answer, uint64_t body_bytes, bool last,
                             tw_buffer *out) {
    char text[64];
    tw_text_format(text, sizeof text, "HTTP/1.1 %d %s\r\n", answer->status,
                   tw_http_status_name(answer->status));
    add_text(out, text);
    time_t now = time(NULL);
    if (strftime(text, sizeof text, "%a, %d %b %Y %H:%M:%S GMT", gmtime_r(&now, &(struct tm){0})))
        add_header(out, "Date", text);
    if (answer->status != 101 && answer->status != 304) {
        add_header(out, "Content-Type", answer->type ? answer->type : "text/plain; charset=utf-8");
        tw_text_format(text, sizeof text, "%" PRIu64, body_bytes);
        add_header(out, "Content-Length", text);
        add_header(out, "X-Content-Type-Options", "nosniff");
    }
    if (answer->status != 101) add_header(out, "Cache-Control", "no-cache");
    if (answer->status != 101 && last) add_header(out, "Connection", "close");
    tw_buffer_append(out, answer->headers.items, answer->headers.count);
    add_text(out, "\r\n");
}

void tw_http_answer_clear(tw_http_answer *answer) {
    tw_vec_clear(&answer->headers);
    tw_vec_clear(&answer->body);
    free(answer->file);
    free(answer->root);
    *answer = (tw_http_answer){0};
}
