/* Changes that keep an input well formed, so that it gets past its parser to the checks behind. */
#pragma once
#include "base/buffer.h"
#include "base/random.h"

/* Puts `added`, which may be in the input, in place of `dropped` bytes at `at`. */
void fuzz_splice(tw_buffer *input, size_t at, size_t dropped, tw_bytes added);

/* Has `change` change one of the parts that `separator` divides the input into, less its first
 * `kept` bytes. */
void fuzz_change_part(tw_buffer *input, const char *separator, size_t kept,
                      void (*change)(tw_buffer *part, tw_random *random), tw_random *random);

/* A number as JSON spells it: a small one, or one at the edge of some type or limit. */
const char *fuzz_some_number(tw_random *random);

/* Replaces one decimal number in text, if it has any. */
void fuzz_change_number(tw_buffer *text, tw_random *random);

/* Changes, drops, repeats or adds one field of a protobuf message or archive, at any depth. */
void fuzz_change_field(tw_buffer *message, tw_random *random);
