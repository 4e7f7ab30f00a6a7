/* Entities on the march; docs/marches.md has the rules. A marcher has `march` set. It is on no
 * channel and in no space, takes no step, and its body stays where it set out: ask here where it
 * is. Nothing is spent on it until its march ends, or something changes on its way. */
#pragma once
#include "base/error.h"
#include "motion/march.h"
#include "world/keeping.h"
#include "world/space.h"

enum { TW_MARCH_MAX_PURPOSE_BYTES = 64 };

/* In tiles a second, on plain ground. */
#define TW_MARCH_MIN_SPEED 0.001
#define TW_MARCH_MAX_SPEED 1000.0

typedef struct {
    tw_point cell;       /* Where to, unless there is a target. */
    tw_entity_id target; /* If not 0, it goes to where this entity now is. */
    const char *purpose; /* Copied, for the rules. NULL means "". */
    double speed;        /* 0 for that of its present march, or failing that its own. */
} tw_march_order;

typedef enum {
    TW_MARCH_ARRIVED,
    TW_MARCH_RETURNED,
    TW_MARCH_BLOCKED,
    TW_MARCH_HALTED,
} tw_march_outcome;

const char *tw_march_outcome_name(tw_march_outcome outcome);

enum { TW_MARCH_SPEED_SCALE = 1000 };

/* What a marcher is about. */
typedef struct {
    tw_point goal, home; /* Cells. */
    tw_entity_id target;
    uint32_t speed;           /* Times TW_MARCH_SPEED_SCALE. */
    tw_march_outcome outcome; /* If nothing else happens. */
    char purpose[TW_MARCH_MAX_PURPOSE_BYTES + 1];
} tw_march_errand;

/* What is left of a way. */
typedef struct {
    uint32_t steps;
    uint64_t beats;
    bool complete; /* Otherwise more is to be found from where it ends. */
} tw_march_extent;

/* Each of these four changes nothing if it fails, and has a marcher finish the step that it is on.
 * They fail with TW_ERR_ARGUMENT for an entity that cannot march (one that is fixed, dead, a
 * player, a monster or a collider, or has no speed) or a cell that is off the map, TW_ERR_NOT_FOUND
 * if there is no such target, and TW_ERR_BLOCKED if there is no way. The last three fail with
 * TW_ERR_ARGUMENT if it is not on the march. */
tw_status tw_march_start(tw_world *world, tw_entity *entity, const tw_march_order *order,
                         tw_error *err);
tw_status tw_march_recall(tw_world *world, tw_entity *entity, tw_error *err);
tw_status tw_march_halt(tw_world *world, tw_entity *entity, tw_error *err);
tw_status tw_march_set_speed(tw_world *world, tw_entity *entity, double speed, tw_error *err);

/* The way that a marcher of `guild` would take, which changes nothing. False if there is none. */
bool tw_march_survey(tw_world *world, tw_point from, tw_point to, tw_guild_id guild, double speed,
                     tw_march_extent *out);

/* Grows with each search, by about 1 for each 100 ns. */
uint64_t tw_marches_work(const tw_world *world);

/* These take a marcher. */
const tw_march_errand *tw_march_errand_of(const tw_entity *entity);
tw_march_extent tw_march_extent_of(const tw_world *world, const tw_entity *entity);

/* A marcher's way, from no later than the step that it is on. Valid until its march changes, which
 * sets TW_CHANGED_MARCH on it, as setting out and ending do. */
tw_stretch tw_march_way(const tw_entity *entity);

/* Where any entity is, on the march or not. */
tw_point tw_march_position(const tw_world *world, const tw_entity *entity);

/* The step that a marcher is on at `beat`; before its way, the first, and after it, the last. */
tw_march_step tw_march_step_at(const tw_entity *entity, uint64_t beat);

typedef void tw_marcher_visitor(const tw_entity *entity, const tw_march_step *step, void *context);

/* Visits, in no useful order, each marcher whose step at `beat` (as above) leaves a cell whose
 * centre is in one of `chunks`. `side` is a guild, or the audience of a player who is in none; or
 * TW_EVERYONE for all marchers. It builds no chunk, and the visitor must change no march. */
void tw_marches_visit(const tw_world *world, tw_rect chunks, uint64_t beat, tw_audience side,
                      tw_marcher_visitor *visit, void *context);

/* Call when walls or costs have changed within `box`. Passes are watched from here. */
void tw_marches_note_change(tw_world *world, tw_rect box);

/* Call when a marcher's guild, status or audience has changed. One that has died stops there. */
void tw_march_note_traits(tw_world *world, tw_entity *entity);

/* Ends any march at once and tells no hook. The caller then puts the entity somewhere, or removes
 * it. */
void tw_march_forget(tw_world *world, tw_entity *entity);

struct tw_sight;

/* Call when a channel's sight has changed from `before`: at most once a tick, between gathering and
 * publishing. */
void tw_marches_review_channel(tw_world *world, tw_channel *channel, const struct tw_sight *before);

void tw_marches_clear_channel(tw_channel *channel);

/* As those of modules.h, but that the second makes its own part, and only if there are marches. */
void tw_marches_archive_entity(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity);
void tw_marches_archive(tw_archive *archive, uint32_t tag, const tw_keeping *keeping);

/* Reads the whole map, which on a large one takes many ticks' time. It is for when no client can be
 * kept waiting. Otherwise each step reads a little. */
void tw_marches_prepare(tw_world *world);
void tw_marches_unprepare(tw_world *world, tw_rect box);

/* For the world. Stepping comes before all else that can touch a march, and gathering after all
 * that can. Then come the fog, publishing, and the interests. */
void tw_marches_step(tw_world *world);
void tw_marches_gather(tw_world *world);
void tw_marches_publish(tw_world *world);
void tw_marches_note_costs(tw_world *world, tw_rect box);
/* `old` is the world that has been left with the last map. It is given what must be freed. */
void tw_marches_note_new_map(tw_world *world, tw_world *old);
void tw_marches_clear(tw_world *world);
