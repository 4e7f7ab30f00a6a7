/* A client's copy of the marches that its channels show. Each channel shows a part of a march, and
 * the parts of one are linked, so that it can be drawn as a whole. */
#pragma once
#include "base/table.h"
#include "wire.h"

/* A part that is past is kept this long, for a game that draws behind the mirror. */
enum { TW_MIRROR_MARCH_KEPT_TICKS = 64 };

typedef struct tw_mirror_march {
    Tileward__March *shown; /* Always with its look, and with valid stretches. */
    uint64_t end;           /* The beat on which the last of those ends. */
    struct tw_mirror_march *next;
} tw_mirror_march;

/* In the calls below, `all` has the first part of each march, and `own` has one channel's parts.
 * Both are by entity. */

/* False if a change makes no sense. */
bool tw_mirror_marches_take(tw_table *all, tw_table *own, Tileward__March *const *changes,
                            size_t count, const tw_grid *grid, uint64_t tick);

/* Drops the parts that have ended by `beat`. With UINT64_MAX, `own` is left holding no memory. */
void tw_mirror_marches_drop(tw_table *all, tw_table *own, uint64_t beat);

uint32_t tw_mirror_marches_checksum(const tw_table *own, uint64_t tick);

/* The first step, in any of the parts from `first` on, that ends after `beat`; and the part that
 * has it, or NULL. If it starts later than `beat`, the marcher is out of view until then. */
const tw_mirror_march *tw_mirror_march_step(const tw_mirror_march *first, uint64_t beat,
                                            tw_march_step *out);
