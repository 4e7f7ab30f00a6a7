#include "motion/walls.h"

#include <stddef.h>

#define FULL_ROWS_4 0xffff, 0xffff, 0xffff, 0xffff
#define FULL_ROWS FULL_ROWS_4, FULL_ROWS_4, FULL_ROWS_4, FULL_ROWS_4

const tw_mask *tw_sheet_mask(const tw_sheet *sheet, uint32_t block_index) {
    static const tw_mask plain[] = {
        [TW_MASK_EMPTY] = {{{0}}},
        [TW_MASK_FULL] = {{[TW_PLANE_SOLID] = {FULL_ROWS}, [TW_PLANE_SIGHT] = {FULL_ROWS}}},
    };
    uint16_t number = sheet->masks[block_index];
    return number < TW_MASK_FIRST_PARTIAL ? &plain[number]
                                          : &sheet->palette[number - TW_MASK_FIRST_PARTIAL];
}

static const tw_sheet *find_nothing(void *context, tw_point block) {
    (void)context;
    (void)block;
    return NULL;
}

tw_walls tw_walls_of_sheet(const tw_sheet *sheet) {
    return (tw_walls){.find = find_nothing, .recent = sheet};
}

static inline uint32_t mask_number(tw_walls *walls, tw_point block) {
    if (!walls->recent || !tw_rect_contains(walls->recent->blocks, block)) {
        const tw_sheet *sheet = walls->find(walls->context, block);
        if (!sheet) return TW_MASK_FULL;
        walls->recent = sheet;
    }
    return walls->recent->masks[tw_rect_index(walls->recent->blocks, block)];
}

static bool is_filled(tw_walls *walls, tw_point block) {
    uint32_t number = mask_number(walls, block);
    if (number < TW_MASK_FIRST_PARTIAL)
        return number == TW_MASK_FULL && walls->plane != TW_PLANE_ONE_WAY;
    const tw_mask *mask = &walls->recent->palette[number - TW_MASK_FIRST_PARTIAL];
    uint16_t in_all = UINT16_MAX;
    for (int y = 0; y < TW_BLOCK_BITS; y++) in_all &= mask->rows[walls->plane][y];
    return in_all == UINT16_MAX;
}

int32_t tw_walls_filled_run(tw_walls *walls, tw_point block, tw_point step) {
    if (!is_filled(walls, block)) return 0;
    const tw_sheet *sheet = walls->recent;
    if (!sheet || !tw_rect_contains(sheet->blocks, block)) return 1;
    tw_rect all = sheet->blocks;
    int32_t most = step.x > 0   ? all.right - block.x
                   : step.x < 0 ? block.x - all.left + 1
                   : step.y > 0 ? all.bottom - block.y
                                : block.y - all.top + 1;
    const uint16_t *first = &sheet->masks[tw_rect_index(all, block)];
    ptrdiff_t stride = step.x + step.y * tw_rect_width(all);
    int32_t run = 1;
    while (run < most && first[run * stride] == *first) run++;
    return run;
}

/* The smallest rectangle around the set bits of `mask` that lie within `bits`. */
static tw_rect set_bits_within(const uint16_t *mask, tw_rect bits) {
    uint32_t wanted = (1U << bits.right) - (1U << bits.left), columns = 0, rows = 0;
    for (int32_t y = bits.top; y < bits.bottom; y++) {
        uint32_t row = mask[y] & wanted;
        columns |= row;
        rows |= (uint32_t)(row != 0) << y;
    }
    if (!rows) return (tw_rect){0};
    return (tw_rect){__builtin_ctz(columns), __builtin_ctz(rows), 32 - __builtin_clz(columns),
                     32 - __builtin_clz(rows)};
}

static __attribute__((noinline)) tw_rect within_any_blocks(tw_walls *walls, tw_rect box) {
    tw_rect bits = tw_rect_cover(box, TW_BIT_UNITS), blocks = tw_rect_cover(box, TW_BLOCK_UNITS);
    tw_rect solid = {0};
    for (int32_t y = blocks.top; y < blocks.bottom; y++) {
        for (int32_t x = blocks.left; x < blocks.right; x++) {
            uint32_t number = mask_number(walls, (tw_point){x, y});
            if (number == TW_MASK_EMPTY) continue;
            if (number == TW_MASK_FULL && walls->plane == TW_PLANE_ONE_WAY) continue;
            tw_rect block = tw_rect_scale(tw_rect_at((tw_point){x, y}), TW_BLOCK_BITS);
            tw_rect part = tw_rect_intersect(bits, block);
            if (number != TW_MASK_FULL) {
                const uint16_t *mask =
                    walls->recent->palette[number - TW_MASK_FIRST_PARTIAL].rows[walls->plane];
                part =
                    set_bits_within(mask, tw_rect_move(part, (tw_point){-block.left, -block.top}));
                part = tw_rect_move(part, (tw_point){block.left, block.top});
            }
            solid = tw_rect_union(solid, part);
        }
    }
    return tw_rect_scale(solid, TW_BIT_UNITS);
}

/* With one branch: no margin is negative. */
static inline bool encloses(tw_rect outer, tw_rect inner) {
    return ((inner.left - outer.left) | (inner.top - outer.top) | (outer.right - inner.right) |
            (outer.bottom - inner.bottom)) >= 0;
}

/* The usual case by far is a box on at most two by two blocks of one sheet, each empty or full. */
static inline __attribute__((always_inline)) tw_rect within(tw_walls *walls, tw_rect box) {
    const tw_sheet *sheet = walls->recent;
    tw_rect blocks = tw_rect_cover(box, TW_BLOCK_UNITS);
    tw_point first = {blocks.left, blocks.top}, last = {blocks.right - 1, blocks.bottom - 1};
    int32_t east = last.x - first.x, south = last.y - first.y;
    if (!sheet || (uint32_t)(east | south) > 1 || !encloses(sheet->blocks, blocks))
        return within_any_blocks(walls, box);
    const uint16_t *upper = &sheet->masks[tw_rect_index(sheet->blocks, first)],
                   *lower = upper + south * tw_rect_width(sheet->blocks);
    int32_t top = upper[0] | upper[east], bottom = lower[0] | lower[east];
    if ((top | bottom) == TW_MASK_EMPTY) return (tw_rect){0};
    if ((top | bottom) != TW_MASK_FULL || walls->plane == TW_PLANE_ONE_WAY)
        return within_any_blocks(walls, box);
    /* Each side is now 1 if it has a full block, and else 0. */
    int32_t left = upper[0] | lower[0], right = upper[east] | lower[east];
    tw_rect full = {last.x - left, last.y - top, last.x + right, last.y + bottom};
    return tw_rect_intersect(tw_rect_scale(full, TW_BLOCK_UNITS),
                             tw_rect_scale(tw_rect_cover(box, TW_BIT_UNITS), TW_BIT_UNITS));
}

tw_rect tw_walls_within(tw_walls *walls, tw_rect box) {
    return within(walls, box);
}

bool tw_walls_overlap(tw_walls *walls, tw_rect box) {
    return !tw_rect_is_empty(within(walls, box));
}

tw_point tw_walls_sweep(tw_walls *walls, tw_rect box, tw_point by) {
    if (tw_point_is_zero(by)) return by;
    tw_rect solid = within(walls, tw_rect_ahead(box, by));
    if (tw_rect_is_empty(solid)) return by;
    if (by.x > 0) return (tw_point){tw_max(solid.left - box.right, 0), 0};
    if (by.x < 0) return (tw_point){tw_min(solid.right - box.left, 0), 0};
    if (by.y > 0) return (tw_point){0, tw_max(solid.top - box.bottom, 0)};
    return (tw_point){0, tw_min(solid.bottom - box.top, 0)};
}
