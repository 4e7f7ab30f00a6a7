#include "base/table.h"

#include "base/alloc.h"
#include "base/random.h"

#include <assert.h>

static size_t home_of(const tw_table *table, uint64_t key) {
    return (size_t)tw_mix(key) & (table->capacity - 1);
}

/* The row that holds `key`, or the free one where it belongs. */
static size_t find(const tw_table *table, uint64_t key) {
    size_t at = home_of(table, key);
    while (table->rows[at].value && table->rows[at].key != key)
        at = (at + 1) & (table->capacity - 1);
    return at;
}

static void grow(tw_table *table) {
    tw_table old = *table;
    table->capacity = TW_MAX(old.capacity * 2, 8);
    table->rows = tw_alloc(table->capacity, sizeof *table->rows);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.rows[i].value) table->rows[find(table, old.rows[i].key)] = old.rows[i];
    free(old.rows);
}

void *tw_table_get(const tw_table *table, uint64_t key) {
    return table->count ? table->rows[find(table, key)].value : NULL;
}

void tw_table_put(tw_table *table, uint64_t key, void *value) {
    assert(value);
    if (table->count * 2 >= table->capacity) grow(table);
    struct tw_table_row *row = &table->rows[find(table, key)];
    table->count += !row->value;
    *row = (struct tw_table_row){key, value};
}

void tw_table_remove(tw_table *table, uint64_t key) {
    if (table->count == 0) return;
    size_t gap = find(table, key), mask = table->capacity - 1;
    if (!table->rows[gap].value) return;
    /* Pull back each later row that the gap would cut off from its home. */
    for (size_t at = (gap + 1) & mask; table->rows[at].value; at = (at + 1) & mask) {
        if (((at - home_of(table, table->rows[at].key)) & mask) < ((at - gap) & mask)) continue;
        table->rows[gap] = table->rows[at];
        gap = at;
    }
    table->rows[gap].value = NULL;
    table->count--;
}

void *tw_table_next(const tw_table *table, size_t *cursor) {
    while (*cursor < table->capacity) {
        void *value = table->rows[(*cursor)++].value;
        if (value) return value;
    }
    return NULL;
}

void tw_table_clear(tw_table *table) {
    free(table->rows);
    *table = (tw_table){0};
}
