/* Failures. A call that can fail returns a tw_status, takes a tw_error last, and leaves its other
 * outputs alone unless it returns TW_OK. */
#pragma once

typedef enum {
    TW_OK,
    TW_ERR_SYSTEM,      /* The operating system refused. */
    TW_ERR_FORMAT,      /* A file or message breaks the rules of its format. */
    TW_ERR_UNSUPPORTED, /* Valid, but not something that Tileward does. */
    TW_ERR_LIMIT,       /* Past a stated limit. */
    TW_ERR_ARGUMENT,    /* The caller asked wrongly. */
    TW_ERR_NOT_FOUND,   /* Nothing has that name or id, or has it any longer. */
    TW_ERR_BLOCKED,     /* A wall, or something else that may pass, is in the way. */
    TW_NOT_YET,         /* No failure: nothing has changed, and the call is to be made again. */
} tw_status;

/* One line for a person: the place, then the cause. */
typedef struct {
    char message[1024];
} tw_error;

/* Where in a file something stands. Line 0 means the file as a whole. */
typedef struct {
    const char *file;
    long line;
} tw_place;

/* Control characters in the result become '?', so quoted input cannot add a line. The arguments
 * may include err->message itself, to put context around a failure. */
__attribute__((format(printf, 3, 4))) void tw_error_set(tw_error *err, tw_place place,
                                                        const char *format, ...);

/* Each sets the message and yields `status`, as in `return tw_fail(...)`. */
#define tw_fail(err, status, ...) tw_fail_at(err, status, (tw_place){0}, __VA_ARGS__)
#define tw_fail_at(err, status, place, ...)                                                        \
    (tw_error_set(err, place, __VA_ARGS__), (tw_status)(status))

/* Returns from the calling function if `call` fails. */
#define TW_TRY(call)                                                                               \
    do {                                                                                           \
        tw_status tried_ = (call);                                                                 \
        if (tried_ != TW_OK) return tried_;                                                        \
    } while (0)
