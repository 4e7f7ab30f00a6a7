/* The few entities that a monster hates most. A zeroed list is empty. */
#pragma once
#include "world/types.h"

enum { TW_MAX_FOES = 8 };
#define TW_MAX_THREAT (INT64_MAX / 4)

typedef struct {
    uint32_t count;
    struct tw_foe {
        tw_entity_id id;
        int64_t threat;
    } items[TW_MAX_FOES]; /* The first is the one that it fights. */
} tw_foes;

/* In a full list, a newcomer takes the place of the least hated but the first. The first is
 * displaced only by a tenth more threat, so that a monster does not dither between two. */
void tw_foes_add(tw_foes *foes, tw_entity_id id, int64_t threat);

/* Drops the first, for the most hated of the rest. */
void tw_foes_drop_first(tw_foes *foes);
