#include "map/tiles.h"

#include "base/table.h"
#include "base/vec.h"

#include <xxhash.h>

enum { RECENT_GIDS = 4096 }; /* More than most maps have tiles, so those never collide. */

/* Each column of cells is packed into its own `bits` words, from the top down. So the cells of a
 * row lie side by side at the same shift, and the compiler can move several at once. */
typedef struct {
    uint32_t bits;   /* For each cell. */
    uint32_t common; /* The index of every cell if `bits` is 0, and otherwise 0. */
    uint32_t words[][TW_PAGE_SIDE];
} page;

_Static_assert(TW_PAGE_SIDE == 32, "a column must fill whole words");

/* Where a row's bits are: from `shift` in word `low`, running on into `high` if that is the next.
 */
typedef struct {
    uint32_t low, high, shift, mask;
} row_place;

struct tw_tiles {
    void (*make)(const void *context, tw_rect cells, uint32_t *gids);
    const void *make_context;
    const tw_tiles *base; /* Of a copy: where the pages are that it has not written to. */
    tw_tiles *owned_base; /* The same, if no other map holds it. */
    void (*want)(void *context, tw_rect cells);
    void *want_context;
    tw_table pages;
    TW_VEC(tw_gid_use) palette; /* Index 0 is the empty cell. A copy's is the base's until
                                 * it is written to, and then starts as that does. */
    tw_table index_of;
    struct recent {
        uint32_t gid, index;
    } * recent; /* In front of index_of. Made only once a layer has proved to be large. */
};

tw_tiles *tw_tiles_create(void) {
    tw_tiles *tiles = tw_alloc(1, sizeof *tiles);
    tw_vec_push(&tiles->palette, (tw_gid_use){0});
    return tiles;
}

void tw_tiles_destroy(tw_tiles *tiles) {
    if (!tiles) return;
    size_t cursor = 0;
    for (page *each; (each = tw_table_next(&tiles->pages, &cursor));) free(each);
    tw_table_clear(&tiles->pages);
    tw_table_clear(&tiles->index_of);
    tw_vec_clear(&tiles->palette);
    tw_tiles_destroy(tiles->owned_base);
    free(tiles->recent);
    free(tiles);
}

static const tw_tiles *palette_holder(const tw_tiles *tiles) {
    return tiles->palette.count ? tiles : tiles->base;
}

static void copy_palette(tw_tiles *into, const tw_tiles *from) {
    TW_EACH (use, &from->palette) {
        if (use->gid) tw_table_put_number(&into->index_of, use->gid, (uint32_t)into->palette.count);
        tw_vec_push(&into->palette, *use);
    }
}

tw_tiles *tw_tiles_copy(const tw_tiles *tiles) {
    tw_tiles *copy = tw_alloc(1, sizeof *copy);
    tw_tiles_generate(copy, tiles->make, tiles->make_context);
    copy->base = tiles->base ? tiles->base : tiles;
    if (!tiles->base) return copy;
    copy_palette(copy, tiles);
    size_t cursor = 0;
    for (const page *each; (each = tw_table_next(&tiles->pages, &cursor));) {
        size_t size = sizeof *each + each->bits * sizeof *each->words;
        tw_table_put(&copy->pages, tiles->pages.rows[cursor - 1].key,
                     memcpy(tw_alloc(1, size), each, size));
    }
    return copy;
}

void tw_tiles_keep_original(tw_tiles *tiles) {
    if (tiles->base) return;
    tw_tiles *base = memcpy(tw_alloc(1, sizeof *base), tiles, sizeof *base);
    *tiles = (tw_tiles){.base = base, .owned_base = base};
    tw_tiles_generate(tiles, base->make, base->make_context);
}

const tw_tiles *tw_tiles_original(const tw_tiles *copy) {
    return copy->base;
}

bool tw_tiles_is_written(const tw_tiles *copy, tw_point at) {
    return tw_table_get(&copy->pages, tw_table_key(at.x, at.y)) != NULL;
}

void tw_tiles_revert(tw_tiles *copy, tw_point at) {
    free(tw_table_get(&copy->pages, tw_table_key(at.x, at.y)));
    tw_table_remove(&copy->pages, tw_table_key(at.x, at.y));
}

void tw_tiles_watch(tw_tiles *tiles, void (*want)(void *context, tw_rect cells), void *context) {
    tiles->want = want;
    tiles->want_context = context;
}

uint64_t tw_tiles_hash(const tw_tiles *tiles) {
    if (tiles->base) tiles = tiles->base;
    uint64_t hash = XXH3_64bits(tiles->palette.items, tiles->palette.count * sizeof(tw_gid_use));
    size_t cursor = 0;
    for (const page *each; (each = tw_table_next(&tiles->pages, &cursor));)
        hash += XXH3_64bits_withSeed(each, sizeof *each + each->bits * sizeof *each->words,
                                     tiles->pages.rows[cursor - 1].key);
    return hash;
}

static const page *page_at(const tw_tiles *tiles, uint64_t key) {
    const page *own = tw_table_get(&tiles->pages, key);
    return own || !tiles->base ? own : tw_table_get(&tiles->base->pages, key);
}

void tw_tiles_generate(tw_tiles *tiles,
                       void (*make)(const void *context, tw_rect cells, uint32_t *gids),
                       const void *context) {
    tiles->make = make;
    tiles->make_context = context;
}

bool tw_tiles_are_generated(const tw_tiles *tiles) {
    return tiles->make != NULL;
}

static row_place place_row(uint32_t bits, int32_t y) {
    uint32_t first = (uint32_t)y * bits;
    return (row_place){first / 32, (first + bits - 1) / 32, first % 32, UINT32_MAX >> (32 - bits)};
}

/* The two shifts make 32 without being undefined. If `high` is `low`, the mask drops its part. */
static inline uint32_t index_in_row(const page *from, row_place row, int32_t x) {
    return (from->words[row.low][x] >> row.shift | from->words[row.high][x] << 1
                                                                            << (31 - row.shift)) &
           row.mask;
}

static uint32_t index_at(const page *from, tw_point within) {
    return from->bits ? index_in_row(from, place_row(from->bits, within.y), within.x)
                      : from->common;
}

static void unpack_row(const page *from, int32_t y, uint32_t indexes[restrict TW_PAGE_SIDE]) {
    if (!from->bits) {
        for (int32_t x = 0; x < TW_PAGE_SIDE; x++) indexes[x] = from->common;
        return;
    }
    row_place row = place_row(from->bits, y);
    for (int32_t x = 0; x < TW_PAGE_SIDE; x++) indexes[x] = index_in_row(from, row, x);
}

/* The row's bits must be clear. */
static void pack_row(page *into, int32_t y, const uint32_t indexes[restrict TW_PAGE_SIDE]) {
    row_place row = place_row(into->bits, y);
    uint32_t *low = into->words[row.low], *high = into->words[row.high];
    for (int32_t x = 0; x < TW_PAGE_SIDE; x++) low[x] |= indexes[x] << row.shift;
    if (high == low) return;
    for (int32_t x = 0; x < TW_PAGE_SIDE; x++) high[x] = indexes[x] >> (32 - row.shift);
}

static page *create_page(uint32_t bits, uint32_t common) {
    page *made = tw_alloc(1, sizeof *made + bits * sizeof *made->words);
    *made = (page){bits, common};
    return made;
}

static page *pack(const uint32_t indexes[TW_PAGE_CELLS]) {
    uint32_t varied = 0;
    for (size_t i = 0; i < TW_PAGE_CELLS; i++) varied |= indexes[i] ^ indexes[0];
    if (!varied) return create_page(0, indexes[0]);
    page *made = create_page(32 - (uint32_t)__builtin_clz(varied | indexes[0]), 0);
    for (int32_t y = 0; y < TW_PAGE_SIDE; y++) pack_row(made, y, indexes + y * TW_PAGE_SIDE);
    return made;
}

static bool is_empty(const page *subject) {
    uint32_t used = subject->common;
    for (uint32_t word = 0; word < subject->bits && !used; word++)
        for (int32_t x = 0; x < TW_PAGE_SIDE; x++) used |= subject->words[word][x];
    return !used;
}

static uint32_t intern(tw_tiles *tiles, uint32_t gid, tw_point cell) {
    if (!(gid & TW_GID_TILE)) return 0;
    uint32_t index = tw_table_get_number(&tiles->index_of, gid);
    if (index) return index;
    index = (uint32_t)tiles->palette.count;
    tw_vec_push(&tiles->palette, (tw_gid_use){gid, cell});
    tw_table_put_number(&tiles->index_of, gid, index);
    return index;
}

static void intern_row(tw_tiles *tiles, tw_point first, const uint32_t *gids, int32_t count,
                       uint32_t *indexes) {
    struct recent alone = {0}, *recent = tiles->recent ? tiles->recent : &alone;
    uint32_t mask = tiles->recent ? RECENT_GIDS - 1 : 0;
#pragma GCC unroll 4
    for (int32_t i = 0; i < count; i++) {
        uint32_t gid = gids[i];
        struct recent *seen = &recent[(gid ^ gid >> 20) & mask];
        if (__builtin_expect(seen->gid != gid, 0))
            *seen = (struct recent){gid, intern(tiles, gid, (tw_point){first.x + i, first.y})};
        indexes[i] = seen->index;
    }
}

static tw_point within_page(tw_point cell) {
    return (tw_point){cell.x & (TW_PAGE_SIDE - 1), cell.y & (TW_PAGE_SIDE - 1)};
}

static uint64_t page_key_of(tw_point cell) {
    return tw_table_key(tw_floor_div(cell.x, TW_PAGE_SIDE), tw_floor_div(cell.y, TW_PAGE_SIDE));
}

/* Takes over `kept`. An empty page stays if it hides what would be made, or the base's. */
static void keep_page(tw_tiles *tiles, uint64_t key, page *kept) {
    if (tiles->make || !is_empty(kept) || (tiles->base && page_at(tiles->base, key))) {
        tw_table_put(&tiles->pages, key, kept);
    } else {
        tw_table_remove(&tiles->pages, key);
        free(kept);
    }
}

/* Whether a page's worth of gids, in rows `stride` apart, are all the same. */
static bool is_one_gid(const uint32_t *gids, size_t stride) {
    uint32_t varied = 0;
    for (size_t y = 0; y < TW_PAGE_SIDE && !varied; y++)
        for (size_t x = 0; x < TW_PAGE_SIDE; x++) varied |= gids[y * stride + x] ^ gids[0];
    return !varied;
}

/* The page at `at` once `gids` are laid over `old`, which may be NULL. */
static page *overlay(tw_tiles *tiles, const page *old, tw_point at, tw_rect cells,
                     const uint32_t *gids) {
    tw_rect whole = tw_page_cells(at), part = tw_rect_intersect(whole, cells);
    uint32_t indexes[TW_PAGE_CELLS];
    if (tw_rect_area(part) == TW_PAGE_CELLS) {
        tw_point corner = {whole.left, whole.top};
        const uint32_t *first = gids + tw_rect_index(cells, corner);
        if (is_one_gid(first, (size_t)tw_rect_width(cells)))
            return create_page(0, intern(tiles, *first, corner));
    } else if (old) {
        for (int32_t y = 0; y < TW_PAGE_SIDE; y++) unpack_row(old, y, indexes + y * TW_PAGE_SIDE);
    } else if (tiles->make) {
        tiles->make(tiles->make_context, whole, indexes);
        for (uint32_t i = 0; i < TW_PAGE_CELLS; i++)
            indexes[i] = intern(tiles, indexes[i], tw_rect_cell(whole, i));
    } else {
        memset(indexes, 0, sizeof indexes);
    }
    for (tw_point first = {part.left, part.top}; first.y < part.bottom; first.y++)
        intern_row(tiles, first, gids + tw_rect_index(cells, first), tw_rect_width(part),
                   indexes + tw_rect_index(whole, first));
    return pack(indexes);
}

static void write_page(tw_tiles *tiles, tw_point at, tw_rect cells, const uint32_t *gids) {
    uint64_t key = tw_table_key(at.x, at.y);
    page *old = tw_table_get(&tiles->pages, key);
    keep_page(tiles, key, overlay(tiles, page_at(tiles, key), at, cells, gids));
    free(old);
}

/* Changes one cell where it lies. False if its page is missing or too narrow. */
static bool write_in_place(tw_tiles *tiles, tw_point cell, uint32_t gid) {
    page *into = tw_table_get(&tiles->pages, page_key_of(cell));
    if (!into || !into->bits) return false;
    tw_point within = within_page(cell);
    row_place row = place_row(into->bits, within.y);
    uint32_t index = intern(tiles, gid, cell);
    if (index > row.mask) return false;
    uint64_t change = (uint64_t)(index ^ index_in_row(into, row, within.x)) << row.shift;
    into->words[row.low][within.x] ^= (uint32_t)change;
    into->words[row.high][within.x] ^= (uint32_t)(change >> 32);
    if (!index) keep_page(tiles, page_key_of(cell), into);
    return true;
}

void tw_tiles_write(tw_tiles *tiles, tw_rect cells, const uint32_t *gids) {
    if (tw_rect_is_empty(cells)) return;
    if (!tiles->palette.count) copy_palette(tiles, tiles->base);
    if (tw_rect_area(cells) == 1 && write_in_place(tiles, (tw_point){cells.left, cells.top}, *gids))
        return;
    tw_rect pages = tw_rect_cover(cells, TW_PAGE_SIDE);
    if (!tiles->recent && tiles->pages.count + tw_rect_area(pages) > 32)
        tiles->recent = tw_alloc(RECENT_GIDS, sizeof *tiles->recent);
    for (int32_t y = pages.top; y < pages.bottom; y++)
        for (int32_t x = pages.left; x < pages.right; x++)
            write_page(tiles, (tw_point){x, y}, cells, gids);
}

/* With one bit, as a layer of walls often has, a cell is empty or the palette's first gid, and the
 * compiler can look up several at once. */
static void read_row(const page *from, const tw_gid_use *palette, int32_t y,
                     uint32_t gids[restrict TW_PAGE_SIDE]) {
    if (from->bits == 1) {
        uint32_t gid = palette[1].gid;
        for (int32_t x = 0; x < TW_PAGE_SIDE; x++) gids[x] = -(from->words[0][x] >> y & 1) & gid;
    } else if (!from->bits) {
        uint32_t gid = palette[from->common].gid;
        for (int32_t x = 0; x < TW_PAGE_SIDE; x++) gids[x] = gid;
    } else {
        unpack_row(from, y, gids);
#pragma GCC unroll 4
        for (int32_t x = 0; x < TW_PAGE_SIDE; x++) gids[x] = palette[gids[x]].gid;
    }
}

static bool read_page(const tw_tiles *tiles, tw_point at, tw_rect cells, uint32_t *gids) {
    const page *from = page_at(tiles, tw_table_key(at.x, at.y));
    if (!from) return false;
    const tw_gid_use *palette = palette_holder(tiles)->palette.items;
    tw_rect whole = tw_page_cells(at), part = tw_rect_intersect(whole, cells);
    for (tw_point first = {part.left, part.top}; first.y < part.bottom; first.y++) {
        uint32_t *out = gids + tw_rect_index(cells, first), indexes[TW_PAGE_SIDE];
        if (tw_rect_width(part) == TW_PAGE_SIDE) {
            read_row(from, palette, first.y - whole.top, out);
            continue;
        }
        unpack_row(from, first.y - whole.top, indexes);
        for (int32_t x = part.left - whole.left; x < part.right - whole.left; x++)
            *out++ = palette[indexes[x]].gid;
    }
    return true;
}

bool tw_tiles_read(const tw_tiles *tiles, tw_rect cells, uint32_t *gids) {
    if (tw_rect_is_empty(cells)) return false;
    if (tiles->want) tiles->want(tiles->want_context, cells);
    tw_rect pages = tw_rect_cover(cells, TW_PAGE_SIDE);
    if (tw_rect_area(pages) == 1 &&
        read_page(tiles, (tw_point){pages.left, pages.top}, cells, gids))
        return true;
    if (tiles->make)
        tiles->make(tiles->make_context, cells, gids);
    else
        memset(gids, 0, tw_rect_area(cells) * sizeof *gids);
    bool any = tiles->make != NULL;
    for (int32_t y = pages.top; y < pages.bottom; y++)
        for (int32_t x = pages.left; x < pages.right; x++)
            any |= read_page(tiles, (tw_point){x, y}, cells, gids);
    return any;
}

uint32_t tw_tiles_get(const tw_tiles *tiles, tw_point cell) {
    if (tiles->want) tiles->want(tiles->want_context, tw_rect_at(cell));
    const page *from = page_at(tiles, page_key_of(cell));
    if (from) return palette_holder(tiles)->palette.items[index_at(from, within_page(cell))].gid;
    uint32_t gid = 0;
    if (tiles->make) tiles->make(tiles->make_context, tw_rect_at(cell), &gid);
    return gid;
}

const tw_gid_use *tw_tiles_uses(const tw_tiles *tiles, size_t *count) {
    *count = palette_holder(tiles)->palette.count - 1;
    return palette_holder(tiles)->palette.items + 1;
}

/* The cursor runs through the layer's own table, and on through its base's. */
static bool next_key(const tw_tiles *tiles, size_t *cursor, uint64_t *key) {
    size_t own_rows = tiles->pages.capacity;
    for (const page *own; *cursor < own_rows && (own = tw_table_next(&tiles->pages, cursor));) {
        *key = tiles->pages.rows[*cursor - 1].key;
        if (tiles->make || !is_empty(own)) return true;
    }
    if (!tiles->base) return false;
    for (size_t row = TW_MAX(*cursor, own_rows) - own_rows;
         tw_table_next(&tiles->base->pages, &row);) {
        *cursor = own_rows + row;
        *key = tiles->base->pages.rows[row - 1].key;
        if (!tw_table_get(&tiles->pages, *key)) return true;
    }
    return false;
}

bool tw_tiles_next_page(const tw_tiles *tiles, size_t *cursor, tw_rect *cells) {
    uint64_t key;
    if (!next_key(tiles, cursor, &key)) return false;
    *cells = tw_page_cells((tw_point){(int32_t)(uint32_t)key, (int32_t)(key >> 32)});
    return true;
}
