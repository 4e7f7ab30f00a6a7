#include "cluster/news.h"

#include "store/bulk.h"
#include "store/format.h"
#include "store/tables.h"

enum { ROW_BYTES = 1 << 15, ROWS_PER_PAGE = 256, EVENTS_PER_PAGE = 2048 };

#define LONG_AGO "(now() - interval '5 minutes')"
#define WRITTEN_US "(extract(epoch FROM written) * 1e6)::bigint"

static const char *const schema[] = {
    "CREATE TABLE feed (seq BIGINT PRIMARY KEY, sender BIGINT NOT NULL, recipient BIGINT NOT NULL, "
    "facts BYTEA NOT NULL, letter TEXT NOT NULL, written TIMESTAMPTZ NOT NULL DEFAULT now())",
};

void tw_news_clear(tw_news *news) {
    TW_EACH (row, &news->rows) {
        tw_vec_clear(&row->facts);
        free(row->letter);
    }
    TW_EACH (text, &news->events) free(*text);
    tw_vec_clear(&news->rows);
    tw_vec_clear(&news->events);
}

void tw_news_add_fact(tw_news *news, const tw_fact *fact) {
    if (!news->rows.count || news->rows.items[news->rows.count - 1].facts.count >= ROW_BYTES)
        tw_vec_push(&news->rows, (tw_news_row){0});
    tw_fact copy = *fact;
    tw_archive archive = tw_archive_writer(&news->rows.items[news->rows.count - 1].facts);
    TW_ARCHIVE_PART (part, &archive, 1, true) tw_fact_archive(part, &copy);
}

tw_status tw_news_prepare(tw_database *database, tw_error *err) {
    return tw_format_extend(database, "feed", schema, TW_COUNT(schema), err);
}

static tw_status take_place(void *context, const tw_sql_value *columns, tw_error *err) {
    (void)err;
    tw_news_place *place = context;
    place->row = columns[0].integer;
    place->written_us = columns[1].integer;
    return TW_OK;
}

tw_status tw_news_find_end(tw_database *database, tw_news_place *out, tw_error *err) {
    return tw_database_run(database, err,
                           "SELECT seq, " WRITTEN_US " FROM feed ORDER BY seq DESC LIMIT 1",
                           .visit = take_place, .context = out);
}

static tw_status send_rows(tw_database *database, const tw_news_entry *entry, tw_error *err) {
    tw_sql_array recipients = {TW_SQL_INTEGER}, facts = {TW_SQL_BYTES}, letters = {TW_SQL_TEXT};
    TW_EACH (row, &entry->news.rows) {
        tw_sql_array_add(&recipients, tw_sql_integer(row->recipient));
        tw_sql_array_add(&facts, tw_sql_bytes(tw_buffer_bytes(&row->facts)));
        tw_sql_array_add(&letters, tw_sql_text(row->letter));
    }
    tw_status status = tw_database_send(
        database, err,
        "INSERT INTO feed SELECT (SELECT coalesce(max(seq), 0) FROM feed) + place, $1, recipient, "
        "facts, letter FROM unnest($2, $3, $4) WITH ORDINALITY AS new (recipient, facts, letter, "
        "place)",
        {tw_sql_integer(entry->sender), tw_sql_array_value(&recipients), tw_sql_array_value(&facts),
         tw_sql_array_value(&letters)});
    tw_vec_clear(&recipients.items);
    tw_vec_clear(&facts.items);
    tw_vec_clear(&letters.items);
    return status;
}

static tw_status send_entry(tw_database *database, void *context, tw_error *err) {
    const tw_news_entry *entry = context;
    const tw_news *news = &entry->news;
    TW_TRY(tw_tables_append_events(database, (const char *const *)news->events.items,
                                   news->events.count, err));
    if (news->rows.count) TW_TRY(send_rows(database, entry, err));
    TW_TRY(tw_bulk_apply(database, entry->records, err));
    if (entry->drop_events > entry->dropped_events)
        TW_TRY(tw_database_send(database, err, "DELETE FROM events WHERE seq > $1 AND seq <= $2",
                                {tw_sql_integer((int64_t)entry->dropped_events),
                                 tw_sql_integer((int64_t)entry->drop_events)}));
    return tw_database_send(database, err, "NOTIFY tileward_feed");
}

static void destroy_entry(void *context, bool written) {
    (void)written;
    tw_news_entry *entry = context;
    tw_news_clear(&entry->news);
    tw_commit_destroy(entry->records);
    free(entry);
}

void tw_news_write(tw_commit *commit, tw_news_entry entry) {
    tw_news_entry *kept = tw_alloc(1, sizeof *kept);
    *kept = entry;
    if (entry.news.rows.count || entry.news.events.count)
        tw_commit_add_step(commit, (tw_step){TW_STEP_LAST, send_entry, destroy_entry, kept});
    else
        destroy_entry(kept, false);
}

static tw_status read_row(void *context, const tw_sql_value *columns, tw_error *err) {
    tw_news_page *page = context;
    if (!columns[0].type)
        return tw_fail(err, TW_ERR_BLOCKED,
                       "the database has lost news that it had given, as after a failover to a "
                       "replica that was behind");
    if (columns[0].integer != page->end.row + 1)
        return tw_fail(err, TW_ERR_BLOCKED, "it has fallen too far behind the other nodes' news");
    TW_TRY(take_place(&page->end, columns, err));
    const char *letter = tw_sql_text_of(columns[4]);
    tw_news_row row = {columns[2].integer, .letter = *letter ? tw_strdup(letter) : NULL};
    tw_buffer_append(&row.facts, columns[3].bytes.data, columns[3].bytes.size);
    if (row.facts.count || row.letter) tw_vec_push(&page->news.rows, row);
    return TW_OK;
}

/* A page's events have no gap between them, so one ends where the numbers skip. */
static tw_status read_event(void *context, uint64_t seq, const char *text, tw_error *err) {
    (void)err;
    tw_news_page *page = context;
    if (page->news.events.count && seq != page->end.event + 1) {
        page->is_last = false;
        return TW_OK;
    }
    tw_vec_push(&page->news.events, tw_strdup(text));
    page->end.event = seq;
    return TW_OK;
}

tw_status tw_news_read(tw_database *database, int64_t session, tw_news_place after,
                       tw_news_page *out, tw_error *err) {
    tw_news_page page = {.end = after, .is_last = true};
    /* A row with no number says that the last to be read has been taken back. */
    tw_status status = tw_database_run(
        database, err,
        "(SELECT seq, " WRITTEN_US ", sender, facts, CASE WHEN recipient = $1 OR recipient = 0 AND "
        "sender <> $1 THEN letter END FROM feed WHERE seq > $2 ORDER BY seq LIMIT $3) "
        "UNION ALL SELECT NULL, 0, 0, NULL, NULL "
        "WHERE coalesce((SELECT max(seq) FROM feed), 0) < $2 "
        "OR EXISTS (SELECT FROM feed WHERE seq = $2 AND " WRITTEN_US " <> $4) ORDER BY 1",
        {tw_sql_integer(session), tw_sql_integer(after.row), tw_sql_integer(ROWS_PER_PAGE),
         tw_sql_integer(after.written_us)},
        read_row, &page);
    if (status == TW_OK)
        status =
            tw_tables_scan_events(database, after.event, EVENTS_PER_PAGE, read_event, &page, err);
    page.is_last &=
        page.end.row - after.row < ROWS_PER_PAGE && page.news.events.count < EVENTS_PER_PAGE;
    if (status == TW_OK)
        *out = page;
    else
        tw_news_clear(&page.news);
    return status;
}

typedef struct {
    tw_database *database;
    int64_t before_ms;
} sweep;

/* It is deleted only if it has not been replaced meanwhile. */
static tw_status sweep_ban(void *context, tw_record_id id, tw_bytes value, tw_error *err) {
    const sweep *job = context;
    tw_ban ban = {0};
    tw_archive archive = tw_archive_reader(value);
    tw_ban_archive(&archive, &ban);
    free(ban.account);
    free(ban.reason);
    if (!ban.until_ms || ban.until_ms >= job->before_ms) return TW_OK;
    return tw_database_run(
        job->database, err,
        "DELETE FROM records WHERE scope = '' AND kind = $1 AND key = $2 AND value = $3",
        {tw_sql_text(id.kind), tw_sql_bytes(id.key), tw_sql_bytes(value)});
}

tw_status tw_news_tidy(tw_database *database, tw_error *err) {
    /* The last row is kept, since the next is numbered from it. */
    TW_TRY(tw_database_run(database, err,
                           "DELETE FROM feed WHERE seq IN (SELECT seq FROM feed WHERE seq < "
                           "(SELECT coalesce(min(seq) FILTER (WHERE written > " LONG_AGO
                           "), max(seq)) FROM feed) FOR UPDATE SKIP LOCKED)"));
    sweep job = {database};
    TW_TRY(tw_database_run(database, err, "SELECT (extract(epoch FROM " LONG_AGO ") * 1e3)::bigint",
                           .visit = tw_sql_take_integer, .context = &job.before_ms));
    return tw_tables_scan(database, "", tw_fact_record_kind(TW_FACT_BAN), sweep_ban, &job, err);
}
