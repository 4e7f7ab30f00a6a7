/* Events for a game's backend: numbered from 1, and kept until newer ones need the room. A zeroed
 * journal is empty, and keeps only the latest. */
#pragma once
#include "base/error.h"
#include "base/vec.h"

#include <jansson.h>
#include <stdint.h>

enum {
    TW_JOURNAL_MEAN_EVENT_BYTES = 1024, /* Fewer are kept if they are larger than this. */
    TW_JOURNAL_MAX_EVENT_BYTES = 1 << 16,
    TW_JOURNAL_PAGE_BYTES = 1 << 17, /* One reading stops after this, so that it is quick. */
};

/* The type of the event that stands for those which a reader came too late for. */
#define TW_JOURNAL_LOST "events.lost"

typedef struct {
    size_t max_events;
    TW_VEC(char *) texts; /* Each event as JSON. Those before `first` have been dropped. */
    size_t first, size_bytes;
    uint64_t last_seq;
} tw_journal;

typedef struct {
    const char *type;
    const char *map; /* May be NULL. */
    uint64_t tick;
    int64_t time_ms;
    const json_t *data; /* May be NULL. */
} tw_entry;

void tw_journal_clear(tw_journal *journal);

/* Copies the event, as number ++last_seq. Fails if it is too large. */
tw_status tw_journal_add(tw_journal *journal, const tw_entry *entry, tw_error *err);

/* A list, which the caller owns, of up to `limit` of the events that follow number `after`. If some
 * of those have been dropped, it starts with one of TW_JOURNAL_LOST that is numbered as the last of
 * them. Adds to *read_bytes how much text was read. */
json_t *tw_journal_read(const tw_journal *journal, uint64_t after, size_t limit,
                        size_t *read_bytes);
