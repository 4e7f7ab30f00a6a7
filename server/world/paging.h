/* Letting the edited pages of a generated world leave memory. A read of a page that is out waits
 * for it to come back, so no result depends on which are in, and fetching ahead only saves time. */
#pragma once
#include "base/buffer.h"
#include "base/table.h"
#include "map/map.h"
#include "world/types.h"

enum { TW_PAGING_MAX_COORDINATE = INT32_MAX / 2 / TW_PAGE_SIDE }; /* Of a page, either way. */

/* What the index says of a page. One with wounds, or with edits that have no place, stays in. */
enum { TW_PAGE_UNEDITED, TW_PAGE_MAY_LEAVE, TW_PAGE_STAYS };

/* Whoever holds the saved records. */
typedef struct {
    void *context;
    /* Appends the record that was last saved of a page. */
    tw_status (*read)(void *context, const tw_world *world, tw_point page, tw_buffer *out,
                      tw_error *err);
    /* Starts on the same, for tw_paging_offer. Returns a ticket, which is not 0. */
    uint32_t (*fetch)(void *context, const tw_world *world, tw_point page);
    void (*complain)(void *context, const char *message);
} tw_pager;

typedef struct {
    tw_pager pager;
    tw_tiles *index;  /* A cell for each page, as it was last saved. NULL if nothing is saved. */
    tw_table tickets; /* Of the pages that are being fetched. */
    size_t sweep_cursor;
    uint64_t waits; /* How often a page was wanted before it had come. */

    bool is_copying;
    TW_VEC(tw_rect) uncopied; /* Regions of the index. */
    tw_table copies;          /* Of the records of pages that are out: each a tw_buffer. */
} tw_paging;

typedef TW_VEC(tw_point) tw_page_list;

/* Takes over `index`. Call it again when the world has a new map. */
void tw_paging_start(tw_world *world, tw_pager pager, tw_tiles *index);

/* Appends the pages that are saved, in no order. */
void tw_paging_list_saved(const tw_world *world, tw_page_list *pages);

/* Replaces `out` with a saved record; or empties it, complains and fails. */
tw_status tw_paging_read(const tw_world *world, tw_point page, tw_buffer *out, tw_error *err);

/* Copies the records of pages that are out, so that tw_paging_read needs no pager. Spends *budget,
 * in reads, and returns whether it has them all. No page leaves until the copies are dropped. */
bool tw_paging_copy_cold(tw_world *world, size_t *budget);
void tw_paging_drop_copies(tw_world *world);

/* Brings in the saved pages among `cells`. Fails if one cannot be read: it then shows what the file
 * has, and must not be changed. */
tw_status tw_paging_require(tw_world *world, tw_rect cells, tw_error *err);

/* Takes a fetched record, unless the ticket is out of date. `record` is NULL if the fetch failed.
 */
void tw_paging_offer(tw_world *world, tw_point page, uint32_t ticket, const tw_bytes *record);

/* What the index should say of a page that is in memory. */
uint32_t tw_paging_mark(tw_world *world, tw_point at);

/* Lets a page go if it can come back. */
void tw_paging_release(tw_world *world, tw_point at);

/* Call between ticks. Fetches ahead of some players, and lets some cold pages go. */
void tw_paging_tend(tw_world *world);

void tw_paging_clear(tw_paging *paging);
