/* Events for a game's backend: numbered from 1, and kept until newer ones need the room. Numbers
 * skip only to an event of TW_JOURNAL_RESTORED. A zeroed journal is empty, and keeps only the
 * latest. */
#pragma once
#include "base/archive.h"
#include "base/error.h"

enum {
    TW_JOURNAL_MEAN_EVENT_BYTES = 1024, /* Fewer are kept if they are larger than this. */
    TW_JOURNAL_MAX_EVENT_BYTES = 1 << 16,
    TW_JOURNAL_PAGE_BYTES = 1 << 17, /* One reading stops after this, so that it is quick. */
};

/* The type of the event that stands for those which a reader came too late for. */
#define TW_JOURNAL_LOST "events.lost"

/* That of the one which the store adds to a copy. Its `data.last` numbers the event before it. */
#define TW_JOURNAL_RESTORED "events.restored"

typedef TW_VEC(char *) tw_event_texts;

typedef struct {
    uint64_t seq;
    char *text; /* Its JSON, but for `seq`. */
} tw_kept_event;

typedef struct {
    size_t max_events;
    TW_VEC(tw_kept_event) events; /* Those before `first` are dropped. */
    size_t first, size_bytes;
    uint64_t dropped_seq, last_seq; /* Of the last that has been dropped, and of all; or 0. */
    uint64_t added_bytes;

    /* A node's journal is the whole cluster's. What is added to it has no number until the database
     * gives it one, and then comes back by tw_journal_restore. */
    bool is_shared;
    uint64_t added_digest;

    /* For whoever saves the game. Nothing in the game may depend on these. */
    bool is_saved;
    uint64_t saved_seq;
    tw_event_texts unnumbered; /* If it is shared and saved. */
} tw_journal;

typedef struct {
    const char *type;
    const char *map; /* May be NULL. */
    uint64_t tick;
    int64_t time_ms;
    const json_t *data; /* May be NULL. */
} tw_entry;

void tw_journal_clear(tw_journal *journal);

/* Copies the event, as number ++last_seq unless the journal is shared. Fails if it is too large. */
tw_status tw_journal_add(tw_journal *journal, const tw_entry *entry, tw_error *err);

/* Appends a copy of a saved event. Fails unless it is as a tw_kept_event has it, and follows
 * the last. A shared journal may skip those that other nodes have dropped already. */
tw_status tw_journal_restore(tw_journal *journal, uint64_t seq, const char *text, tw_error *err);

/* Unless `whole`, only the last event is taken, which is enough for a hash. Reading leaves
 * `max_events` alone. */
void tw_journal_archive(tw_archive *archive, tw_journal *journal, bool whole);

/* The last event that may be shown outside the game: one that no crash can take back. */
static inline uint64_t tw_journal_settled(const tw_journal *journal) {
    return journal->is_saved && !journal->is_shared ? journal->saved_seq : journal->last_seq;
}

/* Fails if a reader claims to have read an event that there has not been. */
tw_status tw_journal_check_after(const tw_journal *journal, uint64_t after, tw_error *err);

/* The first kept event after number `after`, or NULL. It lasts until one is added. */
const tw_kept_event *tw_journal_after(const tw_journal *journal, uint64_t after);

/* Appends the JSON of the event after number *after, and moves that on; or returns false if it has
 * reached `until`. In place of any that have been dropped, it gives one of TW_JOURNAL_LOST that is
 * numbered as the last of them. */
bool tw_journal_next(const tw_journal *journal, uint64_t *after, uint64_t until, tw_buffer *out);

/* A list, which the caller owns, of up to `limit` of those. Adds to *read_bytes how much text was
 * read. */
json_t *tw_journal_read(const tw_journal *journal, uint64_t after, uint64_t until, size_t limit,
                        size_t *read_bytes);
