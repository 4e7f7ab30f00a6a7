/* The summaries that a zoomed-out client has been sent. */
#pragma once
#include "base/table.h"
#include "wire.h"

enum { TW_ATLAS_SIDE = 4, TW_ATLAS_PARTS = TW_ATLAS_SIDE * TW_ATLAS_SIDE };

typedef struct {
    uint32_t terrain[TW_ATLAS_PARTS], owners[TW_ATLAS_PARTS]; /* Row by row. */
    Tileward__Summary *summary;                               /* The last, for the rest of it. */
} tw_atlas_page;

/* Zeroed, it is empty. */
typedef struct {
    tw_table pages; /* By tw_table_key of the chunk. */
} tw_atlas;

void tw_atlas_clear(tw_atlas *atlas);

/* False if the summaries make no sense. */
bool tw_atlas_take(tw_atlas *atlas, const Tileward__Summaries *summaries);

/* NULL if there is none. */
const tw_atlas_page *tw_atlas_find(const tw_atlas *atlas, tw_point chunk);
