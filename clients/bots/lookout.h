/* What the few bots with mirrors have seen, for the many without. It keeps a sample of each guild
 * in each square of ground, so a question costs the same in any crowd. */
#pragma once
#include "c/briefing.h"
#include "c/mirror.h"

enum { TW_LOOKOUT_SQUARES = 4096, TW_LOOKOUT_SAMPLE = 16 };

typedef struct {
    uint64_t entity, tick;
    tw_point position;
    uint32_t guild;
    bool player;
} tw_sighting;

/* Zeroed, it has seen nothing. */
typedef struct {
    tw_sighting squares[TW_LOOKOUT_SQUARES][TW_LOOKOUT_SAMPLE];
} tw_lookout;

/* Notes all in the mirror that is alive, can move and can be hurt. */
void tw_lookout_survey(tw_lookout *lookout, const tw_mirror *mirror);

/* The nearest enemy or monster seen within a few tiles shortly before `tick`, or NULL. It lasts
 * until the next survey. */
const tw_sighting *tw_lookout_find_foe(const tw_lookout *lookout, const tw_briefing *briefing,
                                       tw_point from, uint64_t tick);
