#include "map/walls/canvas.h"

#include "base/table.h"

#include <xxhash.h>

void tw_canvas_init(tw_canvas *canvas, tw_rect blocks) {
    *canvas = (tw_canvas){.blocks = blocks,
                          .planes = TW_PLANES_WALL,
                          .masks = tw_alloc(tw_rect_area(blocks), sizeof(uint16_t))};
}

static void fill_mask(tw_mask *mask, tw_rect bits, uint32_t planes) {
    uint16_t row = (uint16_t)((1U << bits.right) - (1U << bits.left));
    for (tw_plane plane = 0; plane < TW_PLANE_COUNT; plane++)
        for (int32_t y = bits.top; planes >> plane & 1 && y < bits.bottom; y++)
            mask->rows[plane][y] |= row;
}

/* The mask to paint on, for a block whose mask number is given and is not that of a full one. */
static tw_mask *own_mask(tw_canvas *canvas, uint16_t *number) {
    if (*number == TW_MASK_EMPTY) {
        *number = (uint16_t)(TW_MASK_FIRST_PARTIAL + canvas->partial.count);
        tw_vec_push(&canvas->partial, (tw_mask){0});
    }
    return &canvas->partial.items[*number - TW_MASK_FIRST_PARTIAL];
}

/* Sets `bits`, counted from the corner of the block whose mask number is given. */
static void fill_block(tw_canvas *canvas, uint16_t *number, tw_rect bits, uint32_t planes) {
    if (planes == TW_PLANES_WALL && tw_rect_width(bits) + tw_rect_height(bits) == 2 * TW_BLOCK_BITS)
        *number = TW_MASK_FULL;
    if (*number != TW_MASK_FULL) fill_mask(own_mask(canvas, number), bits, planes);
}

bool tw_canvas_mask_of(const tw_patch *patches, size_t count, tw_mask *mask) {
    *mask = (tw_mask){0};
    for (const tw_patch *patch = patches; patch < patches + count; patch++) {
        tw_rect bits = patch->bits;
        if (tw_rect_is_empty(bits) || tw_min(bits.left, bits.top) < 0 ||
            tw_max(bits.right, bits.bottom) > TW_BLOCK_BITS)
            return false;
        fill_mask(mask, bits, patch->planes);
    }
    return true;
}

void tw_canvas_paint_mask(tw_canvas *canvas, tw_point block, const tw_mask *mask) {
    if (!tw_rect_contains(canvas->blocks, block)) return;
    uint16_t *number = &canvas->masks[tw_rect_index(canvas->blocks, block)];
    if (*number == TW_MASK_FULL) return;
    tw_mask *own = own_mask(canvas, number), added = *mask;
    for (tw_plane plane = 0; plane < TW_PLANE_COUNT; plane++)
        for (size_t y = 0; y < TW_BLOCK_BITS; y++) own->rows[plane][y] |= added.rows[plane][y];
}

void tw_canvas_paint(tw_canvas *canvas, const tw_patch *patches, size_t count, tw_point by) {
    /* Counted from the canvas's own corner, no bit is negative, and division is a shift. */
    tw_rect whole = tw_rect_scale(canvas->blocks, TW_BLOCK_BITS);
    by = tw_point_subtract(by, (tw_point){whole.left, whole.top});
    whole = (tw_rect){0, 0, tw_rect_width(whole), tw_rect_height(whole)};
    for (size_t i = 0; i < count; i++) {
        tw_rect bits = tw_rect_intersect(tw_rect_move(patches[i].bits, by), whole);
        if (tw_rect_is_empty(bits)) continue;
        for (int32_t y = bits.top / TW_BLOCK_BITS; y * TW_BLOCK_BITS < bits.bottom; y++) {
            for (int32_t x = bits.left / TW_BLOCK_BITS; x * TW_BLOCK_BITS < bits.right; x++) {
                tw_rect own =
                    tw_rect_move(bits, (tw_point){-x * TW_BLOCK_BITS, -y * TW_BLOCK_BITS});
                fill_block(canvas, &canvas->masks[y * tw_rect_width(canvas->blocks) + x],
                           tw_rect_intersect(own, (tw_rect){0, 0, TW_BLOCK_BITS, TW_BLOCK_BITS}),
                           patches[i].planes);
            }
        }
    }
}

int32_t tw_canvas_nearest_bit(int32_t units) {
    return tw_floor_div(units + TW_BIT_UNITS / 2 - 1, TW_BIT_UNITS);
}

void tw_canvas_fill(tw_canvas *canvas, tw_rect box) {
    tw_patch patch = {{tw_canvas_nearest_bit(box.left), tw_canvas_nearest_bit(box.top),
                       tw_canvas_nearest_bit(box.right), tw_canvas_nearest_bit(box.bottom)},
                      canvas->planes};
    tw_canvas_paint(canvas, &patch, 1, (tw_point){0});
}

static bool is_full(const tw_mask *mask) {
    uint16_t all = UINT16_MAX;
    for (size_t y = 0; y < TW_BLOCK_BITS; y++)
        all &= mask->rows[TW_PLANE_SOLID][y] & mask->rows[TW_PLANE_SIGHT][y];
    return all == UINT16_MAX;
}

/* The number of `mask` in the sheet, which gains it if it is new. */
static uint16_t share(tw_sheet *sheet, tw_table *numbers, const tw_mask *mask) {
    if (is_full(mask)) return TW_MASK_FULL;
    uint64_t hash = XXH3_64bits(mask, sizeof *mask);
    uint32_t number = tw_table_get_number(numbers, hash);
    if (!number ||
        memcmp(mask, &sheet->palette[number - TW_MASK_FIRST_PARTIAL], sizeof *mask) != 0) {
        number = TW_MASK_FIRST_PARTIAL + sheet->palette_count;
        sheet->palette[sheet->palette_count++] = *mask;
        tw_table_put_number(numbers, hash, number);
    }
    return (uint16_t)number;
}

tw_sheet tw_canvas_finish(tw_canvas *canvas) {
    tw_sheet sheet = {.blocks = canvas->blocks, .masks = canvas->masks};
    if (canvas->partial.count) {
        tw_table numbers = {0};
        sheet.palette = tw_alloc(canvas->partial.count, sizeof(tw_mask));
        for (uint16_t *at = sheet.masks; at < sheet.masks + tw_rect_area(sheet.blocks); at++)
            if (*at >= TW_MASK_FIRST_PARTIAL)
                *at = share(&sheet, &numbers, &canvas->partial.items[*at - TW_MASK_FIRST_PARTIAL]);
        sheet.palette = tw_realloc(sheet.palette, sheet.palette_count, sizeof(tw_mask));
        tw_table_clear(&numbers);
    }
    tw_vec_clear(&canvas->partial);
    return sheet;
}

void tw_sheet_clear(tw_sheet *sheet) {
    free(sheet->masks);
    free(sheet->palette);
    *sheet = (tw_sheet){0};
}
