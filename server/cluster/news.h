/* What nodes tell one another: a feed, whose rows hold facts and letters, and the backend's events.
 * Both are numbered under one lock, as the last thing in the sender's commit. So every node reads
 * the same rows in the same order, with no gaps, and none before what it tells of is saved. */
#pragma once
#include "realm/facts.h"
#include "store/commit.h"

#define TW_NEWS_LISTEN "LISTEN tileward_feed"

typedef struct {
    int64_t sender;    /* A node's session. */
    int64_t recipient; /* The only one that is to read it, or 0 for all. */
    tw_buffer facts;   /* Parts with tag 1, for tw_fact_archive. */
    char *letter;      /* Any text, or NULL. */
} tw_news_row;

/* Zeroed, it is empty. */
typedef struct {
    TW_VEC(tw_news_row) rows;
    tw_event_texts events;
} tw_news;

void tw_news_clear(tw_news *news);

/* Adds to the last row, or to a new one for all if that is large. */
void tw_news_add_fact(tw_news *news, const tw_fact *fact);

/* Makes the feed's table, if need be. */
tw_status tw_news_prepare(tw_database *database, tw_error *err);

typedef struct {
    int64_t sender;
    tw_news news;
    /* Those of its facts. Written under the lock, they end as the feed does, and cannot deadlock.
     */
    tw_commit *records;
    uint64_t dropped_events,
        drop_events; /* Those after the first, up to the second, are deleted. */
} tw_news_entry;

/* Takes over what the entry holds, and has the commit write it, unless it has no news. */
void tw_news_write(tw_commit *commit, tw_news_entry entry);

typedef struct {
    int64_t row, written_us; /* The second tells it from another that takes its number. */
    uint64_t event;
} tw_news_place;

/* Sets all but the `event` of a zeroed place to that of the last row, if there is one. */
tw_status tw_news_find_end(tw_database *database, tw_news_place *out, tw_error *err);

typedef struct {
    tw_news news;      /* Without the rows that are for others. */
    tw_news_place end; /* The numbers of the last of each. Events may have been skipped first. */
    bool is_last;      /* It has all that had been written when reading began. */
} tw_news_page;

/* Reads on for a session. Fails with TW_ERR_BLOCKED if rows that it needs have been deleted, or
 * the database has lost rows that it has read. */
tw_status tw_news_read(tw_database *database, int64_t session, tw_news_place after,
                       tw_news_page *out, tw_error *err);

/* Deletes rows that are over five minutes old, and the records of bans that ran out before then. */
tw_status tw_news_tidy(tw_database *database, tw_error *err);
