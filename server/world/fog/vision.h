/* Which cells of a rectangle are seen: a bit for each. */
#pragma once
#include "base/vec.h"
#include "motion/grid.h"

/* Zeroed, it has no cells. */
typedef struct {
    tw_rect cells;
    tw_rect seen;           /* Holds every cell that is. Empty if none is. */
    uint32_t row_words;     /* Bit 0 of a row's first word is on the left. */
    TW_VEC(uint64_t) words; /* Row by row. Meaningless while `seen` is empty. */
} tw_vision;

/* 1 or 0, for one of its cells. It must not be blind. */
static inline uint64_t tw_vision_bit(const tw_vision *vision, tw_point cell) {
    uint32_t x = (uint32_t)(cell.x - vision->cells.left),
             y = (uint32_t)(cell.y - vision->cells.top);
    return vision->words.items[y * vision->row_words + x / 64] >> x % 64 & 1;
}

/* False outside its cells. */
static inline bool tw_vision_has(const tw_vision *vision, tw_point cell) {
    return tw_rect_contains(vision->seen, cell) && tw_vision_bit(vision, cell);
}

static inline void tw_vision_prefetch(const tw_vision *vision) {
    if (vision->words.count)
        tw_prefetch(vision->words.items, vision->words.count * sizeof *vision->words.items);
}

static inline bool tw_vision_is_blind(const tw_vision *vision) {
    return tw_rect_is_empty(vision->seen);
}

/* Starts again over `cells`, with none seen. */
void tw_vision_reset(tw_vision *vision, tw_rect cells);
void tw_vision_clear(tw_vision *vision);

/* Each of these ignores what is outside its cells. A run is part of one row. */
void tw_vision_add_run(tw_vision *vision, tw_rect run);
void tw_vision_add_around(tw_vision *vision, const tw_grid *grid, tw_point cell, int32_t steps);
void tw_vision_add(tw_vision *vision, const tw_vision *other);

/* Whether it is not blind, and sees all of `cells` that are among its own. */
bool tw_vision_covers(const tw_vision *vision, tw_rect cells);

/* Adds every cell that is one step from one that is seen. */
void tw_vision_spread(tw_vision *vision, const tw_grid *grid);

/* Whether they see the same cells. */
bool tw_vision_equal(const tw_vision *a, const tw_vision *b);
