/* Walking in one of eight directions, with a turn now and then. */
#include "bots/bot.h"

static void act(tw_bot *bot, bool turn) {
    static const tw_point directions[] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                          {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    if (!turn) return;
    uint32_t *direction = bot->memory;
    *direction = (*direction + 1 + tw_random_below(&bot->hub->random, 7)) % 8;
    tw_point heading = directions[*direction];
    tw_bot_steer(bot, tw_point_scale(heading, TW_HEADING_FULL), heading.y < 0);
}

const tw_play tw_walk_play = {.name = "walk", .memory_bytes = sizeof(uint32_t), .act = act};
