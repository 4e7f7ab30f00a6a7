/* Saving how maps differ from their files. A map's scope has a record for each edited page, an
 * index of those, and one record for its layers and what it was generated from. */
#pragma once
#include "realm/realm.h"
#include "store/store.h"

#define TW_PAGE_KIND "page"

typedef struct tw_pages tw_pages;

/* Both must outlast it, and it must outlast the last step of a world and poll of the store. */
tw_pages *tw_pages_create(tw_store *store, const tw_realm *realm);
void tw_pages_destroy(tw_pages *pages);

/* For each world that is to be saved, once its tick is set and before anything is put in it. Unless
 * it is `fresh`, restores its edits, and logs those that have no place. Of a generated world it
 * reads only the pages that must stay in memory, unless the generator has changed. */
tw_status tw_pages_load(tw_pages *pages, tw_world *world, bool fresh, tw_error *err);

/* Has a world that is in no realm read its pages from `records`, so that another thread may have
 * it; or from the store again, if that is NULL. */
void tw_pages_read_from(tw_pages *pages, tw_world *world, const tw_holding *records);

/* Adds what has changed. Submit the commit before the next tw_pages_tend. */
void tw_pages_collect(tw_world *world, tw_commit *commit);

/* Call after each tick. Fetches pages ahead of players, and lets cold ones go. */
void tw_pages_tend(tw_pages *pages);
