/* Ways from cell to cell, for marches, which have no size; docs/paths.md has the rules.
 *
 * A step is as for tw_grid_steps. It is open unless a wall lies between the centres of its cells.
 * A diagonal between squares cuts the corner of no wall and no pass. Every step can be taken back.
 *
 * A wayfinder keeps what it has read of the map, within a limit on memory. No answer depends on
 * that, not even the work that it is said to have taken. */
#pragma once
#include "map/walls/canvas.h"
#include "path/finder.h"

/* A step's effort is its length in tiles (1 on hexagons), times the mean cost of its two cells,
 * times this. */
enum { TW_EFFORT_TILE = 12800 };

typedef struct tw_wayfinder tw_wayfinder;

/* What lies on the map besides its own walls. Either call may be NULL. */
typedef struct {
    /* Appends the walls that touch `blocks`, such as closed gates. */
    void (*walls)(const void *context, tw_rect blocks, tw_patches *out);
    /* Appends each of `cells` that is part of a pass, in any order. It may append others too. */
    void (*passes)(const void *context, tw_rect cells, tw_points *out);
    const void *context;
} tw_way_source;

/* Who may step onto a cell of a pass, and from where. It is asked about no other step, and nothing
 * that it says is kept. Any cell that is in no pass may stand for `from`, if that is in none. If
 * zeroed, anyone may. */
typedef struct {
    bool (*allows)(const void *context, tw_point from, tw_point to);
    const void *context;
} tw_way_permit;

typedef struct {
    /* TW_PATH_TOO_FAR only on a vast map or in a huge maze: ask again from the end of the way. */
    tw_path_outcome outcome;
    uint32_t work; /* In cells expanded, or the like: ten or twenty to a microsecond. */
    /* Every cell from the start to the end; none if there is no way. `efforts[i]` is that of the
     * step onto `cells[i]`, and 0 for the first. Both last until the next call. */
    const tw_point *cells;
    const uint32_t *efforts;
    size_t count;
    uint64_t effort; /* Of them all. */
} tw_way;

/* Borrows the map. Reads nothing yet. */
tw_wayfinder *tw_wayfinder_create(const tw_map *map, tw_way_source source);
void tw_wayfinder_destroy(tw_wayfinder *finder);

/* Sees that so many more cells of the map are read ahead of need, unless it is vast. A search reads
 * what it lacks, at about 50 ns a cell. After a large change this goes over the map again. */
void tw_wayfinder_prepare(tw_wayfinder *finder, uint32_t cells);

/* Call it whenever walls or costs change, or a pass is built or removed, with a box around the
 * change in units. It need not be told when a pass changes hands. */
void tw_wayfinder_forget(tw_wayfinder *finder, tw_rect box);

/* The same, if only costs may have changed. */
void tw_wayfinder_forget_costs(tw_wayfinder *finder, tw_rect box);

/* Any cells may be given. There is no way from or to a wall, or off the map. */
tw_way tw_wayfinder_find(tw_wayfinder *finder, tw_point from, tw_point to, tw_way_permit permit);

/* The effort of one step as things now are; 0 if it is closed, or the cells are not a step apart.
 */
uint32_t tw_wayfinder_step(tw_wayfinder *finder, tw_point from, tw_point to, tw_way_permit permit);
