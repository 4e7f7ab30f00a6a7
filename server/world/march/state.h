/* What the parts of this folder share. */
#pragma once
#include "base/agenda.h"
#include "path/ways/wayfinder.h"
#include "world/march/march.h"
#include "world/march/steps.h"
#include "world/world.h"

enum { TW_MARCH_MAX_STEPS = 4096 }; /* Of a way. A longer march takes one after another. */

/* Who may know of a marcher. */
typedef struct {
    tw_audience side;
    tw_audience audience; /* Whose channels show all of its way. */
    bool glimpsed;        /* Other audiences are shown the steps that they see. */
} tw_march_cover;

/* A march, as one of the chunks that it crosses lists it. It has what most searches turn on, so
 * that they need not look at the march. */
typedef struct {
    struct tw_march *march;
    tw_entity_id id;
    /* Its steps in the chunk lie between these beats. They are 0 if those include its first, and
     * TW_NEVER if its last. */
    uint64_t since, until;
    tw_rect cells; /* Holds both cells of each. */
    tw_march_cover cover;
    uint32_t leg;
} tw_crossing;

typedef struct {
    tw_point chunk;
    TW_VEC(tw_crossing) crossings; /* In no order. */
} tw_traffic;

/* The same, as the march has it. It may leave the chunk and come back meanwhile. */
typedef struct {
    tw_traffic *traffic;
    uint32_t crossing;
    tw_march_step first;
} tw_march_leg;

typedef struct tw_march {
    tw_entity_id id;
    uint32_t entity_index;
    tw_stretch way; /* It owns the codes. */
    TW_VEC(tw_march_leg) legs;
    uint64_t end;
    bool falls_short; /* At its end it looks for the rest of the way. */
    /* Steps that start from the first beat on may have closed, and if one has, the second is when
     * it looks for another way. Both are TW_NEVER if there is no such doubt. */
    uint64_t doubt, turn;
    tw_march_cover cover;
    tw_march_errand errand;
} tw_march;

typedef struct {
    tw_entity_id id;
    tw_point chunk;
} tw_march_change;

typedef struct {
    tw_entity_id id;
    tw_rect box;
} tw_charted_pass;

typedef struct tw_marches {
    tw_agenda agenda; /* By entity id, in beats: the end of each march, or its doubt. */
    tw_table traffic; /* By chunk. */
    TW_VEC(tw_march_change) changes; /* Since the last publishing. */
    TW_VEC(uint64_t) pass_holders;   /* For each pass, a hash of whom it admitted last step. */

    /* The rest has no effect on what happens. */
    tw_wayfinder *finder;
    TW_VEC(tw_charted_pass) charted; /* The passes that the finder knows, */
    uint64_t charted_revision;       /* as of this. */
    bool warm;                       /* It has been stepped. */
    uint64_t work;
    tw_grid grid; /* That of the map, or until a new one is noted, of the last. */
    tw_rect cells;
    tw_march_steps steps; /* Scratch. */
} tw_marches;

/* Makes it if need be. */
tw_marches *tw_marches_of(tw_world *world);

static inline tw_entity *tw_marcher(const tw_world *world, const tw_march *march) {
    return &world->entities.items[march->entity_index];
}

/* Gives an entity a march with no way, and withdraws it. */
tw_march *tw_march_create(tw_world *world, tw_entity *entity);

/* Puts a march that has just been given its way in the index, the agenda and the fog. */
void tw_march_file(tw_world *world, tw_march *march);

/* Call when its end, doubt or turn has changed. */
void tw_march_schedule(tw_world *world, const tw_march *march);

/* Gives a march the scratch steps as its way, and ends any doubt. */
void tw_march_take_steps(tw_world *world, tw_march *march, bool falls_short);

/* Has it look for a way from the step that it is on at `beat`, and stop if there is none. */
void tw_march_reroute(tw_world *world, tw_march *march, uint64_t beat);
