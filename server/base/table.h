/* A hash table from 64-bit keys to pointers, which it does not own. A zeroed one is empty.
 * Its order depends only on the calls made, so iteration is the same on every machine. */
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct tw_table_row {
        uint64_t key;
        void *value; /* NULL marks a free row. */
    } * rows;
    size_t count, capacity;
} tw_table;

/* NULL if the key is absent. */
void *tw_table_get(const tw_table *table, uint64_t key);

/* Adds or replaces. `value` must not be NULL. */
void tw_table_put(tw_table *table, uint64_t key, void *value);

void tw_table_remove(tw_table *table, uint64_t key);

/* Yields each value in turn, then NULL. Start with *cursor at 0; add and remove nothing meanwhile.
 * The key of the value just yielded is table->rows[*cursor - 1].key. */
void *tw_table_next(const tw_table *table, size_t *cursor);

void tw_table_clear(tw_table *table);

/* For tables of numbers: these store `number` and read it back, 0 meaning absent. */
static inline void tw_table_put_number(tw_table *table, uint64_t key, uint32_t number) {
    tw_table_put(table, key, (void *)(uintptr_t)number); // NOLINT(performance-no-int-to-ptr)
}

static inline uint32_t tw_table_get_number(const tw_table *table, uint64_t key) {
    return (uint32_t)(uintptr_t)tw_table_get(table, key);
}

/* The key of a pair of coordinates. */
static inline uint64_t tw_table_key(int32_t x, int32_t y) {
    return (uint64_t)(uint32_t)y << 32 | (uint32_t)x;
}
