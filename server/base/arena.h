/* Memory that is all released at once. A zeroed arena is empty. */
#pragma once
#include <stddef.h>

typedef struct {
    struct tw_arena_slab *slab;
    size_t used_bytes; /* Handed out since the last reset. */
} tw_arena;

/* Zeroed room for `count` items, aligned for any type. */
__attribute__((returns_nonnull)) void *tw_arena_alloc(tw_arena *arena, size_t count,
                                                      size_t item_size);

/* A terminated copy of `length` bytes. */
char *tw_arena_text(tw_arena *arena, const char *text, size_t length);
char *tw_arena_strdup(tw_arena *arena, const char *text);

/* Takes back everything, but keeps one slab for the next use. */
void tw_arena_reset(tw_arena *arena);

void tw_arena_clear(tw_arena *arena);
