/* What every fuzz target uses. libFuzzer or short_run.c calls a target with each input, from the
 * top of the checkout. It reports a fault by aborting. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"
#include "base/random.h"

#include <stdbool.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The target's own change to an input that is not empty, which respects its format. */
void fuzz_mutate(tw_buffer *input, tw_random *random);

/* A target sets this when an input has passed its checks and reached the game. Without it, seeds
 * that had gone out of date would pass for ever. */
extern bool fuzz_reached;

#define fuzz_require(condition, ...)                                                               \
    do {                                                                                           \
        if (condition) break;                                                                      \
        fprintf(stderr, __VA_ARGS__);                                                              \
        fputc('\n', stderr);                                                                       \
        abort();                                                                                   \
    } while (0)

/* `call` must name `err`, which this declares. */
#define fuzz_require_ok(call)                                                                      \
    do {                                                                                           \
        tw_error err = {0};                                                                        \
        fuzz_require((call) == TW_OK, "%s", err.message);                                          \
    } while (0)

/* If the target is linked with --wrap=NAME, other files' calls of NAME go to wrapped_NAME, and
 * real_NAME is the original. */
#define FUZZ_WRAP(name)                                                                            \
    __typeof__(name) wrapped_##name __asm__("__wrap_" #name), real_##name __asm__("__real_" #name)

/* Takes what comes before the next `separator` off `rest`, and the separator too. */
static inline tw_bytes fuzz_cut(tw_bytes *rest, const char *separator) {
    const uint8_t *end =
        rest->size ? memmem(rest->data, rest->size, separator, strlen(separator)) : NULL;
    tw_bytes part = {rest->data, end ? (size_t)(end - rest->data) : rest->size};
    *rest = end ? (tw_bytes){end + strlen(separator), rest->size - part.size - strlen(separator)}
                : (tw_bytes){0};
    return part;
}
