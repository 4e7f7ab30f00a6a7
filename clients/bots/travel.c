/* Crossing portals for ever. They are at the places that the bots were told, on every map. */
#include "bots/bot.h"
#include "bots/objectives.h"

static bool is_busy(const tw_bot *bot) {
    return tw_bot_awaits_ack(bot) || tw_client_status(bot->client)->routed;
}

static void act(tw_bot *bot, bool turn) {
    tw_bot_hub *hub = bot->hub;
    if (hub->ending) {
        if (is_busy(bot) && !tw_bot_awaits_ack(bot)) tw_bot_steer(bot, (tw_point){0}, false);
        return;
    }
    if (!turn || is_busy(bot) || !hub->first_mirror->map) return;
    const tw_bot_portal *portal =
        &hub->portals[tw_random_below(&hub->random, (uint32_t)hub->portal_count)];
    tw_bot_go(bot, tw_objectives_place(&hub->first_mirror->physics.grid, portal->x, portal->y));
}

const tw_play tw_travel_play = {.name = "travel", .scouts = 1, .act = act, .is_busy = is_busy};
