/* Passes as routes see them: as walls, to the bodies that they bar. Most paths meet none, and are
 * found by the finder that all bodies share. The rest are found again by a second one, whose walls
 * are changed to suit each body that asks. */
#pragma once
#include "path/course.h"
#include "path/pillar.h"
#include "world/contact/fence.h"

/* Who is on the way, and where to. A pass that the body is in is no wall until it has left. One
 * that holds its goal, and that it is not in, is no wall at all. */
typedef struct {
    tw_guild_id guild;
    tw_slab body;
    tw_point goal;
} tw_papers;

typedef struct {
    tw_entity_id pass; /* 0 if it is open. */
    tw_rect box;
} tw_closure;

/* A zeroed one is ready. It has no effect on what happens. */
typedef struct {
    tw_world *world;
    tw_papers papers;
    tw_entity_id sought; /* The pass that is no wall at all, or 0. */
    tw_pillar pillar;
    tw_finder *finder;
    TW_VEC(tw_closure) closures; /* For each pass, as the finder has it. */
} tw_detours;

/* What bars this body. It lasts until the next call, or until the world changes. */
tw_barriers tw_detours_barriers(tw_detours *detours, tw_world *world, tw_papers papers);

/* Call it whenever walls or costs change, with a box around the change. */
void tw_detours_forget(tw_detours *detours, tw_rect box);

void tw_detours_clear(tw_detours *detours);
