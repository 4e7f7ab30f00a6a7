/* What one guild's bots with mirrors have seen of a game of conquest, for those without. It keeps a
 * sample, so a question costs the same on any map. */
#pragma once
#include "base/random.h"
#include "c/briefing.h"
#include "c/mirror.h"

enum { TW_INTEL_SAMPLE = 32, TW_INTEL_FRESH_TICKS = 300 };

typedef enum {
    TW_LEAD_BORDER,     /* A cell of the guild's land, beside open ground that is nobody's. */
    TW_LEAD_CAMP,       /* Whoever has it. */
    TW_LEAD_FLAG,       /* A rival's, near enough to the guild's land to be attacked. */
    TW_LEAD_STRONGHOLD, /* Likewise a fortress or the shrine; or a fort or pass, anywhere. */
    TW_LEAD_KINDS
} tw_lead_kind;

typedef struct {
    uint64_t entity; /* 0 for a border. */
    tw_point cell;
    uint64_t stale_tick;
} tw_lead;

/* Zeroed, it knows nothing. */
typedef struct {
    tw_lead leads[TW_LEAD_KINDS][TW_INTEL_SAMPLE];
} tw_intel;

/* Notes what the mirror holds for the player's guild, and forgets what it shows to be over. */
void tw_intel_survey(tw_intel *intel, const tw_mirror *mirror, const tw_briefing *briefing);

/* The nearest to `cell` of a few fresh leads, drawn at random; or NULL if there are none. */
const tw_lead *tw_intel_draw(const tw_intel *intel, tw_lead_kind kind, const tw_grid *grid,
                             tw_point cell, uint64_t tick, tw_random *random);
