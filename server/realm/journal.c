#include "realm/journal.h"

static size_t kept(const tw_journal *journal) {
    return journal->texts.count - journal->first;
}

static void drop_oldest(tw_journal *journal) {
    char *oldest = journal->texts.items[journal->first++];
    journal->size_bytes -= strlen(oldest);
    free(oldest);
    if (journal->first < kept(journal)) return; /* So that each is moved only once. */
    tw_vec_shift(&journal->texts, journal->first);
    journal->first = 0;
}

void tw_journal_clear(tw_journal *journal) {
    while (kept(journal)) drop_oldest(journal);
    tw_vec_clear(&journal->texts);
}

tw_status tw_journal_add(tw_journal *journal, const tw_entry *entry, tw_error *err) {
    json_t *event =
        json_pack("{s:I, s:s, s:I, s:I, s:s*, s:O*}", "seq", (json_int_t)journal->last_seq + 1,
                  "type", entry->type, "tick", (json_int_t)entry->tick, "time_ms",
                  (json_int_t)entry->time_ms, "map", entry->map, "data", entry->data);
    char *text = tw_allocated(json_dumps(event, JSON_COMPACT));
    json_decref(event);
    size_t size = strlen(text);
    if (size > TW_JOURNAL_MAX_EVENT_BYTES) {
        free(text);
        return tw_fail(err, TW_ERR_LIMIT, "event %s takes %zu bytes as JSON; the limit is %d",
                       entry->type, size, TW_JOURNAL_MAX_EVENT_BYTES);
    }
    size_t max_bytes = journal->max_events * TW_JOURNAL_MEAN_EVENT_BYTES;
    while (kept(journal) &&
           (kept(journal) >= journal->max_events || journal->size_bytes + size > max_bytes))
        drop_oldest(journal);
    tw_vec_push(&journal->texts, text);
    journal->size_bytes += size;
    journal->last_seq++;
    return TW_OK;
}

json_t *tw_journal_read(const tw_journal *journal, uint64_t after, size_t limit,
                        size_t *read_bytes) {
    json_t *events = json_array();
    uint64_t dropped = journal->last_seq - kept(journal);
    if (after < dropped) {
        json_array_append_new(events, json_pack("{s:I, s:s, s:{s:I}}", "seq", (json_int_t)dropped,
                                                "type", TW_JOURNAL_LOST, "data", "count",
                                                (json_int_t)(dropped - after)));
        after = dropped;
    }
    size_t size = 0;
    for (; after < journal->last_seq && json_array_size(events) < limit &&
           size < TW_JOURNAL_PAGE_BYTES;
         after++) {
        const char *text = journal->texts.items[journal->first + (after - dropped)];
        json_array_append_new(events, json_loads(text, JSON_ALLOW_NUL, NULL));
        size += strlen(text);
    }
    *read_bytes += size;
    return events;
}
