/* What a held channel shows of marches: the steps in its chunk that its audience may see and that
 * are not past. Steps pass without a word, on the client as here, so a march that ends under fog
 * changes nothing for those who saw an earlier part of it. */
#pragma once
#include "base/buffer.h"
#include "world/march/steps.h"
#include "world/types.h"

typedef struct {
    tw_entity_id id;
    tw_stretches stretches;        /* As they were last sent, so some may be past. */
    uint64_t end;                  /* Of the last of those; 0 if there are none. */
    uint64_t news_tick, look_tick; /* The last on which it changed, and its look did. */
    tw_point place;                /* Of that change. */
    /* For the stream: how a snapshot has it, until that beat. Any change makes that 0. */
    tw_buffer memo;
    uint64_t memo_until;
} tw_shown_march;

struct tw_channel_marches {
    /* By id. Those that have ended linger, and their entities may be gone. */
    TW_VEC(tw_shown_march) marches;
    uint64_t news_tick;
};

/* Call before a world's first march. */
void tw_shown_begin(tw_world *world);
