/* Enlisting in a guild, marching to an objective of the rules', and fighting there and on the way.
 * It knows no map: all that it goes by comes over the wire. */
#include "bots/enlist.h"
#include "bots/objectives.h"
#include "bots/sightings.h"

#include <math.h>

enum {
    MAX_ABILITIES = 8,
    THINK_US = 250 * 1000,
    MARCH_US = 500 * 1000, /* Between one destination and the next, at least. */
    ALARM_US = 2000 * 1000,
    TRIES = 4, /* Destinations with no way to them, before another objective is tried. */
    STEP_UNITS = 6 * TW_TILE_UNITS, /* How far a bot shifts at its objective. */
    SLACK_UNITS = TW_TILE_UNITS,
};

typedef struct {
    tw_objectives objectives;
    uint32_t failures, march_sequence;
    tw_point destination;
    bool marching, restless;
    uint32_t health;
    uint64_t think_due_us, enlist_due_us, march_due_us, alarm_until_us;
    uint64_t ready_ticks[MAX_ABILITIES]; /* In the order of the player's abilities. */
} soldier;

static bool is_within(tw_point a, tw_point b, int64_t units) {
    return tw_distance_squared(a, b) <= (uint64_t)(units * units);
}

static bool is_at(const tw_objective *objective, tw_point position) {
    return is_within(position, objective->place, (int64_t)objective->radius + SLACK_UNITS);
}

static tw_point somewhere_near(tw_random *random, tw_point centre, int32_t radius) {
    for (;;) {
        tw_point offset = {tw_random_between(random, -radius, radius + 1),
                           tw_random_between(random, -radius, radius + 1)};
        if (is_within(offset, (tw_point){0}, radius)) return tw_point_add(centre, offset);
    }
}

/* Steps of the golden ratio spread any number of a guild's first members evenly over the shares. */
static const tw_objective *objective_of(const tw_bot *bot) {
    const soldier *self = bot->memory;
    uint32_t rank = (bot->number - 1) / TW_ENLIST_GUILDS;
    double lot = fmod(0.1 + rank * 0.6180339887, 1);
    return tw_objectives_choose(&self->objectives, lot, self->failures / TRIES);
}

static void march(tw_bot *bot, const tw_objective *objective, tw_point position) {
    soldier *self = bot->memory;
    tw_bot_hub *hub = bot->hub;
    bool arrived = is_at(objective, position);
    /* From afar, an objective that has shifted a little is not worth a new path. */
    int64_t drift = tw_point_length(tw_point_subtract(objective->place, position)) / 4;
    bool on_course = is_within(self->destination, objective->place,
                               objective->radius + TW_MAX(drift, (int64_t)SLACK_UNITS));
    if (hub->now_us < self->march_due_us) return;
    if (self->marching ? on_course : arrived && !self->restless) return;

    tw_point destination = somewhere_near(&hub->random, objective->place, objective->radius);
    if (arrived && objective->radius > STEP_UNITS)
        destination = somewhere_near(&hub->random, position, STEP_UNITS);
    self->march_sequence = tw_bot_go(bot, destination);
    self->destination = destination;
    self->marching = self->march_sequence != 0;
    self->restless = false;
    self->march_due_us = hub->now_us + MARCH_US;
}

/* Points `action` at the best thing that the ability reaches, if there is one. */
static bool take_aim(tw_bot *bot, const Tileward__Ability *ability, const tw_objective *objective,
                     const tw_sighting *foe, tw_client_action *action) {
    const soldier *self = bot->memory;
    tw_point position = tw_bot_position(bot);
    bool area = ability->kind == TILEWARD__ABILITY_KIND__ABILITY_KIND_AREA;
    bool about_self = area && !ability->range;
    int64_t reach = about_self ? ability->radius : ability->range;
    bool at_foe = foe && is_within(position, foe->position, reach + SLACK_UNITS / 2);
    bool at_objective = objective && (objective->target || objective->aimed) &&
                        is_within(position, objective->place, reach + SLACK_UNITS);
    /* Mostly the objective, or rivals at one gate would never get through it. */
    if (at_objective && (!at_foe || tw_random_below(&bot->hub->random, 3))) {
        action->target = about_self ? 0 : objective->target;
        action->aim = about_self ? position : objective->aim;
    } else if (at_foe && !about_self) {
        action->target = foe->entity;
        action->seen_tick = foe->tick;
    } else {
        action->aim = position; /* Hurt by something that no scout sees, it lashes out. */
        return area && (at_foe || (!foe && bot->hub->now_us < self->alarm_until_us));
    }
    return true;
}

/* Uses at most one ability. */
static void fight(tw_bot *bot, const tw_objective *objective, tw_point position) {
    soldier *self = bot->memory;
    tw_bot_hub *hub = bot->hub;
    const tw_briefing *briefing = &tw_client_status(bot->client)->briefing;
    const tw_sighting *foe =
        tw_sightings_find_foe(hub->shared, briefing, position, hub->newest_tick);
    for (size_t i = 0; i < TW_MIN(briefing->player->n_abilities, (size_t)MAX_ABILITIES); i++) {
        tw_client_action action = {.number = briefing->player->abilities[i]};
        const Tileward__Ability *ability = tw_briefing_ability(briefing, action.number);
        if (!ability || hub->newest_tick < self->ready_ticks[i] ||
            !take_aim(bot, ability, objective, foe, &action))
            continue;
        tw_client_act(bot->client, &action, hub->now_us);
        self->ready_ticks[i] = hub->newest_tick + ability->cooldown + 1;
        hub->actions++;
        return;
    }
}

static void act(tw_bot *bot, bool turn) {
    soldier *self = bot->memory;
    tw_bot_hub *hub = bot->hub;
    const tw_client_state *state = tw_client_status(bot->client);
    self->restless |= turn;
    if (hub->now_us < self->think_due_us || !state->briefing.player) return;
    self->think_due_us = hub->now_us + THINK_US / 2 + tw_random_below(&hub->random, THINK_US);
    if (!state->briefing.player->guild) {
        tw_enlist(bot, &self->enlist_due_us);
        return;
    }
    if (state->health < self->health) self->alarm_until_us = hub->now_us + ALARM_US;
    hub->deaths += self->health && !state->health;
    self->health = state->health;
    /* A death, a teleport or a blow may end a march, and a void input is never answered. */
    if (!state->routed && !tw_bot_awaits_ack(bot) && hub->now_us >= self->march_due_us + MARCH_US)
        self->marching = false;
    if (state->status & (TILEWARD__STATUS__STATUS_DEAD | TILEWARD__STATUS__STATUS_STUNNED)) return;

    const tw_objective *objective = objective_of(bot);
    tw_point position = tw_bot_position(bot);
    if (objective) march(bot, objective, position);
    fight(bot, objective, position);
}

static void survey(tw_bot *bot) {
    tw_sightings_survey(bot->hub->shared, tw_client_mirror(bot->client));
}

static void on_result(tw_bot *bot, const Tileward__Result *result) {
    soldier *self = bot->memory;
    bot->hub->hits += result->hits;
    if (result->sequence != self->march_sequence) return;
    self->marching = false;
    if (result->outcome == TILEWARD__OUTCOME__OUTCOME_NO_WAY) self->failures++;
    if (result->outcome == TILEWARD__OUTCOME__OUTCOME_DONE)
        self->failures -= self->failures % TRIES;
}

static void on_custom(tw_bot *bot, const char *name, const char *json) {
    soldier *self = bot->memory;
    const tw_mirror *mirror = bot->hub->first_mirror;
    if (strcmp(name, "objectives") != 0 || !mirror->map) return;
    tw_objectives objectives = tw_objectives_read(json, &mirror->physics.grid);
    if (objectives.count != self->objectives.count) self->failures = 0;
    self->objectives = objectives;
}

const tw_play tw_siege_play = {.name = "siege",
                               .scouts = 4 * TW_ENLIST_GUILDS,
                               .memory_bytes = sizeof(soldier),
                               .shared_bytes = sizeof(tw_sightings),
                               .act = act,
                               .survey = survey,
                               .on_result = on_result,
                               .on_custom = on_custom};
