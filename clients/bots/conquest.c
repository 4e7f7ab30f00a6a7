/* Commanders that pan their cameras, and send their armies on the errands of docs/conquest.md; or,
 * where the rules hold no council, anywhere. */
#include "bots/council.h"
#include "bots/enlist.h"
#include "bots/intel.h"

enum {
    PAN_US = 500 * 1000,
    PAN_TILES = 4, /* Each time. */
    ROAM_CELLS = 24,
    ZOOM_ONE_IN = 20, /* Of the places that a camera reaches. */
    ZOOM_US = 5000 * 1000,
    COUNCIL_S = 3, /* With none in this long, the rules are not those of conquest. */
    SURVEY_US = 250 * 1000,
    WANDER_CELLS = 128,
    TRIES = 3, /* At a place that there is a way to, in one turn. */
    FLAG_SUPPLIES = 10,
    FLAG_SPACING = 3, /* In steps. */
    PLEDGES = 32,
    PLEDGE_US = 8000 * 1000,
};

typedef struct {
    tw_council council;
    bool has_council;
    uint64_t council_tick, survey_due_us;
    tw_intel intel;
    struct {
        tw_point cell;
        uint64_t until_us;
    } pledges[PLEDGES]; /* A ring of the places that armies have lately been sent to flag. */
    uint32_t pledge_count;
} war_room;

typedef struct {
    uint64_t enlist_due_us, pan_due_us;
    uint64_t armed_tick; /* When it joined, or last had no holdings. */
    uint32_t tries;      /* Left of this turn. */
    bool restless;
    tw_point camera, goal;
    uint32_t camera_puts;
} commander;

static war_room *room_of(const tw_bot *bot) {
    return (war_room *)bot->hub->shared + tw_enlist_side(bot);
}

static const tw_grid *grid_of(const tw_bot *bot) {
    return &bot->hub->first_mirror->physics.grid;
}

static bool one_in(const tw_bot *bot, uint32_t odds) {
    return tw_random_below(&bot->hub->random, odds) == 0;
}

static tw_point cell_near(const tw_bot *bot, tw_point cell, int32_t reach) {
    tw_rect map = tw_rect_at(cell);
    tw_ground_area(bot->hub->first_mirror->map->cells, &map);
    tw_rect cells =
        tw_rect_intersect(tw_rect_grow(tw_rect_at(tw_rect_nearest(map, cell)), reach), map);
    return (tw_point){tw_random_between(&bot->hub->random, cells.left, cells.right),
                      tw_random_between(&bot->hub->random, cells.top, cells.bottom)};
}

static tw_point cell_of(const tw_bot *bot, const tw_held *held) {
    const tw_grid *grid = grid_of(bot);
    return tw_grid_cell_at(grid, tw_held_position(held, grid, bot->hub->newest_tick));
}

/* One of those that stand, at random; or else the one that will arrive first; or NULL. */
static const tw_held *readiest_army(const tw_bot *bot) {
    const tw_table *all = &tw_client_status(bot->client)->belongings.by_id;
    const tw_held *readiest = NULL, *held;
    uint64_t least = UINT64_MAX;
    for (size_t cursor = 0; (held = tw_table_next(all, &cursor));) {
        const Tileward__Look *look = held->sent->look;
        if (!look->speed || look->status & TILEWARD__STATUS__STATUS_FIXED) continue;
        tw_stretch way;
        uint64_t rank = tw_held_way(held, grid_of(bot), &way)
                            ? TW_MARCH_MAX_BEAT + tw_stretch_end(&way)
                            : tw_random_below(&bot->hub->random, UINT32_MAX);
        if (rank >= least) continue;
        least = rank;
        readiest = held;
    }
    return readiest;
}

static const tw_lead *draw(const tw_bot *bot, tw_lead_kind kind, tw_point near) {
    return tw_intel_draw(&room_of(bot)->intel, kind, grid_of(bot), near, bot->hub->newest_tick,
                         &bot->hub->random);
}

/* Somewhere about the guild's border, or else about an army. */
static tw_point choose_sight(const tw_bot *bot, tw_point from) {
    const tw_grid *grid = grid_of(bot);
    const tw_lead *border = draw(bot, TW_LEAD_BORDER, room_of(bot)->council.shrine);
    const tw_held *army = border ? NULL : readiest_army(bot);
    tw_point cell = border ? border->cell : army ? cell_of(bot, army) : tw_grid_cell_at(grid, from);
    return tw_grid_centre(grid, cell_near(bot, cell, ROAM_CELLS));
}

static void pan(tw_bot *bot, const tw_client_state *state) {
    commander *self = bot->memory;
    uint64_t now_us = bot->hub->now_us;
    const Tileward__Rights *rights = state->briefing.rights;
    if (now_us < self->pan_due_us || !rights || !rights->camera_speed) return;
    bool put = self->camera_puts != state->camera_puts;
    if (put) self->camera = state->roaming ? state->camera : state->body.position;
    self->camera_puts = state->camera_puts;
    int32_t stride = PAN_TILES * tw_grid_tile_units(grid_of(bot));
    bool arrived = !put && tw_point_is_within(self->camera, self->goal, stride);
    if (put || arrived) self->goal = choose_sight(bot, self->camera);
    tw_point way = tw_point_subtract(self->goal, self->camera);
    self->camera = tw_point_add(self->camera, tw_point_resize(way, stride));
    tw_client_camera camera = {self->camera, .zoomed_out = arrived && one_in(bot, ZOOM_ONE_IN)};
    tw_client_look(bot->client, &camera, now_us);
    self->pan_due_us = now_us + (camera.zoomed_out ? ZOOM_US : PAN_US);
}

static bool send_at(const tw_lead *lead, const char *purpose, tw_client_order *order) {
    if (!lead) return false;
    order->purpose = purpose;
    order->target = lead->entity;
    order->cell = lead->cell;
    return true;
}

/* Takes a border cell, and the supplies, for one army. Otherwise all would set out to spend the
 * same supplies on the same place. */
static const tw_lead *pledge_border(const tw_bot *bot) {
    war_room *room = room_of(bot);
    const tw_lead *border = draw(bot, TW_LEAD_BORDER, room->council.shrine);
    if (!border || room->council.supplies < FLAG_SUPPLIES) return NULL;
    for (size_t i = 0; i < PLEDGES; i++)
        if (room->pledges[i].until_us > bot->hub->now_us &&
            tw_grid_steps(grid_of(bot), room->pledges[i].cell, border->cell) < FLAG_SPACING)
            return NULL;
    size_t newest = room->pledge_count++ % PLEDGES;
    room->pledges[newest].cell = border->cell;
    room->pledges[newest].until_us = bot->hub->now_us + PLEDGE_US;
    room->council.supplies -= FLAG_SUPPLIES;
    return border;
}

/* False if there is nothing worth doing. */
static bool choose_errand(const tw_bot *bot, tw_point from, tw_client_order *order) {
    const tw_council *council = &room_of(bot)->council;
    if (!council->founded) return send_at(&(tw_lead){.cell = council->home}, "found", order);
    if (council->rally_count && one_in(bot, 4)) {
        uint32_t rally = tw_random_below(&bot->hub->random, council->rally_count);
        return send_at(&(tw_lead){.entity = council->rallies[rally]}, "rally", order);
    }
    return (one_in(bot, 2) && send_at(draw(bot, TW_LEAD_FLAG, from), "attack", order)) ||
           (one_in(bot, 16) && send_at(draw(bot, TW_LEAD_STRONGHOLD, from), "rally", order)) ||
           send_at(pledge_border(bot), "flag", order) ||
           (one_in(bot, 4) && send_at(draw(bot, TW_LEAD_CAMP, from), "gather", order));
}

static void command(tw_bot *bot, const tw_client_state *state) {
    commander *self = bot->memory;
    const tw_held *army = readiest_army(bot);
    if (!army) return;
    tw_client_order order = {.entity = army->sent->entity,
                             .command = TILEWARD__COMMAND__COMMAND_MARCH};
    if (room_of(bot)->has_council) {
        if (army->sent->march || !choose_errand(bot, cell_of(bot, army), &order)) return;
    } else {
        if (state->tick < self->armed_tick + (uint64_t)COUNCIL_S * state->clock.tick_rate) return;
        order.cell = cell_near(bot, cell_of(bot, army), WANDER_CELLS);
    }
    tw_bot_order(bot, &order);
}

static void act(tw_bot *bot, bool turn) {
    commander *self = bot->memory;
    const tw_client_state *state = tw_client_status(bot->client);
    if (!bot->hub->first_mirror->map || !state->briefing.player) return;
    if (!state->briefing.player->guild) tw_enlist(bot, &self->enlist_due_us);
    if (!state->belongings.by_id.count || !self->armed_tick) self->armed_tick = state->tick;
    pan(bot, state);
    if (turn) self->tries = TRIES;
    if (turn || self->restless) command(bot, state);
    self->restless = false;
}

static void survey(tw_bot *bot) {
    war_room *room = room_of(bot);
    const tw_client_state *state = tw_client_status(bot->client);
    const Tileward__Player *player = state->briefing.player;
    if (!room->has_council || bot->hub->now_us < room->survey_due_us || state->zoomed_out ||
        !player || !player->guild)
        return;
    room->survey_due_us = bot->hub->now_us + SURVEY_US;
    tw_intel_survey(&room->intel, tw_client_mirror(bot->client), &state->briefing);
}

static void on_result(tw_bot *bot, const Tileward__Result *result) {
    commander *self = bot->memory;
    if (result->outcome != TILEWARD__OUTCOME__OUTCOME_NO_WAY || self->tries <= 1) return;
    self->tries--;
    self->restless = true;
}

/* Each member is sent the same one, so only the first to hear of it reads it. */
static void on_custom(tw_bot *bot, const char *name, const char *json) {
    war_room *room = room_of(bot);
    uint64_t tick = tw_client_status(bot->client)->tick;
    if (strcmp(name, "council") != 0 || tick <= room->council_tick || !bot->hub->first_mirror->map)
        return;
    room->council_tick = tick;
    room->has_council |= tw_council_read(json, grid_of(bot), &room->council);
}

const tw_play tw_conquest_play = {.name = "conquest",
                                  .scouts = 4 * TW_ENLIST_GUILDS,
                                  .memory_bytes = sizeof(commander),
                                  .shared_bytes = TW_ENLIST_GUILDS * sizeof(war_room),
                                  .act = act,
                                  .survey = survey,
                                  .on_result = on_result,
                                  .on_custom = on_custom};
