/* What the files of this folder share about territory. */
#pragma once
#include "world/land/showing.h"
#include "world/land/territory.h"
#include "world/world.h"

/* One guild's part of a page. */
typedef struct {
    tw_guild_id guild;
    tw_cell_page *cells;
} tw_land_share;

typedef TW_VEC(tw_land_share)
    tw_land_shares; /* By guild. None is empty, and no two have a cell in common. */

typedef struct {
    tw_cell_page owned;    /* By anyone. */
    tw_land_shares shares; /* Their cells are pages of the guilds' estates. */
    uint64_t revision;

    /* Each of these goes with a list of the territory's. The page stays while it is in either. */
    bool ceded, unshown;
    tw_land_shares before;            /* If ceded: copies, from when cessions were last taken. */
    tw_cell_page shown_owned, passed; /* If unshown: what was owned, and has since changed hands. */
} tw_land_page;

typedef struct {
    tw_cellset cells;
    uint64_t count;
} tw_estate;

typedef struct tw_territory {
    tw_table pages;   /* By tw_table_key. */
    tw_table estates; /* By guild. None is empty. */
    uint64_t last_revision;
    TW_VEC(tw_land_page *) ceded, unshown;
    tw_cells unsaved;              /* Pages, which may be gone. */
    tw_table unsaved_keys;         /* The same, as its keys. */
    TW_VEC(tw_channel *) reviewed; /* For the next step. */
    tw_land_runs shown;            /* For tw_land_shown. */
} tw_territory;

/* Each makes what it returns, if need be. */
tw_territory *tw_territory_state(tw_world *world);
tw_land_page *tw_land_page_make(tw_world *world, tw_point at);

/* NULL if there is none. */
static inline tw_land_page *tw_land_page_find(const tw_world *world, tw_point at) {
    return world->territory ? tw_table_get(&world->territory->pages, tw_table_key(at.x, at.y))
                            : NULL;
}

/* Gives a guild cells that are free, and tells only the fog. */
void tw_land_page_grant(tw_world *world, tw_land_page *page, tw_guild_id guild,
                        const tw_cell_page *cells);

/* Frees the page, if it has no land and is in no list. */
void tw_land_page_prune(tw_world *world, tw_land_page *page);
