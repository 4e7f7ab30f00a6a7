#include "realm/journal.h"

#include "base/random.h"
#include "base/text.h"
#include "world/catalog.h"

#include <inttypes.h>

static size_t kept(const tw_journal *journal) {
    return journal->events.count - journal->first;
}

static void drop_oldest(tw_journal *journal) {
    tw_kept_event oldest = journal->events.items[journal->first++];
    journal->dropped_seq = oldest.seq;
    journal->size_bytes -= strlen(oldest.text);
    free(oldest.text);
    if (journal->first < kept(journal)) return; /* So that each is moved only once. */
    tw_vec_shift(&journal->events, journal->first);
    journal->first = 0;
}

void tw_journal_clear(tw_journal *journal) {
    while (kept(journal)) drop_oldest(journal);
    tw_vec_clear(&journal->events);
    TW_EACH (text, &journal->unnumbered) free(*text);
    tw_vec_clear(&journal->unnumbered);
}

/* Takes over the text, which is of that size. */
static void append(tw_journal *journal, tw_kept_event event, size_t size) {
    size_t max_bytes = journal->max_events * TW_JOURNAL_MEAN_EVENT_BYTES;
    while (kept(journal) &&
           (kept(journal) >= journal->max_events || journal->size_bytes + size > max_bytes))
        drop_oldest(journal);
    tw_vec_push(&journal->events, event);
    journal->size_bytes += size;
    journal->last_seq = event.seq;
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
        append(journal, (tw_kept_event){journal->last_seq + 1, text}, size);
    else if (journal->is_saved)
        tw_vec_push(&journal->unnumbered, text);
    else
        free(text);
    return TW_OK;
}

/* Gives the number of the event that came before. False if the text is no event's. */
static bool find_previous(const char *text, uint64_t seq, uint64_t *out) {
    json_t *event = json_loads(text, JSON_ALLOW_NUL, NULL);
    const char *type = json_string_value(json_object_get(event, "type"));
    *out = seq - 1;
    if (type && strcmp(type, TW_JOURNAL_RESTORED) == 0)
        *out =
            (uint64_t)json_integer_value(json_object_get(json_object_get(event, "data"), "last"));
    bool sound = *out < seq && seq < INT64_MAX / 2 && *text == '{' && !strchr(text, '\n') && type &&
                 !json_object_get(event, "seq");
    json_decref(event);
    return sound;
}

tw_status tw_journal_restore(tw_journal *journal, uint64_t seq, const char *text, tw_error *err) {
    uint64_t previous;
    if (!find_previous(text, seq, &previous))
        return tw_fail(err, TW_ERR_FORMAT, "damaged: event %" PRIu64 " cannot be read", seq);
    if (previous < journal->last_seq)
        return tw_fail(err, TW_ERR_FORMAT, "the events after %" PRIu64 " have been taken back",
                       previous);
    while (journal->is_shared && kept(journal) && previous > journal->last_seq)
        drop_oldest(journal);
    if (kept(journal) && previous > journal->last_seq)
        return tw_fail(err, TW_ERR_FORMAT, "damaged: event %" PRIu64 " is missing",
                       journal->last_seq + 1);
    if (!kept(journal)) journal->dropped_seq = previous;
    append(journal, (tw_kept_event){seq, tw_strdup(text)}, strlen(text));
    return TW_OK;
}

void tw_journal_archive(tw_archive *archive, tw_journal *journal, bool whole) {
    bool reads = tw_archive_reads(archive);
    size_t at = journal->events.count - (whole ? kept(journal) : TW_MIN(kept(journal), 1));
    TW_ARCHIVE_WHILE (part, archive, 2, at < journal->events.count) {
        tw_kept_event event = reads ? (tw_kept_event){0} : journal->events.items[at++];
        tw_archive_text(part, 1, &event.text);
        TW_ARCHIVE(part, 2, event.seq);
        if (!reads) continue;
        tw_error err;
        tw_archive_require(
            part, event.text && tw_journal_restore(journal, event.seq, event.text, &err) == TW_OK,
            "an event cannot be read");
        free(event.text);
    }
    TW_ARCHIVE(archive, 3, journal->is_shared);
    TW_ARCHIVE(archive, 4, journal->added_digest);
}

tw_status tw_journal_check_after(const tw_journal *journal, uint64_t after, tw_error *err) {
    if (after <= journal->last_seq) return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT,
                   "there has been no event %" PRIu64 " on this server; the last is %" PRIu64,
                   after, journal->last_seq);
}

const tw_kept_event *tw_journal_after(const tw_journal *journal, uint64_t after) {
    after = TW_MAX(after, journal->dropped_seq);
    size_t at = tw_vec_bisect(event, &journal->events, event->seq <= after);
    return at < journal->events.count ? &journal->events.items[at] : NULL;
}

bool tw_journal_next(const tw_journal *journal, uint64_t *after, uint64_t until, tw_buffer *out) {
    if (*after >= until) return false;
    uint64_t lost = TW_MIN(journal->dropped_seq, until);
    char start[32], notice[96];
    const char *text = notice;
    if (*after < lost) {
        tw_text_format(notice, sizeof notice, "{\"type\":\"%s\",\"data\":{\"count\":%" PRIu64 "}}",
                       TW_JOURNAL_LOST, lost - *after);
        *after = lost;
    } else {
        const tw_kept_event *event = tw_journal_after(journal, *after);
        *after = event->seq;
        text = event->text;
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
