#include "map/walls/raster.h"

#include <math.h>

/* Where an edge crosses the line through the centres of a row or column of bits. */
typedef struct {
    int32_t line;
    double at; /* In bits. */
} crossing;

typedef struct {
    tw_patches *patches;
    size_t first_patch;
    tw_rect clip;
    uint32_t planes;
    bool by_column; /* Lines run down, not across. */
    TW_VEC(crossing) crossings;
} raster;

/* Lengthens the last patch if it can, so that a box is one patch. */
static void add_bits(raster *r, tw_rect bits) {
    bits = tw_rect_intersect(bits, r->clip);
    if (tw_rect_is_empty(bits)) return;
    if (r->patches->count > r->first_patch) {
        tw_rect *last = &r->patches->items[r->patches->count - 1].bits;
        if ((last->left == bits.left && last->right == bits.right && last->bottom == bits.top) ||
            (last->top == bits.top && last->bottom == bits.bottom && last->right == bits.left)) {
            *last = tw_rect_union(*last, bits);
            return;
        }
    }
    tw_vec_push(r->patches, (tw_patch){bits, r->planes});
}

/* The first bit whose centre is at or after `at`. */
static int32_t first_from(double at) {
    return (int32_t)ceil(at - 0.5);
}

/* The first bit whose centre is after `at`. */
static int32_t end_through(double at) {
    return (int32_t)floor(at + 0.5);
}

/* Rows fill the shape. Columns find its top, and what is too thin for the rows. */
static void add_span(raster *r, int32_t line, double from, double to) {
    /* A row takes the centres at both its ends, so that mirrored slopes are alike. But rows miss a
     * centre that is just on a shape's lower edge, so a column must not count on that one. */
    int32_t first = first_from(from), end = r->by_column ? first_from(to) : end_through(to);
    bool thin = first >= end, top_only = r->planes == TW_PLANES_ONE_WAY;
    if (thin) first = (int32_t)floor((from + to) / 2);
    if (thin || top_only) end = first + 1;
    if (!r->by_column)
        add_bits(r, (tw_rect){first, line, end, line + 1});
    else if (thin || top_only)
        add_bits(r, (tw_rect){line, first, line + 1, end});
}

static tw_pixels in_bits(const raster *r, tw_pixels units) {
    tw_pixels bits = {units.x / TW_BIT_UNITS, units.y / TW_BIT_UNITS};
    return r->by_column ? (tw_pixels){bits.y, bits.x} : bits;
}

static void cross_edge(raster *r, tw_pixels one_end, tw_pixels other_end) {
    tw_pixels a = in_bits(r, one_end), b = in_bits(r, other_end);
    tw_pixels from = a.y < b.y ? a : b, to = a.y < b.y ? b : a;
    int32_t line = tw_max(first_from(from.y), r->by_column ? r->clip.left : r->clip.top);
    int32_t end = tw_min(first_from(to.y), r->by_column ? r->clip.right : r->clip.bottom);
    for (; line < end; line++) {
        double at = from.x + (line + 0.5 - from.y) * (to.x - from.x) / (to.y - from.y);
        tw_vec_push(&r->crossings, (crossing){line, at});
    }
}

static int compare_crossings(const void *first, const void *second) {
    const crossing *a = first, *b = second;
    if (a->line != b->line) return TW_ORDER(a->line, b->line);
    return TW_ORDER(a->at, b->at);
}

static void scan(raster *r, const tw_outline *outline) {
    const tw_pixels *corners = outline->corners.items;
    size_t count = outline->corners.count, step = outline->open ? 1 : 2;
    r->crossings.count = 0;
    for (size_t i = 1; i < count; i++) cross_edge(r, corners[i - 1], corners[i]);
    if (!outline->open) {
        cross_edge(r, corners[count - 1], corners[0]);
        tw_vec_sort(&r->crossings, compare_crossings);
    }
    for (size_t i = 0; i + step <= r->crossings.count; i += step) {
        const crossing *in = &r->crossings.items[i];
        add_span(r, in->line, in->at, in[step - 1].at);
    }
}

/* Whether all of the outline lies between the centres of four bits, where no line meets it. */
static bool is_speck(const raster *r, const tw_outline *outline) {
    tw_pixels first = in_bits(r, outline->corners.items[0]);
    TW_EACH (corner, &outline->corners) {
        tw_pixels at = in_bits(r, *corner);
        if (first_from(at.x) != first_from(first.x) || first_from(at.y) != first_from(first.y))
            return false;
    }
    return true;
}

/* The bits that scanning would find if the outline is an upright rectangle; else none. */
static tw_rect upright_bits(const raster *r, const tw_outline *outline) {
    const tw_pixels *c = outline->corners.items;
    if (outline->open || outline->corners.count != 4 || c[0].y != c[1].y || c[1].x != c[2].x ||
        c[2].y != c[3].y || c[3].x != c[0].x)
        return (tw_rect){0};
    tw_pixels a = in_bits(r, c[0]), b = in_bits(r, c[2]);
    return (tw_rect){first_from(fmin(a.x, b.x)), first_from(fmin(a.y, b.y)),
                     end_through(fmax(a.x, b.x)), first_from(fmax(a.y, b.y))};
}

void tw_raster_outline(tw_patches *patches, const tw_outline *outline, tw_rect clip,
                       uint32_t planes) {
    raster r = {.patches = patches, .first_patch = patches->count, .clip = clip, .planes = planes};
    tw_rect upright = upright_bits(&r, outline);
    if (planes != TW_PLANES_ONE_WAY && !tw_rect_is_empty(upright)) {
        add_bits(&r, upright);
        return;
    }
    if (is_speck(&r, outline)) {
        tw_rect box = tw_outline_box(outline);
        tw_point middle = {box.left + tw_rect_width(box) / 2, box.top + tw_rect_height(box) / 2};
        add_bits(&r, tw_rect_at(tw_point_floor_div(middle, TW_BIT_UNITS)));
        return;
    }
    if (planes != TW_PLANES_ONE_WAY) scan(&r, outline);
    r.by_column = true;
    scan(&r, outline);
    tw_vec_clear(&r.crossings);
}

static bool is_in_first_cell(const tw_grid *grid, int32_t x, int32_t y) {
    tw_point centre = {x * TW_BIT_UNITS + TW_BIT_UNITS / 2, y * TW_BIT_UNITS + TW_BIT_UNITS / 2};
    return tw_point_is_zero(tw_grid_cell_at(grid, centre));
}

void tw_raster_cell(tw_patches *patches, const tw_grid *grid, uint32_t planes) {
    tw_rect bits = tw_rect_cover(tw_grid_extent(grid, (tw_rect){0, 0, 1, 1}), TW_BIT_UNITS);
    raster r = {.patches = patches, .first_patch = patches->count, .clip = bits, .planes = planes};
    for (int32_t y = bits.top; y < bits.bottom; y++) {
        for (int32_t x = bits.left; x < bits.right; x++) {
            int32_t first = x;
            while (is_in_first_cell(grid, x, y) &&
                   !(planes == TW_PLANES_ONE_WAY && is_in_first_cell(grid, x, y - 1)))
                x++;
            add_bits(&r, (tw_rect){first, y, x, y + 1});
        }
    }
}
