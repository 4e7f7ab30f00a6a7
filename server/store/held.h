/* Scopes whose records are kept in memory too. Only the calls that take a tw_holding are for use
 * outside the store. */
#pragma once
#include "store/clerk.h"

typedef struct {
    TW_VEC(tw_holding *) scopes;
    tw_clerk *loader; /* Made by the first hold. */
} tw_holdings;

/* NULL unless all of the scope's records of that kind are held, or of every kind if it is NULL. */
const tw_holding *tw_held_find(const tw_holdings *held, const char *scope, const char *kind);

/* How many records the scope had when it was read. */
size_t tw_held_count(const tw_holding *holding);

/* As tw_store_get and tw_store_scan. */
tw_status tw_held_get(const tw_holding *holding, tw_record_id id, tw_buffer *out, tw_error *err);
tw_status tw_held_scan(const tw_holding *holding, const char *kind, tw_record_visitor *visit,
                       void *context, tw_error *err);

/* Takes in a commit as it is submitted. */
void tw_held_apply(tw_holdings *held, const tw_commit *commit);

/* Starts the reads that were waiting for the last commit, once it is written. */
void tw_held_tend(tw_store *store);

void tw_held_clear(tw_holdings *held);
