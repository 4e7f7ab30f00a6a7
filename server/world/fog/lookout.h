/* A lookout lists all by which one audience may see into one chunk, so that working out its sight
 * there costs nothing for what is elsewhere, or is another's. */
#pragma once
#include "world/fog/state.h"

/* The part of a march that is within sight of the chunk. It has all that a beat needs of the
 * marcher, which is seldom in the cache. */
typedef struct {
    tw_presence *marcher;
    uint64_t first_beat, end_beat;
    const uint32_t *codes; /* Of the whole way. */
    uint32_t code_count;
    int32_t sight_steps;
    tw_march_step step; /* No later than the one that it was on at the chunk's last beat. */
} tw_lookout_passage;

struct tw_lookout {
    tw_audience side;
    tw_point chunk;
    tw_view *view; /* Or NULL. */
    TW_VEC(tw_presence *) standing;
    TW_VEC(tw_lookout_passage) passing;
    bool land_is_stale;
    tw_vision land; /* What its land sees, over more than the chunk's cells. */
};

/* NULL if there is none, and then the audience sees nothing there. */
tw_lookout *tw_lookout_find(const tw_fog *fog, tw_audience side, tw_point chunk);

/* Made if need be. */
tw_lookout *tw_lookout_get(tw_fog *fog, tw_audience side, tw_point chunk);

/* Frees it if it lists nothing and has no view. */
void tw_lookout_retire(tw_fog *fog, tw_lookout *lookout);

/* Frees them all. No presence may be listed, and no view exist. */
void tw_lookouts_clear(tw_fog *fog);

/* The chunks whose channels could show something that is within `steps` of `cell`. */
tw_rect tw_lookout_reach(const tw_world *world, tw_point cell, int32_t steps);

/* Lists an entity by its `reach` or its `way`; and takes it off every list. */
void tw_lookouts_post(tw_world *world, tw_presence *presence);
void tw_lookouts_recall(tw_world *world, tw_presence *presence);

/* Has its view, if it has one, work out all of its vision again. */
void tw_lookout_alert(tw_fog *fog, const tw_lookout *lookout);

/* The chunk has its beat on each tick that leaves this over when divided by the tick rate. */
uint32_t tw_lookout_phase(const tw_world *world, tw_point chunk);

/* The chunk's last beat, in a march's beats. */
uint64_t tw_lookout_last_beat(const tw_world *world, tw_point chunk);

/* These take NULL for a lookout, and need every presence to be settled. */
bool tw_lookout_sees(const tw_world *world, tw_lookout *lookout, tw_point cell);

/* The first replaces `out` with what land and standing entities see. The second adds what marchers
 * do, and returns whether any of those is near, with anything left for it to see. */
void tw_lookout_survey(const tw_world *world, tw_lookout *lookout, tw_point chunk, tw_vision *out);
bool tw_lookout_add_glimpses(const tw_world *world, tw_lookout *lookout, tw_vision *out);
