/* Finds which of a changing set of boxes overlap another. Boxes are filed in hashed lattices, each
 * coarser than the last, so that one of any size is in only a few squares. */
#pragma once
#include "base/table.h"
#include "base/vec.h"
#include "motion/geometry.h"

enum { TW_BOX_INDEX_LEVELS = 11 };

/* A zeroed one is empty. It does not own its items. */
typedef struct {
    int finest; /* The first level to use. 1 suits an index that is searched with large boxes. */
    size_t count;
    uint32_t used; /* A bit for each level that has anything. */
    tw_table levels[TW_BOX_INDEX_LEVELS];
} tw_box_index;

typedef TW_VEC(void *) tw_box_hits;

/* Refiles `item`, which was last filed under `from`. An empty box stands for not being filed. */
void tw_box_index_move(tw_box_index *index, void *item, tw_rect from, tw_rect to);

/* Replaces `hits` with the items whose boxes overlap `box`, each once and in no useful order. */
void tw_box_index_search(const tw_box_index *index, tw_rect box, tw_box_hits *hits);

void tw_box_index_clear(tw_box_index *index);
