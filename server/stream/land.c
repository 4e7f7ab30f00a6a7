#include "stream/land.h"

#include "checksum.h"
#include "world/land/showing.h"

typedef struct {
    uint32_t first, end, value;
} run;

/* Moves `it`, which starts zeroed, on to the run at *at. Past the last, that is of no cell. */
static bool next_run(const tw_runs *runs, size_t *at, run *it) {
    if (*at == runs->count) {
        *it = (run){UINT32_MAX, UINT32_MAX};
        return false;
    }
    const uint32_t *values = &runs->items[*at];
    *it = (run){it->end + values[0], it->end + values[0] + values[1], values[2]};
    *at += TW_RUN_VALUES;
    return true;
}

static bool has_banner(const Tileward__Land *land, tw_guild_id guild) {
    for (size_t i = land->n_banners; i--;)
        if (land->banners[i]->guild == guild) return true;
    return false;
}

/* It borrows `runs`. NULL if there are none. */
static Tileward__Land *message_of(const tw_world *world, const tw_land_runs *runs,
                                  tw_arena *scratch) {
    if (!runs || (!runs->owners.count && !runs->seen.count)) return NULL;
    Tileward__Land *land = tw_wire_new(scratch, &tileward__land__descriptor);
    land->owners = runs->owners.items;
    land->n_owners = runs->owners.count;
    land->seen = runs->seen.items;
    land->n_seen = runs->seen.count;
    land->banners = tw_arena_alloc(scratch, land->n_owners / TW_RUN_VALUES, sizeof *land->banners);
    run it = {0};
    for (size_t at = 0; next_run(&runs->owners, &at, &it);) {
        if (!it.value || has_banner(land, it.value)) continue;
        Tileward__Banner *banner = tw_wire_new(scratch, &tileward__banner__descriptor);
        banner->guild = it.value;
        banner->name = (char *)tw_guilds_name(world->guilds, it.value);
        land->banners[land->n_banners++] = banner;
    }
    return land;
}

void tw_land_delta(const tw_world *world, const tw_channel *channel, Tileward__Delta *delta,
                   tw_batch *batch, tw_arena *scratch) {
    const tw_land_runs *news = tw_land_news(world, channel);
    delta->land = message_of(world, news, scratch);
    run it = {0};
    for (size_t at = 0; news && next_run(&news->owners, &at, &it);) {
        tw_point middle = tw_rect_cell(channel->chunk->cells, (it.first + it.end) / 2);
        tw_vec_push(&batch->spots, tw_grid_centre(&world->map->grid, middle));
    }
}

void tw_land_snapshot(const tw_world *world, const tw_channel *channel,
                      Tileward__Snapshot *snapshot, tw_arena *scratch) {
    snapshot->land = message_of(world, tw_land_shown(world, channel), scratch);
}

uint32_t tw_land_checksum(const tw_world *world, const tw_channel *channel) {
    const tw_land_runs *runs = tw_land_shown(world, channel);
    /* Under fog, no cell is shown to be owned that is not seen. */
    const tw_runs *outer = world->config.fog ? &runs->seen : &runs->owners;
    tw_checksum sum = {0};
    run cells = {0}, owned = {0};
    for (size_t at = 0, owned_at = 0; next_run(outer, &at, &cells);) {
        for (uint32_t cell = cells.first; cell < cells.end; cell++) {
            if (cell >= owned.end) next_run(&runs->owners, &owned_at, &owned);
            tw_checksum_land(&sum, cell, cell >= owned.first ? owned.value : 0, world->config.fog);
        }
    }
    return tw_checksum_settle(&sum);
}
