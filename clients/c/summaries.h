/* The summaries that a zoomed-out client has been sent. */
#pragma once
#include "base/table.h"
#include "wire.h"

enum {
    TW_MIRROR_SUMMARY_SIDE = 4,
    TW_MIRROR_SUMMARY_PARTS = TW_MIRROR_SUMMARY_SIDE * TW_MIRROR_SUMMARY_SIDE
};

typedef struct {
    uint32_t terrain[TW_MIRROR_SUMMARY_PARTS], owners[TW_MIRROR_SUMMARY_PARTS]; /* Row by row. */
    Tileward__Summary *summary; /* The last, for the rest of it. */
} tw_mirror_summary;

/* Zeroed, it is empty. */
typedef struct {
    tw_table pages; /* By tw_table_key of the chunk. */
} tw_mirror_summaries;

void tw_mirror_summaries_clear(tw_mirror_summaries *summaries);

/* False if the summaries make no sense. */
bool tw_mirror_summaries_take(tw_mirror_summaries *summaries, const Tileward__Summaries *news);

/* NULL if there is none. */
const tw_mirror_summary *tw_mirror_summaries_find(const tw_mirror_summaries *summaries,
                                                  tw_point chunk);
