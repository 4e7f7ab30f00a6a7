#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

void *tw_allocated(void *memory) {
    if (memory) return memory;
    fputs("tileward: out of memory\n", stderr);
    abort();
}

void *tw_alloc(size_t count, size_t item_size) {
    return tw_allocated(calloc(TW_MAX(count, 1), item_size));
}

void *tw_realloc(void *items, size_t count, size_t item_size) {
    return tw_allocated(reallocarray(items, TW_MAX(count, 1), item_size));
}

void *tw_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    *capacity = TW_MAX(needed, TW_MAX(*capacity * 2, 4));
    return tw_realloc(items, *capacity, item_size);
}

char *tw_strdup(const char *text) {
    return tw_allocated(strdup(text));
}
