/* The custom message `enlist`, by which bots are dealt into guilds in turn. See docs/bots.md. */
#pragma once
#include "bots/bot.h"

enum { TW_ENLIST_GUILDS = 4 };

/* Which of those guilds is the bot's, from 0. */
static inline uint32_t tw_enlist_side(const tw_bot *bot) {
    return (bot->number - 1) % TW_ENLIST_GUILDS;
}

/* Asks to join it, unless it is not yet *due_us, which this puts off. */
void tw_enlist(tw_bot *bot, uint64_t *due_us);
