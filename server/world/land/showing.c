#include "world/fog/fog.h"
#include "world/land/state.h"

#include <assert.h>

enum { SIDE = TW_CELLSET_SIDE };

/* A channel keeps no owners. What it showed follows from what it saw, and from how the pages that
 * have changed on this tick were before. */
typedef struct tw_channel_land {
    tw_vision vision; /* Under fog, as its viewers were last told. */
    bool listed;      /* Among the territory's `reviewed`. */
    bool unsent;      /* Under fog: all its viewers are new, and get a snapshot. */
    uint64_t news_tick;
    tw_land_runs news;
} tw_channel_land;

/* Appends runs in order, and joins those that meet. */
typedef struct {
    tw_runs *runs;
    uint32_t end;
} writer;

static void write_run(writer *out, uint32_t first, uint32_t length, uint32_t value) {
    tw_runs *runs = out->runs;
    if (runs->count && first == out->end && runs->items[runs->count - 1] == value) {
        runs->items[runs->count - 2] += length;
    } else {
        tw_vec_push(runs, first - out->end);
        tw_vec_push(runs, length);
        tw_vec_push(runs, value);
    }
    out->end = first + length;
}

typedef struct {
    const tw_chunk *chunk;
    const tw_vision *then, *now; /* NULL sees everything. */
    writer owners, seen;
    /* The centres of the chunk's first two cells by two, and the way to those of the next four. */
    tw_point centres[2][2], across, down;
} comparison;

/* The bits that are seen of the row of a page that starts at `first`. */
static uint32_t seen_bits(const tw_vision *vision, tw_point first) {
    if (!vision) return UINT32_MAX;
    tw_rect seen = vision->seen;
    uint32_t columns = tw_cell_span(seen.left - first.x, seen.right - first.x);
    if (!columns || first.y < seen.top || first.y >= seen.bottom) return 0;
    const uint64_t *row =
        &vision->words.items[(size_t)(first.y - vision->cells.top) * vision->row_words];
    int32_t x = first.x - vision->cells.left;
    if (x < 0) return (uint32_t)(row[0] << -x) & columns;
    uint64_t bits = row[x / 64] >> x % 64;
    if (x % 64 > 64 - SIDE && (uint32_t)x / 64 + 1 < vision->row_words)
        bits |= row[x / 64 + 1] << (64 - x % 64);
    return (uint32_t)bits & columns;
}

static void measure(comparison *job, const tw_grid *grid) {
    tw_point first = {job->chunk->cells.left, job->chunk->cells.top};
    for (int32_t i = 0; i < 4; i++)
        job->centres[i / 2][i % 2] =
            tw_grid_centre(grid, (tw_point){first.x + i % 2, first.y + i / 2});
    job->across = tw_point_subtract(tw_grid_centre(grid, (tw_point){first.x + 2, first.y}),
                                    job->centres[0][0]);
    job->down = tw_point_subtract(tw_grid_centre(grid, (tw_point){first.x, first.y + 2}),
                                  job->centres[0][0]);
}

static inline bool is_centred(const comparison *job, tw_point first, int bit) {
    int32_t x = first.x + bit - job->chunk->cells.left, y = first.y - job->chunk->cells.top;
    tw_point way =
        tw_point_add(tw_point_scale(job->across, x >> 1), tw_point_scale(job->down, y >> 1));
    return tw_rect_contains(job->chunk->box, tw_point_add(job->centres[y & 1][x & 1], way));
}

/* Those of `bits` that are the chunk's own. The centres of every other cell in a row lie on a line,
 * so only the ends need be tried. */
static uint32_t own_bits(const comparison *job, tw_point first, uint32_t bits) {
    uint32_t own = 0;
    for (int parity = 0; parity < 2; parity++) {
        uint32_t line = bits & 0x55555555U << parity;
        while (line && !is_centred(job, first, __builtin_ctz(line))) line &= line - 1;
        while (line && !is_centred(job, first, SIDE - 1 - __builtin_clz(line)))
            line &= ~(1U << (SIDE - 1 - __builtin_clz(line)));
        own |= line;
    }
    return own;
}

/* Writes the first run of `bits`, and returns it. */
static uint32_t write_bits(writer *out, uint32_t first_index, uint32_t bits, uint32_t value) {
    uint32_t run = tw_cell_first_run(bits);
    int first = __builtin_ctz(run), end = SIDE - __builtin_clz(run);
    write_run(out, first_index + (uint32_t)first, (uint32_t)(end - first), value);
    return run;
}

static void write_owners(writer *out, uint32_t first_index, const tw_land_page *page, int32_t y,
                         uint32_t differing, uint32_t seen) {
    while (differing) {
        uint32_t lowest = differing & -differing, alike = ~(page->owned.rows[y] & seen);
        tw_guild_id owner = 0;
        for (const tw_land_share *share = page->shares.items; !(alike & lowest); share++) {
            alike = share->cells->rows[y] & seen;
            owner = share->guild;
        }
        differing &= ~write_bits(out, first_index, differing & alike, owner);
    }
}

static void compare_row(comparison *job, const tw_land_page *page, tw_point first) {
    tw_rect cells = job->chunk->cells;
    int32_t y = tw_floor_mod(first.y, SIDE);
    uint32_t then = seen_bits(job->then, first), now = seen_bits(job->now, first);
    uint32_t turned = job->now ? then ^ now : 0, differing = 0;
    if (page) {
        uint32_t shown = page->owned.rows[y] & now;
        differing = shown ^ ((page->unshown ? page->shown_owned : page->owned).rows[y] & then);
        if (page->unshown) differing |= shown & page->passed.rows[y];
    }
    if (!(turned | differing)) return;
    uint32_t own =
        own_bits(job, first,
                 (turned | differing) & tw_cell_span(cells.left - first.x, cells.right - first.x));
    uint32_t first_index = tw_rect_index(cells, first); /* It may wrap, and then wraps back. */
    if (page) write_owners(&job->owners, first_index, page, y, differing & own, now);
    for (turned &= own; turned;) {
        bool seen = now & turned & -turned;
        turned &= ~write_bits(&job->seen, first_index, turned & (seen ? now : then), seen);
    }
}

/* Replaces `runs` with what turns the land, as `then` saw it before this tick, into what `now`
 * sees. Returns whether there is any. */
static bool compare(const tw_world *world, const tw_chunk *chunk, const tw_vision *then,
                    const tw_vision *now, tw_land_runs *runs) {
    runs->owners.count = runs->seen.count = 0;
    comparison job = {chunk, then, now, {&runs->owners}, {&runs->seen}};
    tw_rect cells =
        now ? tw_rect_intersect(chunk->cells, tw_rect_union(then->seen, now->seen)) : chunk->cells;
    if (tw_rect_is_empty(cells)) return false;
    tw_rect pages = tw_rect_cover(cells, SIDE);
    measure(&job, &world->map->grid);
    for (int32_t y = cells.top; y < cells.bottom; y++)
        for (tw_point at = {pages.left, tw_floor_div(y, SIDE)}; at.x < pages.right; at.x++)
            compare_row(&job, tw_land_page_find(world, at), (tw_point){at.x * SIDE, y});
    return runs->owners.count || runs->seen.count;
}

const tw_land_runs *tw_land_shown(const tw_world *world, const tw_channel *channel) {
    static const tw_land_runs nothing;
    static const tw_vision blind;
    bool fog = world->config.fog;
    if (!world->territory || (fog ? !channel->land : channel->audience != TW_EVERYONE))
        return &nothing;
    tw_land_runs *runs = &world->territory->shown;
    compare(world, channel->chunk, &blind, fog ? &channel->land->vision : NULL, runs);
    return runs;
}

const tw_land_runs *tw_land_news(const tw_world *world, const tw_channel *channel) {
    return channel->land && channel->land->news_tick == world->tick ? &channel->land->news : NULL;
}

void tw_land_review(tw_world *world, tw_channel *channel) {
    if (!channel->land) {
        channel->land = tw_alloc(1, sizeof *channel->land);
        channel->land->unsent = world->config.fog;
    }
    tw_territory *territory = tw_territory_state(world);
    if (!channel->land->listed) tw_vec_push(&territory->reviewed, channel);
    channel->land->listed = true;
}

static void review_around(tw_world *world, tw_rect cells) {
    tw_rect chunks = tw_rect_cover(tw_grid_extent(&world->map->grid, cells),
                                   world->config.chunk_size * TW_BLOCK_UNITS);
    for (uint32_t i = 0; i < tw_rect_area(chunks); i++) {
        tw_chunk *chunk = tw_chunk_find(world, tw_rect_cell(chunks, i));
        if (!chunk) continue;
        if (!world->config.fog && chunk->common.viewer_count) tw_land_review(world, &chunk->common);
        for (tw_channel *channel = chunk->common.next; channel; channel = channel->next)
            if (channel->land && tw_rect_overlaps(channel->land->vision.seen, cells))
                tw_land_review(world, channel);
    }
}

static void update(tw_world *world, tw_channel *channel) {
    tw_channel_land *land = channel->land;
    const tw_vision *now = tw_fog_vision(channel);
    assert(now || !world->config.fog);
    if (!land->unsent &&
        compare(world, channel->chunk, now ? &land->vision : NULL, now, &land->news)) {
        land->news_tick = world->tick;
        tw_channel_touch(world, channel);
    }
    land->listed = land->unsent = false;
    if (!now) return;
    tw_vision_reset(&land->vision, now->cells);
    tw_vision_add(&land->vision, now);
}

void tw_territory_step(tw_world *world) {
    tw_territory *territory = world->territory;
    if (!territory) return;
    TW_EACH (page, &territory->unshown) review_around(world, tw_cell_page_bounds(&(*page)->passed));
    TW_EACH (channel, &territory->reviewed) update(world, *channel);
    TW_EACH (page, &territory->unshown) {
        (*page)->unshown = false;
        tw_land_page_prune(world, *page);
    }
    territory->unshown.count = territory->reviewed.count = 0;
}

void tw_land_clear_channel(tw_world *world, tw_channel *channel) {
    tw_channel_land *land = channel->land;
    if (!land) return;
    if (land->listed) {
        tw_channel *last = tw_vec_pop(&world->territory->reviewed);
        TW_EACH (each, &world->territory->reviewed)
            if (*each == channel) *each = last;
    }
    tw_vision_clear(&land->vision);
    tw_vec_clear(&land->news.owners);
    tw_vec_clear(&land->news.seen);
    free(land);
    channel->land = NULL;
}
