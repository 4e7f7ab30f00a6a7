#include "map/tiles.h"

#include "base/table.h"
#include "base/vec.h"

enum {
    PAGE_CELLS = TW_PAGE_SIDE * TW_PAGE_SIDE,
    RECENT_GIDS = 4096, /* More than most maps have tiles, so those never collide. */
};

typedef struct {
    uint32_t bits;    /* For each cell. */
    uint8_t packed[]; /* With spare bytes, so that any cell can be read as part of eight. */
} page;

struct tw_tiles {
    void (*make)(const void *context, tw_rect cells, uint32_t *gids);
    const void *make_context;
    tw_table pages;
    TW_VEC(tw_gid_use) palette; /* Index 0 is the empty cell. */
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
    free(tiles->recent);
    free(tiles);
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

static uint32_t index_at(const page *from, uint32_t cell) {
    uint64_t word;
    memcpy(&word, from->packed + cell * from->bits / 8, sizeof word);
    return (uint32_t)((word >> (cell * from->bits % 8)) & ((UINT64_C(1) << from->bits) - 1));
}

/* NULL if every cell is empty, unless the page is `needed` even so. */
static page *pack(const uint32_t indexes[PAGE_CELLS], bool needed) {
    uint32_t used = needed;
    for (size_t i = 0; i < PAGE_CELLS; i++) used |= indexes[i];
    if (!used) return NULL;
    size_t bits = 32 - (size_t)__builtin_clz(used);
    page *made = tw_alloc(1, sizeof *made + PAGE_CELLS * bits / 8 + sizeof(uint64_t));
    made->bits = (uint32_t)bits;

    uint8_t *out = made->packed;
    uint64_t word = 0;
    for (size_t i = 0, filled = 0; i < PAGE_CELLS; i++) {
        word |= (uint64_t)indexes[i] << filled;
        filled += bits;
        if (filled < 32) continue;
        memcpy(out, &word, 4);
        out += 4;
        word >>= 32;
        filled -= 32;
    }
    return made;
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
    for (int32_t i = 0; i < count; i++) {
        uint32_t gid = gids[i];
        struct recent *seen = &recent[(gid ^ gid >> 20) & mask];
        if (__builtin_expect(seen->gid != gid, 0))
            *seen = (struct recent){gid, intern(tiles, gid, (tw_point){first.x + i, first.y})};
        indexes[i] = seen->index;
    }
}

static tw_rect page_cells(tw_point at) {
    return tw_rect_scale(tw_rect_at(at), TW_PAGE_SIDE);
}

static void write_page(tw_tiles *tiles, tw_point at, tw_rect cells, const uint32_t *gids) {
    uint64_t key = tw_table_key(at.x, at.y);
    page *old = tw_table_get(&tiles->pages, key);
    tw_rect whole = page_cells(at), part = tw_rect_intersect(whole, cells);
    uint32_t indexes[PAGE_CELLS] = {0};
    if (old && tw_rect_area(part) < PAGE_CELLS)
        for (uint32_t i = 0; i < PAGE_CELLS; i++) indexes[i] = index_at(old, i);
    if (!old && tiles->make) {
        tiles->make(tiles->make_context, whole, indexes);
        for (uint32_t i = 0; i < PAGE_CELLS; i++)
            indexes[i] = intern(tiles, indexes[i], tw_rect_cell(whole, i));
    }
    for (tw_point first = {part.left, part.top}; first.y < part.bottom; first.y++)
        intern_row(tiles, first, gids + tw_rect_index(cells, first), tw_rect_width(part),
                   indexes + tw_rect_index(whole, first));
    page *made = pack(indexes, tiles->make != NULL);
    if (made)
        tw_table_put(&tiles->pages, key, made);
    else
        tw_table_remove(&tiles->pages, key);
    free(old);
}

void tw_tiles_write(tw_tiles *tiles, tw_rect cells, const uint32_t *gids) {
    if (tw_rect_is_empty(cells)) return;
    tw_rect pages = tw_rect_cover(cells, TW_PAGE_SIDE);
    if (!tiles->recent && tiles->pages.count + tw_rect_area(pages) > 32)
        tiles->recent = tw_alloc(RECENT_GIDS, sizeof *tiles->recent);
    for (int32_t y = pages.top; y < pages.bottom; y++)
        for (int32_t x = pages.left; x < pages.right; x++)
            write_page(tiles, (tw_point){x, y}, cells, gids);
}

static bool read_page(const tw_tiles *tiles, tw_point at, tw_rect cells, uint32_t *gids) {
    const page *from = tw_table_get(&tiles->pages, tw_table_key(at.x, at.y));
    if (!from) return false;
    tw_rect whole = page_cells(at), part = tw_rect_intersect(whole, cells);
    for (tw_point first = {part.left, part.top}; first.y < part.bottom; first.y++) {
        uint32_t *out = gids + tw_rect_index(cells, first), cell = tw_rect_index(whole, first);
        for (int32_t x = part.left; x < part.right; x++)
            *out++ = tiles->palette.items[index_at(from, cell++)].gid;
    }
    return true;
}

bool tw_tiles_read(const tw_tiles *tiles, tw_rect cells, uint32_t *gids) {
    if (tw_rect_is_empty(cells)) return false;
    if (tiles->make)
        tiles->make(tiles->make_context, cells, gids);
    else
        memset(gids, 0, tw_rect_area(cells) * sizeof *gids);
    tw_rect pages = tw_rect_cover(cells, TW_PAGE_SIDE);
    bool any = tiles->make != NULL;
    for (int32_t y = pages.top; y < pages.bottom; y++)
        for (int32_t x = pages.left; x < pages.right; x++)
            any |= read_page(tiles, (tw_point){x, y}, cells, gids);
    return any;
}

uint32_t tw_tiles_get(const tw_tiles *tiles, tw_point cell) {
    uint32_t gid = 0;
    tw_tiles_read(tiles, tw_rect_at(cell), &gid);
    return gid;
}

const tw_gid_use *tw_tiles_uses(const tw_tiles *tiles, size_t *count) {
    *count = tiles->palette.count - 1;
    return tiles->palette.items + 1;
}

bool tw_tiles_next_page(const tw_tiles *tiles, size_t *cursor, tw_rect *cells) {
    if (!tw_table_next(&tiles->pages, cursor)) return false;
    uint64_t key = tiles->pages.rows[*cursor - 1].key;
    *cells = page_cells((tw_point){(int32_t)(uint32_t)key, (int32_t)(key >> 32)});
    return true;
}
