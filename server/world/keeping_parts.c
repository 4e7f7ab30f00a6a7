#include "world/keeping_parts.h"

#include <math.h>

void tw_keep_rect(tw_archive *archive, uint32_t tag, tw_rect *rect, int32_t most) {
    TW_ARCHIVE_PART (part, archive, tag, true) {
        TW_ARCHIVE_WITHIN(part, 1, rect->left, -most, most);
        TW_ARCHIVE_WITHIN(part, 2, rect->top, -most, most);
        TW_ARCHIVE_WITHIN(part, 3, rect->right, rect->left, most);
        TW_ARCHIVE_WITHIN(part, 4, rect->bottom, rect->top, most);
    }
}

static void keep_real(tw_archive *archive, uint32_t tag, double *value) {
    union {
        double real;
        uint64_t bits;
    } both = {*value};
    TW_ARCHIVE(archive, tag, both.bits);
    *value =
        tw_archive_require(archive, isfinite(both.real), "a number is not finite") ? both.real : 0;
}

void tw_keep_pixels(tw_archive *archive, uint32_t tag, tw_pixels *pixels) {
    TW_ARCHIVE_PART (part, archive, tag, true) {
        keep_real(part, 1, &pixels->x);
        keep_real(part, 2, &pixels->y);
    }
}

void tw_keep_numbers(tw_archive *archive, uint32_t tag, tw_table *table) {
    TW_VEC(uint64_t) keys = {0};
    if (tw_archive_reads(archive)) tw_table_clear(table);
    for (size_t cursor = 0; tw_table_next(table, &cursor);)
        tw_vec_push(&keys, table->rows[cursor - 1].key);
    tw_vec_sort(&keys, tw_compare_u64);
    TW_ARCHIVE_EACH (part, archive, tag, key, &keys) {
        TW_ARCHIVE(part, 1, *key);
        uint32_t number = tw_table_get_number(table, *key);
        TW_ARCHIVE_WITHIN(part, 2, number, 1, UINT32_MAX);
        if (tw_archive_reads(part)) tw_table_put_number(table, *key, number);
    }
    tw_vec_clear(&keys);
}
