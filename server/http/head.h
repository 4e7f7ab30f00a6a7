/* The first line and the headers of an HTTP request or response. */
#pragma once
#include "base/arena.h"
#include "base/buffer.h"
#include "base/error.h"

#include <stdbool.h>

enum { TW_HTTP_HEAD_MAX_BYTES = 16 * 1024 };

typedef struct {
    char *name, *value;
} tw_http_field;

/* A zeroed head is empty. It owns its text. */
typedef struct {
    const char *method; /* Of a request. */
    const char *path;   /* Of a request: without its query, and still percent-encoded. */
    int status;         /* Of a response. */
    bool upgrades;      /* It has Upgrade, and Connection names that. */
    bool has_body, keeps_alive;
    TW_VEC(tw_http_field) fields;
    tw_arena arena;
} tw_http_head;

/* Finds where a head ends as its bytes arrive, looking at each once. A zeroed one is ready. */
typedef struct {
    size_t seen;
} tw_http_scan;

/* Reads the request or response that `input` starts with into an empty head, which must be cleared
 * whatever happens. *size is its length, or 0 if it has yet to end: then call again with more.
 * Fails with TW_ERR_LIMIT if it is too long, and with TW_ERR_FORMAT if it is not HTTP/1. */
tw_status tw_http_head_read(tw_http_scan *scan, tw_bytes input, tw_http_head *head, size_t *size,
                            tw_error *err);
void tw_http_head_clear(tw_http_head *head);

/* The value of the last header of that name, in any case. NULL if there is none. */
const char *tw_http_header(const tw_http_head *head, const char *name);

/* Whether a header of that name lists the token, in any case. */
bool tw_http_header_lists(const tw_http_head *head, const char *name, const char *token);

/* Undoes percent-encoding. NULL if that is malformed, or gives anything but plain text. */
char *tw_http_decode(tw_arena *arena, const char *text, size_t length);

/* Such as "Not Found". */
const char *tw_http_status_name(int status);
