#include "world/contact/box_index.h"

/* The finest squares are four tiles across. A box is no more than two squares long. */
enum { FIRST_SHIFT = 10, LEVEL_SHIFT = 2 };

typedef struct {
    tw_rect box;
    void *item;
} entry;

typedef struct {
    tw_point at;
    TW_VEC(entry) entries;
} square;

static int shift_of(int level) {
    return FIRST_SHIFT + level * LEVEL_SHIFT;
}

static int level_of(const tw_box_index *index, tw_rect box) {
    int64_t side = TW_MAX((int64_t)box.right - box.left, (int64_t)box.bottom - box.top);
    int level = index->finest;
    while (side > (int64_t)2 << shift_of(level)) level++;
    return level;
}

static tw_rect squares_of(tw_rect box, int level) {
    int shift = shift_of(level);
    return (tw_rect){box.left >> shift, box.top >> shift, ((box.right - 1) >> shift) + 1,
                     ((box.bottom - 1) >> shift) + 1};
}

static void add(tw_box_index *index, void *item, tw_rect box) {
    int level = level_of(index, box);
    tw_rect squares = squares_of(box, level);
    for (uint32_t i = 0; i < tw_rect_area(squares); i++) {
        tw_point at = tw_rect_cell(squares, i);
        square *s = tw_table_get(&index->levels[level], tw_table_key(at.x, at.y));
        if (!s) {
            s = tw_alloc(1, sizeof *s);
            s->at = at;
            tw_table_put(&index->levels[level], tw_table_key(at.x, at.y), s);
        }
        tw_vec_push(&s->entries, (entry){box, item});
    }
    index->used |= 1U << level;
    index->count++;
}

static void free_square(square *s) {
    tw_vec_clear(&s->entries);
    free(s);
}

/* Drops the first of the item's entries in each square, which is the older if it has two. */
static void drop(tw_box_index *index, const void *item, tw_rect box) {
    int level = level_of(index, box);
    tw_rect squares = squares_of(box, level);
    for (uint32_t i = 0; i < tw_rect_area(squares); i++) {
        tw_point at = tw_rect_cell(squares, i);
        square *s = tw_table_get(&index->levels[level], tw_table_key(at.x, at.y));
        entry *found = s->entries.items;
        while (found->item != item) found++;
        *found = tw_vec_pop(&s->entries);
        if (s->entries.count) continue;
        tw_table_remove(&index->levels[level], tw_table_key(at.x, at.y));
        free_square(s);
    }
    if (!index->levels[level].count) index->used &= ~(1U << level);
    index->count--;
}

void tw_box_index_move(tw_box_index *index, void *item, tw_rect from, tw_rect to) {
    /* In this order, a short move frees no square only to make it again. */
    if (!tw_rect_is_empty(to)) add(index, item, to);
    if (!tw_rect_is_empty(from)) drop(index, item, from);
}

/* Of the squares that a hit shares with `box`, only the first yields it. */
static void search_square(const square *s, int shift, tw_rect box, tw_box_hits *hits) {
    TW_EACH (each, &s->entries) {
        tw_rect shared = tw_rect_intersect(each->box, box);
        if (!tw_rect_is_empty(shared) && shared.left >> shift == s->at.x &&
            shared.top >> shift == s->at.y)
            tw_vec_push(hits, each->item);
    }
}

static void search_level(const tw_table *table, int level, tw_rect box, tw_box_hits *hits) {
    tw_rect squares = squares_of(box, level);
    const square *s;
    if (tw_rect_area(squares) > table->capacity) {
        for (size_t cursor = 0; (s = tw_table_next(table, &cursor));)
            search_square(s, shift_of(level), box, hits);
        return;
    }
    for (int32_t y = squares.top; y < squares.bottom; y++)
        for (int32_t x = squares.left; x < squares.right; x++)
            if ((s = tw_table_get(table, tw_table_key(x, y))))
                search_square(s, shift_of(level), box, hits);
}

void tw_box_index_search(const tw_box_index *index, tw_rect box, tw_box_hits *hits) {
    hits->count = 0;
    for (uint32_t left = index->used; left; left &= left - 1) {
        int level = __builtin_ctz(left);
        search_level(&index->levels[level], level, box, hits);
    }
}

void tw_box_index_clear(tw_box_index *index) {
    for (tw_table *table = index->levels; table < index->levels + TW_BOX_INDEX_LEVELS; table++) {
        square *s;
        for (size_t cursor = 0; (s = tw_table_next(table, &cursor));) free_square(s);
        tw_table_clear(table);
    }
    *index = (tw_box_index){0};
}
