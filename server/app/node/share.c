#include "app/node/share.h"

#include "app/node/relay.h"
#include "app/node/station.h"
#include "base/log.h"
#include "base/time.h"
#include "cluster/echoes.h"
#include "cluster/keys.h"
#include "game/share_inputs.h"
#include "save/realm_records.h"
#include "store/clerk.h"

enum {
    POLL_MS = 1000, /* Notifications make this only a way to learn that the database has gone. */
    PATIENCE_MS = 5000,
    MAX_WAITING_PAGES = 4,
    EVENTS_PER_INPUT = 64,
    BUDGET_NS = 2 * TW_NS_PER_MS,
    /* Guild chat asks for a commit, but no more often than this. */
    POST_EVERY_NS = 50 * TW_NS_PER_MS,
};

static const char LEASES_CHANGED[] = "{}"; /* A letter. */

typedef struct {
    tw_news_page page;
    uint64_t began_ns;  /* When it was asked for. */
    uint64_t survey_ns; /* It waits for a directory that is no older than this. */
} reading;

/* The clerk's standing job, which may outlast the part. */
typedef struct {
    tw_server *server;
    int64_t session;
    tw_news_place place;
    bool rests; /* Too much is waiting already. */
    reading last;
} tail;

struct tw_share {
    tw_news_place start;
    int64_t session;
    tw_clerk *clerk;
    tw_relay *relay;
    tw_echoes echoes;
    tw_news letters;
    uint64_t dropped_events; /* Up to this, they have been deleted from the store. */

    TW_VEC(reading) inbox;
    struct {
        size_t rows, fact_bytes, events;
    } done; /* How far the first of those has been learnt. */
    uint64_t current_ns, prompted_ns;
    bool is_deaf;
};

static tw_status restore_event(void *journal, uint64_t seq, const char *text, tw_error *err) {
    return tw_journal_restore(journal, seq, text, err);
}

/* All of one moment, so that the feed goes on from just there. */
static tw_status read_realm(tw_database *database, const void *context, tw_error *err) {
    tw_server *const server = *(tw_server *const *)context;
    tw_realm *realm = &server->game.realm;
    TW_TRY(tw_database_run(database, err,
                           "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"));
    TW_TRY(tw_database_run(database, err, "SET LOCAL idle_in_transaction_session_timeout = 0"));
    TW_TRY(tw_news_find_end(database, &server->share->start, err));
    TW_TRY(tw_save_read_facts(realm, server->data.store, err));
    TW_TRY(tw_store_scan_events(server->data.store, restore_event, &realm->journal, err));
    server->share->start.event = realm->journal.last_seq;
    return TW_OK;
}

static tw_status prepare(tw_server *server, tw_error *err) {
    server->share = tw_alloc(1, sizeof *server->share);
    tw_journal *journal = &server->game.realm.journal;
    journal->is_shared = journal->is_saved = true;
    tw_database *database = tw_store_database(server->data.store);
    TW_TRY(tw_news_prepare(database, err));
    TW_TRY(tw_keys_prepare(database, err));
    return tw_transact(database, read_realm, &server, err);
}

static tw_status read_on(tw_database *database, void *context, tw_error *err) {
    tail *job = context;
    job->last = (reading){.page.end = job->place, .began_ns = uv_hrtime()};
    return job->rests ? TW_OK
                      : tw_news_read(database, job->session, job->place, &job->last.page, err);
}

static bool tells_of_leases(const tw_news *news) {
    TW_EACH (row, &news->rows)
        if (row->letter && strcmp(row->letter, LEASES_CHANGED) == 0) return true;
    return false;
}

/* The store may be polled in the middle of anything, so the game is not changed here. */
static void on_read(void *context, tw_status status, const tw_error *err) {
    tail *job = context;
    struct tw_share *share = job->server->share;
    if (status == TW_ERR_BLOCKED || status == TW_ERR_FORMAT)
        tw_node_resign(job->server, err->message);
    share->is_deaf = status != TW_OK;
    if (tells_of_leases(&job->last.page.news)) {
        job->last.survey_ns = uv_hrtime();
        tw_node_survey(job->server);
    }
    if (status == TW_OK) tw_vec_push(&share->inbox, job->last);
    job->place = job->last.page.end;
    job->last = (reading){0};
    job->rests = share->inbox.count >= MAX_WAITING_PAGES;
}

static void destroy_tail(void *context) {
    tail *job = context;
    tw_news_clear(&job->last.page.news);
    free(job);
}

static tw_status join(tw_server *server, tw_error *err) {
    struct tw_share *share = server->share;
    const tw_node *self = tw_node_directory(server)->self;
    if (!self) return tw_fail(err, TW_ERR_BLOCKED, "its session ended as it was joining");
    share->session = self->session;
    tw_save_sign(server->game.saver, self->name);
    TW_TRY(tw_clerk_create(server->data.store, PATIENCE_MS, &share->clerk, err));
    tail *job = tw_alloc(1, sizeof *job);
    *job = (tail){server, share->session, share->start};
    tw_clerk_repeat(share->clerk, (tw_job){read_on, on_read, destroy_tail, job}, POLL_MS,
                    TW_NEWS_LISTEN);
    return tw_relay_create(server, share->session, &share->relay, err);
}

static void leave(tw_server *server) {
    struct tw_share *share = server->share;
    if (!share) return;
    tw_relay_destroy(share->relay);
    TW_EACH (each, &share->inbox) tw_news_clear(&each->page.news);
    tw_vec_clear(&share->inbox);
    tw_news_clear(&share->letters);
    tw_echoes_clear(&share->echoes);
    free(share);
    server->share = NULL;
}

bool tw_share_is_current(tw_server *server, uint64_t since_ns) {
    struct tw_share *share = server->share;
    if (share->current_ns >= since_ns) return true;
    if (share->prompted_ns < since_ns) {
        share->prompted_ns = uv_hrtime();
        tw_clerk_prompt(share->clerk);
    }
    return false;
}

bool tw_share_is_deaf(const tw_server *server) {
    return server->share->is_deaf;
}

void tw_share_send(tw_server *server, int64_t recipient, json_t *letter) {
    char *text = tw_allocated(json_dumps(letter, JSON_COMPACT));
    json_decref(letter);
    tw_vec_push(&server->share->letters.rows,
                (tw_news_row){.recipient = recipient, .letter = text});
    server->data.ledger.awaited = true;
}

void tw_share_broadcast(tw_server *server, const char *text) {
    if (server->share) tw_share_send(server, 0, json_pack("{s:s}", "notice", text));
}

void tw_share_note_leases(tw_server *server) {
    tw_vec_push(&server->share->letters.rows, (tw_news_row){.letter = tw_strdup(LEASES_CHANGED)});
}

void tw_share_note_failure(tw_server *server, uint64_t instance, tw_status status,
                           const tw_error *why) {
    tw_relay_note_failure(server->share->relay, instance, status, why);
}

static void learn_fact(tw_server *server, const tw_fact *fact) {
    tw_error err;
    if (tw_node_input(server, "share.fact", tw_share_fact_params(fact), &err) != TW_OK)
        tw_log(TW_LOG_ERROR, "news from another node is damaged, and is ignored: %s", err.message);
}

static void open_letter(tw_server *server, const tw_news_row *row) {
    json_t *letter = json_loads(row->letter, JSON_ALLOW_NUL, NULL);
    const char *notice = tw_rpc_text(letter, "notice", NULL);
    if (notice)
        tw_vec_push(&server->notices, tw_strdup(notice));
    else if (json_object_size(letter))
        tw_relay_hear(server->share->relay, row->sender, letter);
    json_decref(letter);
}

/* Learns the row's next fact, or opens its letter. False once it is done with. */
static bool learn_some(tw_server *server, const tw_news_row *row) {
    struct tw_share *share = server->share;
    size_t done = share->done.fact_bytes;
    if (done == row->facts.count) {
        if (row->letter) open_letter(server, row);
        return false;
    }
    tw_archive archive =
        tw_archive_reader((tw_bytes){row->facts.items + done, row->facts.count - done});
    tw_fact fact = {0};
    bool has_fact = false;
    TW_ARCHIVE_PART (part, &archive, 1, true) {
        tw_fact_archive(part, &fact);
        has_fact = true;
    }
    if (!has_fact || archive.problem) {
        tw_node_resign(server, "a row of the other nodes' news is damaged");
        return false;
    }
    share->done.fact_bytes = row->facts.count - archive.in.size;
    if (tw_echoes_hear(&share->echoes, &server->game.realm, &fact, row->sender == share->session))
        learn_fact(server, &fact);
    return true;
}

static void learn_events(tw_server *server, const tw_news_page *page) {
    const tw_event_texts *events = &page->news.events;
    size_t *done = &server->share->done.events;
    uint64_t first = page->end.event + 1 - (events->count - *done);
    json_t *texts = json_array();
    for (; *done < events->count && json_array_size(texts) < EVENTS_PER_INPUT; ++*done)
        json_array_append_new(texts, json_string_nocheck(events->items[*done]));
    json_t *params = json_pack("{s:I, s:o}", "first", (json_int_t)first, "texts", texts);
    tw_error err; /* After a failover, the database may lack events that this node has read. */
    if (tw_node_input(server, "share.events", params, &err) != TW_OK)
        tw_node_resign(server, err.message);
}

/* Does a little of the first page in the inbox. */
static void learn(tw_server *server) {
    struct tw_share *share = server->share;
    reading *first = share->inbox.items;
    tw_news *news = &first->page.news;
    if (share->done.rows < news->rows.count) {
        if (learn_some(server, &news->rows.items[share->done.rows])) return;
        share->done.rows++;
        share->done.fact_bytes = 0;
    } else if (share->done.events < news->events.count) {
        learn_events(server, &first->page);
    } else {
        if (first->page.is_last)
            share->current_ns = first->began_ns;
        else if (share->inbox.count == 1)
            tw_clerk_prompt(share->clerk);
        tw_news_clear(news);
        tw_vec_shift(&share->inbox, 1);
        memset(&share->done, 0, sizeof share->done);
        tw_relay_wake(share->relay);
    }
}

static bool may_learn(const tw_server *server) {
    const struct tw_share *share = server->share;
    return share->inbox.count && !tw_node_is_out(server) &&
           share->inbox.items->survey_ns <= tw_cluster_state(server->station->cluster)->surveyed_ns;
}

static void tend(tw_server *server) {
    uint64_t now_ns = uv_hrtime();
    while (may_learn(server) && uv_hrtime() - now_ns < BUDGET_NS) learn(server);
    if (may_learn(server)) uv_async_send(&server->store_news);
    if (server->game.realm.changes.posts && now_ns - server->data.taken_ns >= POST_EVERY_NS)
        server->data.ledger.awaited = true;
}

/* Letters go after facts, so that a node has learnt of what a call did when it gets the answer. */
static void take(tw_server *server, tw_commit *commit) {
    struct tw_share *share = server->share;
    tw_realm *realm = &server->game.realm;
    tw_news_entry entry = tw_echoes_send(&share->echoes, realm);
    entry.sender = share->session;
    TW_EACH (row, &share->letters.rows) tw_vec_push(&entry.news.rows, *row);
    share->letters.rows.count = 0;
    if (entry.news.events.count) {
        entry.dropped_events = share->dropped_events;
        entry.drop_events = share->dropped_events = realm->journal.dropped_seq;
    }
    tw_keys_write(commit, share->session, &server->data.ledger.receipts);
    tw_news_write(commit, entry);
}

static void before_tick(tw_server *server) {
    tw_relay_retry(server->share->relay);
}

static void surveyed(tw_server *server) {
    tw_relay_note_survey(server->share->relay);
}

const tw_part tw_share_part = {.prepare = prepare,
                               .join = join,
                               .leave = leave,
                               .before_tick = before_tick,
                               .tend = tend,
                               .take = take,
                               .surveyed = surveyed,
                               .may_open = tw_share_is_current};
