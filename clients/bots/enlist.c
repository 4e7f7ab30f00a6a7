#include "bots/enlist.h"

#include "base/text.h"

enum { ENLIST_US = 5000 * 1000 };

void tw_enlist(tw_bot *bot, uint64_t *due_us) {
    static const char *const guilds[TW_ENLIST_GUILDS] = {"Ember", "Tide", "Thorn", "Sun"};
    if (bot->hub->now_us < *due_us) return;
    *due_us = bot->hub->now_us + ENLIST_US;
    char json[64];
    tw_text_format(json, sizeof json, "{\"guild\":\"%s\"}", guilds[tw_enlist_side(bot)]);
    tw_client_send(bot->client, "enlist", json, bot->hub->now_us);
}
