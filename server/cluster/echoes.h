/* How a node that changes facts at once still ends as the feed does. Until a change of its own has
 * come back on the feed, whatever it reads there of the same fact is older, and is ignored. */
#pragma once
#include "cluster/news.h"

/* Zeroed, it awaits none. */
typedef struct {
    tw_table awaited[TW_FACT_POST]; /* By key, how many. */
} tw_echoes;

void tw_echoes_clear(tw_echoes *echoes);

/* Takes the realm's changes and new events, as an entry for tw_news_write. */
tw_news_entry tw_echoes_send(tw_echoes *echoes, tw_realm *realm);

/* Call with each fact on the feed, in order. Returns whether the realm should learn it. */
bool tw_echoes_hear(tw_echoes *echoes, const tw_realm *realm, const tw_fact *fact, bool is_own);
