/* Makes a way look as if it were drawn with a ruler, wherever that costs nothing. */
#pragma once
#include "path/ways/legs.h"

/* Replaces `out` with a way between the same ends that takes no more effort. Returns how many
 * steps it tried. */
uint32_t tw_straighten(tw_way_atlas *atlas, const tw_way_strides *way, tw_way_permit permit,
                       tw_way_strides *out);
