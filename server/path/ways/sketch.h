/* A way in outline: the regions that it crosses, found by A* from anchor to anchor. */
#pragma once
#include "path/ways/atlas.h"

typedef struct {
    tw_region *region;
    uint64_t effort; /* From the first anchor to this one. */
    uint32_t from;   /* The index of the note that it was reached from. */
    bool expanded;
} tw_sketch_note;

/* A zeroed one is ready, and serves any number of searches. */
typedef struct {
    TW_VEC(tw_sketch_note) stages; /* The result, from the start on. */
    uint32_t expanded;             /* How many regions it took. */

    TW_VEC(tw_sketch_note) notes;
    TW_VEC(tw_region *) flood;
} tw_sketch;

void tw_sketch_clear(tw_sketch *sketch);

/* Meanwhile it floods from the goal, so that an enclosure at either end is found in time that
 * follows its own size. After `limit` regions, it settles for the one that is nearest the goal. */
tw_path_outcome tw_sketch_find(tw_sketch *sketch, tw_way_atlas *atlas, tw_region *start,
                               tw_region *goal, tw_way_permit permit, uint32_t limit);
