/* All the ways in which a world's map differs from its file: edited cells, wounded terrain, and
 * layers shown or hidden. world/edit.h makes the changes, and this keeps track of them, a page at a
 * time, for saving, checkpoints and reloads. What the map has no place for is kept until it has. */
#pragma once
#include "world/page.h"
#include "world/paging.h"

typedef struct {
    tw_layer_ref layer;
    bool hidden;
} tw_layer_visibility;

/* For this module, world/paging.c and world/reload.c. */
struct tw_edits {
    tw_table pages;           /* Those in memory. */
    TW_VEC(tw_point) unsaved; /* Each page that is, once. */
    uint64_t last_version;
    uint64_t history; /* A hash of the changes of this run, for replays to compare cheaply. */
    TW_VEC(tw_layer_visibility) visibilities;
    bool visibilities_unsaved;
    bool discarded;         /* Whatever has been saved is to be dropped. */
    bool generator_changed; /* Since the edits were last saved, before this run. */
    uint32_t hold_count;    /* While this is not 0, no page leaves memory. */
    bool carried;           /* Of a world that a reload has brought another's edits to. */
    tw_paging paging;
};

/* Made if need be. From then on, each tile layer has an original. */
struct tw_edits *tw_edits_of(tw_world *world);

/* NULL if it is not in memory; or, from the second, made if it is not. */
tw_page *tw_edits_find(const tw_world *world, tw_point at);
tw_page *tw_edits_page(tw_world *world, tw_point at);

/* Notes that a page, which must have been read, has changed. */
void tw_edits_touch(tw_world *world, tw_point at);

/* Adds to the history that `cells` of a layer were given `what`. */
void tw_edits_remember(tw_world *world, size_t layer, tw_rect cells, uint64_t what);

/* Makes a page what a record says; see tw_page_place. It is unsaved if that has changed the record.
 */
const char *tw_edits_place(tw_world *world, tw_point at, tw_bytes record);

/* Call after pages have been placed in a world that has not yet stepped. */
void tw_edits_note_placed(tw_world *world);

/* Puts the page's cells back as the file has them, in memory alone, and frees it. */
void tw_edits_drop(tw_world *world, tw_page *page);

/* Notes that a layer has been set to what it now is. */
void tw_edits_note_visibility(tw_world *world, size_t layer);

/* Reading replaces what there was, and shows or hides the layers. */
void tw_edits_archive_visibilities(tw_archive *archive, uint32_t tag, tw_world *world);

bool tw_edits_are_unsaved(const tw_world *world);

/* The whole, for a checkpoint, with the pages that are out of memory. Read it into a new world,
 * before its entities. */
void tw_edits_archive(tw_archive *archive, tw_world *world);

/* Lists what has no place, by layer, reason and tileset, and returns how many edited cells in
 * memory have one. A layer that was only shown or hidden has no cells. The names last until the
 * next edit.
 */
uint64_t tw_edits_survey(tw_world *world, tw_unplaced_list *unplaced);

void tw_edits_clear(tw_world *world);
