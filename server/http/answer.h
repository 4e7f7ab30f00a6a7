/* What an HTTP request is answered with. */
#pragma once
#include "base/buffer.h"

#include <stdbool.h>

typedef struct {
    int status;
    const char *type;  /* Constant text. NULL for plain UTF-8. */
    tw_buffer headers; /* Whole lines, beyond those that every answer has. */
    tw_buffer body;
    /* If set, the body is this file, provided that it lies in the folder `root` once links have
     * been followed. Otherwise the answer becomes a 404. The answer owns both. */
    char *file, *root;
} tw_http_answer;

/* Neither may hold a line break. */
void tw_http_answer_header(tw_http_answer *answer, const char *name, const char *value);

/* Makes it one line of plain text, of up to 1 KB. */
__attribute__((format(printf, 3, 4))) void tw_http_answer_text(tw_http_answer *answer, int status,
                                                               const char *format, ...);

/* Appends all that comes before a body of that size. */
void tw_http_answer_add_head(const tw_http_answer *answer, uint64_t body_bytes, bool last,
                             tw_buffer *out);

void tw_http_answer_clear(tw_http_answer *answer);
