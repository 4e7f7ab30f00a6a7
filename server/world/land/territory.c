#include "world/fog/fog.h"
#include "world/land/state.h"

enum { SIDE = TW_CELLSET_SIDE };

tw_territory *tw_territory_state(tw_world *world) {
    if (!world->territory) world->territory = tw_alloc(1, sizeof *world->territory);
    return world->territory;
}

static tw_estate *estate_of(const tw_world *world, tw_guild_id guild) {
    return world->territory ? tw_table_get(&world->territory->estates, guild) : NULL;
}

tw_land_page *tw_land_page_make(tw_world *world, tw_point at) {
    tw_land_page *page = tw_land_page_find(world, at);
    if (page) return page;
    page = tw_alloc(1, sizeof *page);
    page->owned.at = at;
    tw_table_put(&tw_territory_state(world)->pages, tw_table_key(at.x, at.y), page);
    return page;
}

static void forget_before(tw_land_page *page) {
    TW_EACH (share, &page->before) free(share->cells);
    tw_vec_clear(&page->before);
    page->ceded = false;
}

static void destroy_page(tw_land_page *page) {
    forget_before(page);
    tw_vec_clear(&page->shares);
    free(page);
}

void tw_land_page_prune(tw_world *world, tw_land_page *page) {
    if (page->shares.count || page->ceded || page->unshown) return;
    tw_table_remove(&world->territory->pages, tw_table_key(page->owned.at.x, page->owned.at.y));
    destroy_page(page);
}

/* ---- Questions ---- */

tw_guild_id tw_territory_owner(const tw_world *world, tw_point cell) {
    const tw_land_page *page = tw_land_page_find(world, tw_cell_page_of(cell));
    if (!page) return 0;
    TW_EACH (share, &page->shares)
        if (share->cells->rows[tw_floor_mod(cell.y, SIDE)] >> tw_floor_mod(cell.x, SIDE) & 1)
            return share->guild;
    return 0;
}

static inline void visit_runs(const tw_cell_page *page, tw_rect cells,
                              void (*visit)(void *context, tw_rect run), void *context) {
    tw_point origin = tw_point_scale(page->at, SIDE);
    uint32_t columns = tw_cell_span(cells.left - origin.x, cells.right - origin.x);
    for (int32_t y = tw_max(cells.top, origin.y); y < tw_min(cells.bottom, origin.y + SIDE); y++) {
        for (uint32_t row = page->rows[y - origin.y] & columns, run; row; row &= ~run) {
            run = tw_cell_first_run(row);
            visit(context, (tw_rect){origin.x + __builtin_ctz(run), y,
                                     origin.x + SIDE - __builtin_clz(run), y + 1});
        }
    }
}

#define EACH_PAGE_OF(at, cells)                                                                    \
    for (tw_rect pages_ = tw_rect_cover(cells, SIDE); pages_.top < pages_.bottom; pages_.top++)    \
        for (tw_point at = {pages_.left, pages_.top}; (at).x < pages_.right; (at).x++)

typedef struct {
    tw_rect cells;
    tw_guild_id *owners, guild;
} reading;

static void write_run(void *context, tw_rect run) {
    const reading *job = context;
    tw_guild_id *owner = job->owners + tw_rect_index(job->cells, (tw_point){run.left, run.top});
    for (int32_t x = run.left; x < run.right; x++) *owner++ = job->guild;
}

bool tw_territory_read(const tw_world *world, tw_rect cells, tw_guild_id *owners) {
    if (!tw_territory_revision(world, cells)) return false;
    memset(owners, 0, tw_rect_area(cells) * sizeof *owners);
    EACH_PAGE_OF (at, cells) {
        const tw_land_page *page = tw_land_page_find(world, at);
        if (!page) continue;
        TW_EACH (share, &page->shares)
            visit_runs(share->cells, cells, write_run, &(reading){cells, owners, share->guild});
    }
    return true;
}

void tw_territory_visit(const tw_world *world, tw_guild_id guild, tw_rect cells,
                        void (*visit)(void *context, tw_rect run), void *context) {
    const tw_estate *estate = estate_of(world, guild);
    if (!estate) return;
    EACH_PAGE_OF (at, cells) {
        const tw_cell_page *page = tw_cellset_find(&estate->cells, at);
        if (page) visit_runs(page, cells, visit, context);
    }
}

const tw_cellset *tw_territory_of(const tw_world *world, tw_guild_id guild) {
    static const tw_cellset none;
    const tw_estate *estate = estate_of(world, guild);
    return estate ? &estate->cells : &none;
}

uint64_t tw_territory_count(const tw_world *world, tw_guild_id guild) {
    const tw_estate *estate = estate_of(world, guild);
    return estate ? estate->count : 0;
}

/* The item that stands for `key`, which is zeroed if it is new. `numbers` says where each is. */
#define ITEM_FOR(vec, numbers, key)                                                                \
    __extension__({                                                                                \
        uint32_t number_ = tw_table_get_number(numbers, key);                                      \
        if (!number_) tw_table_put_number(numbers, key, number_ = (uint32_t)(vec)->count + 1);     \
        tw_vec_extend(vec, number_);                                                               \
        &(vec)->items[number_ - 1];                                                                \
    })

static void tally_within(const tw_world *world, const tw_cellset *cells, tw_tallies *tallies) {
    tw_table numbers = {0};
    TW_EACH_CELL_PAGE (wanted, cells) {
        const tw_land_page *page = tw_land_page_find(world, wanted->at);
        for (size_t i = 0; page && i < page->shares.count; i++) {
            tw_land_share share = page->shares.items[i];
            tw_cell_page part = *wanted;
            tw_cell_page_keep(&part, share.cells);
            uint32_t count = tw_cell_page_count(&part);
            if (!count) continue;
            tw_tally *tally = ITEM_FOR(tallies, &numbers, share.guild);
            *tally = (tw_tally){share.guild, tally->count + count};
        }
    }
    tw_table_clear(&numbers);
}

static int compare_tallies(const void *a, const void *b) {
    const tw_tally *left = a, *right = b;
    if (left->count != right->count) return TW_ORDER(right->count, left->count);
    return TW_ORDER(left->guild, right->guild);
}

tw_tallies tw_territory_tally(const tw_world *world, const tw_cellset *cells) {
    tw_tallies tallies = {0};
    if (!world->territory) return tallies;
    const tw_table *estates = &world->territory->estates;
    const tw_estate *estate;
    for (size_t cursor = 0; !cells && (estate = tw_table_next(estates, &cursor));)
        tw_vec_push(&tallies,
                    (tw_tally){(tw_guild_id)estates->rows[cursor - 1].key, estate->count});
    if (cells) tally_within(world, cells, &tallies);
    tw_vec_sort(&tallies, compare_tallies);
    return tallies;
}

uint64_t tw_territory_revision(const tw_world *world, tw_rect cells) {
    uint64_t sum = 0;
    bool any = false;
    if (!world->territory || tw_rect_is_empty(cells)) return 0;
    EACH_PAGE_OF (at, cells) {
        const tw_land_page *page = tw_land_page_find(world, at);
        if (!page || !page->shares.count) continue;
        sum += tw_mix(page->revision);
        any = true;
    }
    return sum | any;
}

/* ---- Changes ---- */

/* Call before `cells` change hands. */
static void note_change(tw_world *world, tw_land_page *page, const tw_cell_page *cells) {
    tw_territory *territory = world->territory;
    tw_point at = page->owned.at;
    if (!page->ceded) {
        TW_EACH (share, &page->shares) {
            tw_cell_page *copy = tw_alloc(1, sizeof *copy);
            *copy = *share->cells;
            tw_vec_push(&page->before, (tw_land_share){share->guild, copy});
        }
        tw_vec_push(&territory->ceded, page);
    }
    if (!page->unshown) {
        page->shown_owned = page->owned;
        page->passed = (tw_cell_page){at};
        tw_vec_push(&territory->unshown, page);
    }
    page->ceded = page->unshown = true;
    tw_cell_page_add(&page->passed, cells);
    if (world->unsaved.tracked &&
        !tw_table_get(&territory->unsaved_keys, tw_table_key(at.x, at.y))) {
        tw_table_put_number(&territory->unsaved_keys, tw_table_key(at.x, at.y), 1);
        tw_vec_push(&territory->unsaved, at);
    }
}

void tw_land_page_grant(tw_world *world, tw_land_page *page, tw_guild_id guild,
                        const tw_cell_page *cells) {
    tw_estate *estate = estate_of(world, guild);
    if (!estate)
        tw_table_put(&world->territory->estates, guild, estate = tw_alloc(1, sizeof *estate));
    tw_cell_page *own = tw_cellset_find(&estate->cells, cells->at);
    if (!own) {
        own = tw_cellset_page(&estate->cells, cells->at);
        tw_vec_push(&page->shares, (tw_land_share){0});
        tw_land_share *place = &page->shares.items[page->shares.count - 1];
        for (; place != page->shares.items && place[-1].guild > guild; place--) *place = place[-1];
        *place = (tw_land_share){guild, own};
    }
    tw_cell_page_add(own, cells);
    tw_cell_page_add(&page->owned, cells);
    estate->count += tw_cell_page_count(cells);
    page->revision = ++world->territory->last_revision;
    tw_fog_note_land(world, guild, tw_cell_page_bounds(cells));
}

/* Takes `cells` out of a share. Returns false if nothing is left of that, and has then freed it. */
static bool shrink(tw_world *world, tw_land_share share, tw_cell_page cells) {
    tw_cell_page_keep(&cells, share.cells);
    uint32_t count = tw_cell_page_count(&cells);
    if (!count) return true;
    tw_estate *estate = estate_of(world, share.guild);
    tw_cell_page_drop(share.cells, &cells);
    estate->count -= count;
    tw_fog_note_land(world, share.guild, tw_cell_page_bounds(&cells));
    if (!tw_cell_page_is_empty(share.cells)) return true;
    tw_table_remove(&estate->cells.pages, tw_table_key(cells.at.x, cells.at.y));
    free(share.cells);
    if (estate->count) return false;
    tw_table_remove(&world->territory->estates, share.guild);
    tw_cellset_clear(&estate->cells);
    free(estate);
    return false;
}

/* Gives `guild`, which may be 0, cells of one page of which it has none. */
static uint32_t hand_over(tw_world *world, const tw_cell_page *cells, tw_guild_id guild) {
    uint32_t count = tw_cell_page_count(cells);
    if (!count) return 0;
    tw_land_page *page = tw_land_page_make(world, cells->at);
    note_change(world, page, cells);
    size_t kept = 0;
    TW_EACH (share, &page->shares)
        if (shrink(world, *share, *cells)) page->shares.items[kept++] = *share;
    page->shares.count = kept;
    tw_cell_page_drop(&page->owned, cells);
    page->revision = ++world->territory->last_revision;
    if (guild) tw_land_page_grant(world, page, guild, cells);
    return count;
}

static const tw_cell_page *owned_by(const tw_world *world, tw_guild_id guild, tw_point at) {
    if (guild) return tw_cellset_find(tw_territory_of(world, guild), at);
    const tw_land_page *page = tw_land_page_find(world, at);
    return page ? &page->owned : NULL;
}

uint64_t tw_territory_claim(tw_world *world, tw_guild_id guild, const tw_cellset *cells,
                            bool force) {
    uint64_t count = 0;
    TW_EACH_CELL_PAGE (wanted, cells) {
        tw_cell_page gained = *wanted;
        tw_rect map = tw_rect_move(world->map->cells, tw_point_scale(gained.at, -SIDE));
        for (int32_t y = 0; y < SIDE; y++)
            gained.rows[y] &=
                y >= map.top && y < map.bottom ? tw_cell_span(map.left, map.right) : 0;
        tw_cell_page_drop(&gained, owned_by(world, force ? guild : 0, gained.at));
        count += hand_over(world, &gained, guild);
    }
    return count;
}

uint64_t tw_territory_release(tw_world *world, tw_guild_id guild, const tw_cellset *cells) {
    tw_cellset lost = tw_cellset_copy(cells ? cells : tw_territory_of(world, guild));
    uint64_t count = 0;
    TW_EACH_CELL_PAGE (page, &lost) {
        tw_cell_page_keep(page, owned_by(world, guild, page->at));
        count += hand_over(world, page, 0);
    }
    tw_cellset_clear(&lost);
    return count;
}

bool tw_territory_take_unsaved(tw_world *world, tw_point *at) {
    tw_territory *territory = world->territory;
    if (!territory || !territory->unsaved.count) return false;
    *at = tw_vec_pop(&territory->unsaved);
    tw_table_remove(&territory->unsaved_keys, tw_table_key(at->x, at->y));
    return true;
}

/* ---- Cessions ---- */

typedef struct {
    tw_cessions list;
    tw_table numbers;
} account;

static void cede(account *sums, tw_guild_id from, tw_guild_id to, const tw_cell_page *cells) {
    uint32_t count = tw_cell_page_count(cells);
    if (!count) return;
    tw_cession *sum = ITEM_FOR(&sums->list, &sums->numbers, (uint64_t)from << 32 | to);
    *sum = (tw_cession){from, to, sum->count + count,
                        tw_rect_union(sum->bounds, tw_cell_page_bounds(cells))};
}

/* Accounts for `cells`, which were all `from`'s. */
static void trace(const tw_world *world, const tw_land_page *page, tw_guild_id from,
                  tw_cell_page cells, account *sums) {
    if (from) tw_cell_page_drop(&cells, owned_by(world, from, cells.at));
    if (tw_cell_page_is_empty(&cells)) return;
    TW_EACH (share, &page->shares) {
        tw_cell_page part = cells;
        tw_cell_page_keep(&part, share->cells);
        cede(sums, from, share->guild, &part);
    }
    tw_cell_page_drop(&cells, &page->owned);
    cede(sums, from, 0, &cells);
}

static int compare_cessions(const void *a, const void *b) {
    const tw_cession *left = a, *right = b;
    if (left->from != right->from) return TW_ORDER(left->from, right->from);
    return TW_ORDER(left->to, right->to);
}

tw_cessions tw_territory_take_cessions(tw_world *world) {
    account sums = {0};
    if (!world->territory) return sums.list;
    TW_EACH (each, &world->territory->ceded) {
        tw_land_page *page = *each;
        tw_cell_page once_free = page->owned;
        TW_EACH (share, &page->before) {
            trace(world, page, share->guild, *share->cells, &sums);
            tw_cell_page_drop(&once_free, share->cells);
        }
        trace(world, page, 0, once_free, &sums);
        forget_before(page);
        tw_land_page_prune(world, page);
    }
    world->territory->ceded.count = 0;
    tw_table_clear(&sums.numbers);
    tw_vec_sort(&sums.list, compare_cessions);
    return sums.list;
}

void tw_territory_note_new_map(tw_world *world) {
    if (!world->territory) return;
    const tw_land_page *page;
    for (size_t cursor = 0; (page = tw_table_next(&world->territory->pages, &cursor));)
        TW_EACH (share, &page->shares)
            tw_fog_note_land(world, share->guild, tw_cell_page_bounds(share->cells));
}

void tw_territory_clear(tw_world *world) {
    tw_territory *territory = world->territory;
    if (!territory) return;
    tw_land_page *page;
    for (size_t cursor = 0; (page = tw_table_next(&territory->pages, &cursor));) destroy_page(page);
    tw_estate *estate;
    for (size_t cursor = 0; (estate = tw_table_next(&territory->estates, &cursor));) {
        tw_cellset_clear(&estate->cells);
        free(estate);
    }
    tw_table_clear(&territory->pages);
    tw_table_clear(&territory->estates);
    tw_table_clear(&territory->unsaved_keys);
    tw_vec_clear(&territory->ceded);
    tw_vec_clear(&territory->unshown);
    tw_vec_clear(&territory->unsaved);
    tw_vec_clear(&territory->reviewed);
    tw_vec_clear(&territory->shown.owners);
    tw_vec_clear(&territory->shown.seen);
    free(territory);
    world->territory = NULL;
}
