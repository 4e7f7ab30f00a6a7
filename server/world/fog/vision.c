#include "world/fog/vision.h"

enum { WORD_BITS = 64, FURTHEST_STEP = 2, MOST_NEAR = 9 };

void tw_vision_reset(tw_vision *vision, tw_rect cells) {
    vision->cells = cells;
    vision->seen = (tw_rect){0};
    vision->row_words = (uint32_t)(tw_rect_width(cells) + WORD_BITS - 1) / WORD_BITS;
    vision->words.count = 0;
}

void tw_vision_clear(tw_vision *vision) {
    tw_vec_clear(&vision->words);
    *vision = (tw_vision){0};
}

static uint64_t *row_of(const tw_vision *vision, int32_t y) {
    return vision->words.items + (size_t)(y - vision->cells.top) * vision->row_words;
}

/* Returns the part of `cells` that may now be written. Most visions are blind, and have no words.
 */
static tw_rect open_up(tw_vision *vision, tw_rect cells) {
    cells = tw_rect_intersect(cells, vision->cells);
    if (tw_rect_is_empty(cells)) return (tw_rect){0};
    tw_vec_extend(&vision->words, (size_t)tw_rect_height(vision->cells) * vision->row_words);
    vision->seen = tw_rect_union(vision->seen, cells);
    return cells;
}

/* The bits from `first` up to `end`, either of which may be outside the word. */
static uint64_t bits_between(int32_t first, int32_t end) {
    if (first >= WORD_BITS || end <= 0) return 0;
    return UINT64_MAX << tw_max(first, 0) & UINT64_MAX >> (WORD_BITS - tw_min(end, WORD_BITS));
}

static int32_t left_of(const tw_vision *vision, uint32_t word) {
    return vision->cells.left + (int32_t)word * WORD_BITS;
}

/* The bits of a word that stand for the columns of `cells`. */
static uint64_t columns(const tw_vision *vision, uint32_t word, tw_rect cells) {
    return bits_between(cells.left - left_of(vision, word), cells.right - left_of(vision, word));
}

static void fill_row(tw_vision *vision, tw_rect run) {
    for (uint32_t word = 0; word < vision->row_words; word++)
        row_of(vision, run.top)[word] |= columns(vision, word, run);
}

void tw_vision_add_run(tw_vision *vision, tw_rect run) {
    run = open_up(vision, run);
    if (!tw_rect_is_empty(run)) fill_row(vision, run);
}

bool tw_vision_covers(const tw_vision *vision, tw_rect cells) {
    if (tw_vision_is_blind(vision)) return false;
    cells = tw_rect_intersect(cells, vision->cells);
    for (uint32_t word = 0; word < vision->row_words; word++) {
        uint64_t wanted = columns(vision, word, cells);
        for (int32_t y = cells.top; y < cells.bottom; y++)
            if (wanted & ~row_of(vision, y)[word]) return false;
    }
    return true;
}

void tw_vision_add_around(tw_vision *vision, const tw_grid *grid, tw_point cell, int32_t steps) {
    tw_rect area = open_up(vision, tw_grid_grow(grid, tw_rect_at(cell), steps));
    if (tw_vision_covers(vision, area)) return;
    for (int32_t y = area.top; y < area.bottom; y++) {
        tw_rect run = tw_rect_intersect(tw_grid_row_within(grid, cell, steps, y), area);
        if (!tw_rect_is_empty(run)) fill_row(vision, run);
    }
}

/* The 64 cells from `first` rightwards, which may be anywhere. */
static uint64_t bits_from(const tw_vision *vision, tw_point first) {
    if (first.y < vision->seen.top || first.y >= vision->seen.bottom) return 0;
    const uint64_t *row = row_of(vision, first.y);
    int32_t x = first.x - vision->cells.left, shift = tw_floor_mod(x, WORD_BITS);
    uint32_t word = (uint32_t)tw_floor_div(x, WORD_BITS), next = word + 1;
    return (word < vision->row_words ? row[word] >> shift : 0) |
           (next < vision->row_words && shift ? row[next] << (WORD_BITS - shift) : 0);
}

static bool is_aligned(const tw_vision *a, const tw_vision *b) {
    return memcmp(&a->cells, &b->cells, sizeof a->cells) == 0;
}

static size_t size_of(const tw_vision *vision) {
    return vision->words.count * sizeof *vision->words.items;
}

void tw_vision_add(tw_vision *vision, const tw_vision *other) {
    if (tw_vision_is_blind(other)) return;
    if (tw_vision_is_blind(vision) && is_aligned(vision, other)) {
        vision->seen = other->seen;
        tw_vec_reserve(&vision->words, other->words.count);
        vision->words.count = other->words.count;
        memcpy(vision->words.items, other->words.items, size_of(other));
        return;
    }
    tw_rect area = open_up(vision, other->seen);
    for (int32_t y = area.top; y < area.bottom; y++)
        for (uint32_t word = 0; word < vision->row_words; word++)
            row_of(vision, y)[word] |= bits_from(other, (tw_point){left_of(vision, word), y}) &
                                       columns(vision, word, area);
}

/* Writes the ways to the cells within a step of this one, and returns their number. */
static int offsets_near(const tw_grid *grid, tw_point cell, tw_point out[MOST_NEAR]) {
    int count = 0;
    for (tw_point by = {0, -FURTHEST_STEP}; by.y <= FURTHEST_STEP; by.y++)
        for (by.x = -FURTHEST_STEP; by.x <= FURTHEST_STEP; by.x++)
            if (tw_grid_steps(grid, cell, tw_point_add(cell, by)) <= 1) out[count++] = by;
    return count;
}

/* On every grid, the ways to a cell's neighbours depend only on whether its column and its row are
 * odd. So each of those four kinds of cell is done a word at a time. */
void tw_vision_spread(tw_vision *vision, const tw_grid *grid) {
    static const uint64_t every_other = 0x5555555555555555;
    tw_vision before = *vision;
    memset(&vision->words, 0, sizeof vision->words);
    tw_rect area = open_up(vision, tw_grid_grow(grid, before.seen, 1));
    for (int kind = 0; kind < 4; kind++) {
        tw_point first = {vision->cells.left + kind % 2, area.top + kind / 2}, near[MOST_NEAR];
        int count = offsets_near(grid, first, near);
        for (int32_t y = first.y; y < area.bottom; y += 2) {
            for (uint32_t word = 0; word < vision->row_words; word++) {
                tw_point at = {left_of(vision, word), y};
                uint64_t bits = 0;
                for (int i = 0; i < count; i++)
                    bits |= bits_from(&before, tw_point_add(at, near[i]));
                row_of(vision, y)[word] |=
                    bits & every_other << kind % 2 & columns(vision, word, area);
            }
        }
    }
    tw_vision_clear(&before);
}

bool tw_vision_equal(const tw_vision *a, const tw_vision *b) {
    if (!tw_vision_is_blind(a) && !tw_vision_is_blind(b) && is_aligned(a, b))
        return memcmp(a->words.items, b->words.items, size_of(a)) == 0;
    tw_rect area = tw_rect_union(a->seen, b->seen);
    for (tw_point at = {0, area.top}; at.y < area.bottom; at.y++)
        for (at.x = area.left; at.x < area.right; at.x += WORD_BITS)
            if (bits_from(a, at) != bits_from(b, at)) return false;
    return true;
}
