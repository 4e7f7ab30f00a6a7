/* What the few bots with mirrors have seen, for the many without. It keeps a sample of each guild
 * in each square of ground, so a question costs the same in any crowd. */
#pragma once
#include "c/briefing.h"
#include "c/mirror.h"

enum { TW_SIGHTINGS_SQUARES = 4096, TW_SIGHTINGS_SAMPLE = 16 };

typedef struct {
    uint64_t entity, tick;
    tw_point position;
    uint32_t guild;
    bool player;
} tw_sighting;

/* Zeroed, it has seen nothing. */
typedef struct {
    tw_sighting squares[TW_SIGHTINGS_SQUARES][TW_SIGHTINGS_SAMPLE];
} tw_sightings;

/* Notes all in the mirror that is alive, can move and can be hurt. */
void tw_sightings_survey(tw_sightings *sightings, const tw_mirror *mirror);

/* The nearest enemy or monster seen within a few tiles shortly before `tick`, or NULL. It lasts
 * until the next survey. */
const tw_sighting *tw_sightings_find_foe(const tw_sightings *sightings, const tw_briefing *briefing,
                                         tw_point from, uint64_t tick);
