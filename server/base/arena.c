#include "base/arena.h"

#include "base/alloc.h"

#include <stdalign.h>
#include <string.h>

enum { FIRST_SLAB_BYTES = 1024, LARGEST_SLAB_BYTES = 1 << 20 };

struct tw_arena_slab {
    struct tw_arena_slab *older;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

void *tw_arena_alloc(tw_arena *arena, size_t count, size_t item_size) {
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size)) return tw_allocated(NULL);
    size_t padded = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    struct tw_arena_slab *slab = arena->slab;
    if (!slab || slab->size - slab->used < padded) {
        size_t usual = slab ? TW_MIN(slab->size * 2, LARGEST_SLAB_BYTES) : FIRST_SLAB_BYTES;
        size_t room = TW_MAX(usual, padded);
        slab = tw_realloc(NULL, sizeof *slab + room, 1);
        *slab = (struct tw_arena_slab){.older = arena->slab, .size = room};
        arena->slab = slab;
    }
    slab->used += padded;
    arena->used_bytes += padded;
    return memset(slab->bytes + slab->used - padded, 0, size);
}

char *tw_arena_text(tw_arena *arena, const char *text, size_t length) {
    char *copy = tw_arena_alloc(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *tw_arena_strdup(tw_arena *arena, const char *text) {
    return tw_arena_text(arena, text, strlen(text));
}

static void free_slabs(struct tw_arena_slab *slab) {
    while (slab) {
        struct tw_arena_slab *older = slab->older;
        free(slab);
        slab = older;
    }
}

void tw_arena_reset(tw_arena *arena) {
    arena->used_bytes = 0;
    if (!arena->slab) return;
    free_slabs(arena->slab->older);
    arena->slab->older = NULL;
    arena->slab->used = 0;
}

void tw_arena_clear(tw_arena *arena) {
    free_slabs(arena->slab);
    *arena = (tw_arena){0};
}
