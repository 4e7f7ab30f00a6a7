/* One square of TW_PAGE_SIDE cells, through all layers, that is not as the map's file has it. The
 * map holds its tiles. Its record says the same without them, and is what is saved, checkpointed
 * and carried over a reload. Only world/edits.h and its like use this. */
#pragma once
#include "world/overlay.h"
#include "world/terrain.h"

typedef struct {
    tw_point at;
    tw_wounds wounds; /* The terrain's, in no order. */
    /* What comparing the map with its file would miss: edits that have no place in it, and those
     * that it has come to agree with, which must outlast the next change to it. */
    TW_VEC(tw_overlay) kept;

    bool stale; /* The next three are out of date. */
    tw_buffer record;
    uint64_t cell_count; /* Of edits that have a place. */
    bool has_unplaced;

    bool unsaved;
    bool unreadable;  /* Its saved record could not be had, and so must never be replaced. */
    uint64_t version; /* Differs after each change. */
    uint64_t used_tick;
} tw_page;

/* Brings the record up to date. It is empty if the page is as the file has it. */
void tw_page_capture(tw_world *world, tw_page *page);

/* Makes the page what `record` says, and captures it, telling no chunk or body. Returns NULL; or
 * what is wrong with the record, having changed nothing. */
const char *tw_page_place(tw_world *world, tw_page *page, tw_bytes record);

/* Forgets what is kept for `cells` of a layer, or of any if that is -1. Returns whether any was. */
bool tw_page_supersede(const tw_map *map, tw_page *page, ptrdiff_t layer, tw_rect cells);

/* Kept edits and wounds of one overlay that have no place, all for one reason. */
typedef struct {
    enum { TW_NO_LAYER, TW_NO_TILE, TW_OFF_THE_MAP } reason;
    const char *layer, *tileset; /* Borrowed. The second is NULL but for TW_NO_TILE. */
    uint64_t cell_count;
    tw_rect bounds;
} tw_unplaced;

typedef TW_VEC(tw_unplaced) tw_unplaced_list;

/* Adds to the entry with the same reason and names, or else to the list. */
void tw_page_list_unplaced(const tw_map *map, const tw_page *page, tw_unplaced_list *list);

/* Frees it, and leaves the map and the terrain alone. */
void tw_page_destroy(tw_page *page);
