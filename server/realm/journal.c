#include "realm/journal.h"

#include "base/random.h"
#include "base/text.h"
#include "world/catalog.h"

#include <inttypes.h>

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
    TW_EACH (text, &journal->unnumbered) free(*text);
    tw_vec_clear(&journal->unnumbered);
}

/* Takes over `text`. */
static void append(tw_journal *journal, char *text, size_t size) {
    size_t max_bytes = journal->max_events * TW_JOURNAL_MEAN_EVENT_BYTES;
    while (kept(journal) &&
           (kept(journal) >= journal->max_events || journal->size_bytes + size > max_bytes))
        drop_oldest(journal);
    tw_vec_push(&journal->texts, text);
    journal->size_bytes += size;
    journal->last_seq++;
}

tw_status tw_journal_add(tw_journal *journal, const tw_entry *entry, tw_error *err) {
    json_t *event = json_pack("{s:s, s:I, s:I, s:s*, s:O*}", "type", entry->type, "tick",
                              (json_int_t)entry->tick, "time_ms", (json_int_t)entry->time_ms, "map",
                              entry->map, "data", entry->data);
    char *text = tw_allocated(json_dumps(event, JSON_COMPACT));
    json_decref(event);
    size_t size = strlen(text);
    if (size > TW_JOURNAL_MAX_EVENT_BYTES) {
        free(text);
        return tw_fail(err, TW_ERR_LIMIT, "event %s takes %zu bytes as JSON; the limit is %d",
                       entry->type, size, TW_JOURNAL_MAX_EVENT_BYTES);
    }
    journal->added_bytes += size;
    if (journal->is_shared)
        journal->added_digest = tw_mix(journal->added_digest) ^ tw_name_of(text);
    if (!journal->is_shared)
        append(journal, text, size);
    else if (journal->is_saved)
        tw_vec_push(&journal->unnumbered, text);
    else
        free(text);
    return TW_OK;
}

static bool is_event(const char *text, uint64_t seq) {
    json_t *event = json_loads(text, JSON_ALLOW_NUL, NULL);
    bool sound = seq && seq < INT64_MAX / 2 && *text == '{' && !strchr(text, '\n') &&
                 json_object_get(event, "type") && !json_object_get(event, "seq");
    json_decref(event);
    return sound;
}

tw_status tw_journal_restore(tw_journal *journal, uint64_t seq, const char *text, tw_error *err) {
    while (journal->is_shared && kept(journal) && seq > journal->last_seq + 1) drop_oldest(journal);
    if (kept(journal) && seq != journal->last_seq + 1)
        return tw_fail(err, TW_ERR_FORMAT, "damaged: event %" PRIu64 " is missing",
                       journal->last_seq + 1);
    if (!is_event(text, seq))
        return tw_fail(err, TW_ERR_FORMAT, "damaged: event %" PRIu64 " cannot be read", seq);
    journal->last_seq = seq - 1;
    append(journal, tw_strdup(text), strlen(text));
    return TW_OK;
}

void tw_journal_archive(tw_archive *archive, tw_journal *journal, bool whole) {
    bool reads = tw_archive_reads(archive);
    uint64_t seq = journal->last_seq - (whole ? kept(journal) : TW_MIN(kept(journal), 1));
    TW_ARCHIVE(archive, 1, seq);
    TW_ARCHIVE_WHILE (part, archive, 2, seq < journal->last_seq) {
        seq++;
        char *text = reads ? NULL : (char *)tw_journal_text(journal, seq);
        tw_archive_text(part, 1, &text);
        if (!reads) continue;
        tw_error err;
        tw_archive_require(part, text && tw_journal_restore(journal, seq, text, &err) == TW_OK,
                           "an event cannot be read");
        free(text);
    }
    TW_ARCHIVE(archive, 3, journal->is_shared);
    TW_ARCHIVE(archive, 4, journal->added_digest);
}

uint64_t tw_journal_dropped(const tw_journal *journal) {
    return journal->last_seq - kept(journal);
}

tw_status tw_journal_check_after(const tw_journal *journal, uint64_t after, tw_error *err) {
    if (after <= journal->last_seq) return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT,
                   "there has been no event %" PRIu64 " on this server; the last is %" PRIu64,
                   after, journal->last_seq);
}

const char *tw_journal_text(const tw_journal *journal, uint64_t seq) {
    return journal->texts.items[journal->first + (seq - 1 - tw_journal_dropped(journal))];
}

bool tw_journal_next(const tw_journal *journal, uint64_t *after, uint64_t until, tw_buffer *out) {
    if (*after >= until) return false;
    uint64_t lost = TW_MIN(tw_journal_dropped(journal), until);
    char start[32], notice[96];
    const char *text = notice;
    if (*after < lost) {
        tw_text_format(notice, sizeof notice, "{\"type\":\"%s\",\"data\":{\"count\":%" PRIu64 "}}",
                       TW_JOURNAL_LOST, lost - *after);
        *after = lost;
    } else {
        text = tw_journal_text(journal, ++*after);
    }
    tw_text_format(start, sizeof start, "{\"seq\":%" PRIu64 ",", *after);
    tw_buffer_append(out, start, strlen(start));
    tw_buffer_append(out, text + 1, strlen(text + 1));
    return true;
}

json_t *tw_journal_read(const tw_journal *journal, uint64_t after, uint64_t until, size_t limit,
                        size_t *read_bytes) {
    json_t *events = json_array();
    tw_buffer text = {0};
    size_t size = 0;
    for (; json_array_size(events) < limit && size < TW_JOURNAL_PAGE_BYTES &&
           tw_journal_next(journal, &after, until, &text);
         text.count = 0) {
        json_array_append_new(
            events, json_loadb((const char *)text.items, text.count, JSON_ALLOW_NUL, NULL));
        size += text.count;
    }
    tw_vec_clear(&text);
    *read_bytes += size;
    return events;
}
