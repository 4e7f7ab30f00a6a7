/* Shortest paths on one map, for bodies of any size; docs/paths.md has the rules.
 *
 * A finder keeps what it has worked out, within a limit on memory. No answer depends on that, not
 * even the work that it is said to have taken: each follows from the map and the question alone. */
#pragma once
#include "path/search.h"

enum {
    TW_FINDER_MAX_WITHIN = 32 * TW_TILE_UNITS,
    TW_FINDER_ROUND_WORK = 20000,
    TW_FINDER_SMALL_CELLS = 256 * 256, /* These can all be read in a millisecond or two. */
};

typedef struct tw_finder tw_finder;

/* How far a search may go. */
typedef struct {
    uint32_t work;
    /* Jumps take five times as long to find as to follow. If this is not 0, a search by jumps stops
     * after so many times TW_FINDER_ROUND_WORK. Asked again with one more, it finds what it did
     * before still kept, and so has only one round's worth of new jumps to find. */
    uint32_t round;
} tw_limits;

/* Its nodes are those of tw_lattice_of, for the finder's physics and this size. */
typedef struct {
    tw_point size;
    tw_point from, to;
    /* If `within_units` is not 0, any node that near to `position` will do as well as `to`, which
     * must be the node nearest to it or a neighbour of that. More than the limit counts as that. */
    tw_point position;
    int32_t within_units;
    tw_limits limits;
    tw_turnstiles turnstiles;
} tw_question;

typedef enum {
    TW_PATH_FOUND,
    TW_PATH_NONE,
    TW_PATH_TOO_FAR, /* The work ran out. The path leads as near to the goal as the search came. */
    TW_PATH_NOT_YET, /* The round is over, and there is no path. */
} tw_path_outcome;

typedef struct {
    tw_path_outcome outcome;
    tw_length length; /* With each step weighted by its terrain. */
    uint32_t work;    /* In nodes expanded, or the like. */
    /* The start, each node at which the path turns, and the end. They last until the next call. */
    const tw_point *nodes;
    size_t node_count;
    uint32_t likely_work; /* What it will have taken besides, unless others went the same way. */
} tw_path;

/* Borrows the map. */
tw_finder *tw_finder_create(const tw_map *map, const tw_physics *physics, tw_wall_source walls);
void tw_finder_destroy(tw_finder *finder);

/* Fails, saying why, if bodies that move like this cannot follow paths. */
tw_status tw_finder_check(const tw_physics *physics, tw_error *err);

/* Whether no terrain on the line between two positions costs more than the map's cheapest, so that
 * no way round could be better. */
bool tw_finder_is_cheapest(tw_finder *finder, tw_point size, tw_point from, tw_point to);

/* Whether the map is so large that building what one search needs could hold up a tick, and yet
 * small enough that all of it can be kept. */
bool tw_finder_is_worth_preparing(const tw_map *map);

/* Builds a sector that later searches may need, for bodies of this size and of those that it has
 * met. It changes no answer. Returns false, having done nothing, if no more is worth building. */
bool tw_finder_prepare(tw_finder *finder, tw_point size);

bool tw_finder_has_costs(const tw_finder *finder);

/* Call it whenever walls or costs change, with a box around the change. */
void tw_finder_forget(tw_finder *finder, tw_rect box);

/* Both ends must be within the limit of the coordinates. */
tw_path tw_finder_find(tw_finder *finder, const tw_question *question);
