/* What a held channel shows of marches: the steps in its chunk that its audience may see and that
 * are not past. Steps pass without a word, on the client as here, so a march that ends under fog
 * changes nothing for those who saw an earlier part of it.
 *
 * A channel keeps none of that. It follows from the chunk's traffic and the channel's sight, and
 * news from how those two were before, so a camera that pans leaves nothing to build or free. */
#pragma once
#include "base/arena.h"
#include "world/march/steps.h"
#include "world/types.h"

typedef struct {
    tw_entity_id id;
    tw_stretches stretches; /* With none, it is no longer shown, and its entity may be gone. */
    uint32_t entity_index;
    bool with_look; /* Viewers lack it. */
    tw_point place; /* Of the change, if it is news. */
} tw_shown_march;

/* By id. */
typedef struct {
    const tw_shown_march *items;
    size_t count;
} tw_shown_marches;

/* All that it shows. That lasts until the next call, or until `scratch` or a march changes. */
tw_shown_marches tw_shown_all(const tw_world *world, const tw_channel *channel, tw_arena *scratch);

/* What this tick has changed of that. It lasts until a march changes. */
tw_shown_marches tw_shown_news(const tw_world *world, const tw_channel *channel);
