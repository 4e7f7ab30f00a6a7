/* Ways that may have closed. A change only casts doubt on the marches that go near it. Each is then
 * checked before it takes a step that is in doubt, or else on its turn, which is also when it looks
 * for another way. Turns are spread out by id and not by a shared budget, so that no marcher's
 * tells of another, which fog may hide. */
#pragma once
#include "world/march/state.h"

/* Doubts all of a march's steps from `beat` on. */
void tw_doubts_cast(tw_world *world, tw_march *march, uint64_t beat);

/* Doubts the marches through passes that have closed to them since the last step. */
void tw_doubts_watch_passes(tw_world *world);

/* Acts on a doubt that has fallen due. */
void tw_doubts_settle(tw_world *world, tw_march *march);

/* Whether all of its cells are on the map. */
bool tw_doubts_way_fits(const tw_map *map, const tw_stretch *way);

/* Doubts a march that was planned on another map, or may have been. If its way does not even lie on
 * this one, it starts again from the nearest cell. It must be in the index only if `filed`. */
void tw_doubts_refit(tw_world *world, tw_march *march, uint64_t beat, bool filed);
