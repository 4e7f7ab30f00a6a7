/* What the parts of this folder share. */
#pragma once
#include "base/agenda.h"
#include "base/arena.h"
#include "path/ways/wayfinder.h"
#include "world/march/march.h"
#include "world/march/shown.h"
#include "world/world.h"

enum { TW_MARCH_MAX_STEPS = 4096 }; /* Of a way. A longer march takes one after another. */

/* Who may know of a marcher. */
typedef struct {
    tw_audience side;
    tw_audience audience; /* Whose channels show all of its way. */
    bool glimpsed;        /* Other audiences are shown the steps that they see. */
} tw_march_cover;

/* A march, as one of the chunks that it crosses lists it. It has all that a channel needs to show
 * it, since the march itself is seldom in the cache. */
typedef struct {
    /* Its steps in the chunk lie between these beats. They are 0 if those include its first, and
     * TW_NEVER if its last. */
    uint64_t since, until;
    tw_march_cover cover;
    uint32_t entity_index;
    tw_stretches stretches; /* Those steps. */
    tw_rect cells;          /* Holds both cells of each. */
    tw_entity_id id;
    struct tw_march *march;
    bool changed, new_look; /* Since the last publishing. The first says that it is listed so. */
} tw_crossing;

typedef TW_VEC(tw_crossing) tw_crossings;

typedef struct {
    tw_point chunk;
    tw_crossings crossings; /* By id. */
    uint32_t public_count;  /* Of those that the common channel shows. */
    /* While the chunk is held: those that have changed since the last publishing, as they then
     * were. One that was not there has only an id. One with no march owns its stretches. */
    tw_crossings changes;
} tw_traffic;

/* The same, as the march has it. It may leave the chunk and come back meanwhile. */
typedef struct {
    tw_traffic *traffic;
    tw_march_step first;
    uint64_t end; /* Of its last step there. */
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
    tw_rect box;
} tw_charted_pass;

typedef struct tw_marches {
    tw_agenda agenda;             /* By entity id, in beats: the end of each march, or its doubt. */
    tw_table traffic;             /* By chunk. */
    TW_VEC(tw_traffic *) changed; /* Those that have changes. */
    TW_VEC(uint64_t) pass_holders; /* For each pass, a hash of whom it admitted last step. */

    /* The rest has no effect on what happens. */
    tw_wayfinder *finder;
    TW_VEC(tw_charted_pass) charted; /* The passes that the finder knows, */
    uint64_t charted_revision;       /* as of this. */
    uint64_t work;
    tw_grid grid; /* That of the map, or until a new one is noted, of the last. */
    tw_rect cells;
    tw_arena news;                 /* What channels have to tell of this tick. */
    TW_VEC(tw_shown_march) listed; /* Scratch, as are the rest. */
    tw_march_steps steps, leg_steps;
    tw_march_cuts cuts;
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
