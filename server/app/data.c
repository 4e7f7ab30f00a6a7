#include "app/data.h"

#include "base/log.h"
#include "base/time.h"
#include "save/receipt_records.h"
#include "save/save.h"

/* What just misses a commit is on disk within a second, if commits take under half of one. */
static const uint64_t COMMIT_EVERY_NS = 400 * TW_NS_PER_MS, COMPLAIN_EVERY_NS = 10 * TW_NS_PER_S;
static const uint64_t STUCK_NS = TW_NS_PER_S;

const char *tw_data_place(const tw_config *config) {
    const char *place = tw_config_text(config, TW_KEY_DATA);
    return *place && strcmp(place, "none") != 0 ? place : NULL;
}

static uint64_t last_event(void *journal) {
    return tw_journal_settled(journal);
}

static void next_event(void *journal, uint64_t *after, tw_buffer *out) {
    tw_journal_next(journal, after, tw_journal_settled(journal), out);
}

static void send_news(void *news) {
    uv_async_send(news);
}

static tw_status restore_event(void *context, uint64_t seq, const char *text, tw_error *err) {
    tw_data *data = context;
    tw_journal *journal = &data->game->realm.journal;
    TW_TRY(tw_journal_restore(journal, seq, text, err));
    if (!data->taken.last_event) data->taken.dropped_events = journal->dropped_seq;
    data->taken.last_event = seq;
    return TW_OK;
}

void tw_data_init(tw_data *data, tw_game *game) {
    *data = (tw_data){game, .ledger.feed = {&game->realm.journal, last_event, next_event}};
}

tw_status tw_data_connect(tw_data *data, const tw_config *config, uv_async_t *news, tw_error *err) {
    TW_TRY(tw_store_open(tw_data_place(config), &data->store, err));
    tw_store_set_waker(data->store, send_news, news);
    data->max_backlog_bytes = tw_config_count(config, TW_KEY_UNSAVED_BYTES);
    data->saved_ns = uv_hrtime();
    data->written_commit = data->ledger.next_commit++;
    return TW_OK;
}

void tw_data_abandon(tw_data *data, const char *why) {
    tw_backup_finish(&data->backup, true);
    tw_data_close(data);
    data->store = NULL;
    data->node = (tw_data_node){0};
    data->taken = data->saved = (struct tw_data_mark){0};
    data->withheld_commit = data->complained_ns = 0;
    data->is_full = false;
    data->ledger.failure = why;
}

tw_status tw_data_open(tw_data *data, tw_game *game, const tw_config *config, uv_async_t *news,
                       tw_error *err) {
    tw_journal *journal = &game->realm.journal;
    tw_data_init(data, game);
    const char *place = tw_data_place(config);
    if (!place) return tw_game_load(game, config, err);

    TW_TRY(tw_data_connect(data, config, news, err));
    tw_status status = tw_store_scan_events(data->store, restore_event, data, err);
    if (status == TW_OK) status = tw_save_read_receipts(&data->ledger.receipts, data->store, err);
    if (status != TW_OK) return tw_fail_at(err, status, (tw_place){place}, "%s", err->message);
    data->saved = data->taken;
    journal->is_saved = true;
    journal->saved_seq = journal->last_seq;
    return tw_game_restore(game, config, data->store, err);
}

void tw_data_close(tw_data *data) {
    tw_store_close(data->store);
    tw_receipts_clear(&data->ledger.receipts);
}

void tw_data_tick(tw_data *data) {
    if (data->store) tw_save_tick(data->game->saver);
}

/* The store keeps just the events that the journal does. */
static void add_events(tw_data *data, tw_commit *commit) {
    const tw_journal *journal = &data->game->realm.journal;
    uint64_t dropped = journal->dropped_seq;
    if (dropped > data->taken.dropped_events) tw_commit_drop_events(commit, dropped);
    for (const tw_kept_event *event = tw_journal_after(journal, data->taken.last_event); event;
         event = tw_journal_after(journal, event->seq))
        tw_commit_add_event(commit, event->seq, event->text);
    data->taken.dropped_events = dropped;
    data->taken.last_event = journal->last_seq;
}

static void start_commit(tw_data *data, bool everything) {
    tw_commit *commit = tw_save_take(data->game->saver, everything);
    if (data->node.take) {
        data->node.take(data->node.context, commit);
    } else {
        add_events(data, commit);
        tw_save_write_receipts(&data->ledger.receipts, commit);
    }
    data->taken.tick = data->game->realm.tick;
    data->taken_ns = uv_hrtime();
    data->ledger.next_commit++;
    data->ledger.awaited = false;
    tw_store_submit(data->store, commit);
}

static void report(tw_data *data, const char *failure) {
    uint64_t now_ns = uv_hrtime();
    if (failure && (!data->complained_ns || now_ns - data->complained_ns >= COMPLAIN_EVERY_NS)) {
        tw_log(TW_LOG_ERROR, "saving is failing, and will be tried until it works: %s", failure);
        data->complained_ns = now_ns;
    } else if (!failure && data->complained_ns) {
        tw_log(TW_LOG_INFO, "saving has resumed");
        data->complained_ns = 0;
    }
}

size_t tw_data_backlog_bytes(const tw_data *data) {
    return tw_save_backlog_bytes(data->game->saver) +
           data->ledger.receipts.unsaved.count * sizeof(uint64_t);
}

/* A disk that hangs reports no failure, so this goes by the age of the commit. */
static void weigh_backlog(tw_data *data) {
    bool was_full = data->is_full;
    data->is_full = tw_store_is_busy(data->store) && uv_hrtime() - data->taken_ns > STUCK_NS &&
                    tw_data_backlog_bytes(data) > data->max_backlog_bytes;
    if (data->is_full && !data->ledger.failure) data->ledger.failure = "a commit has not finished";
    if (data->is_full && !was_full)
        tw_log(TW_LOG_ERROR, "the game is paused until it can be saved, since what is unsaved has "
                             "passed limits.unsaved_bytes");
    if (was_full && !data->is_full) tw_log(TW_LOG_INFO, "the game goes on");
}

/* The store may also have been polled by others, so this goes by its state alone. */
static void catch_up(tw_data *data) {
    tw_store_poll(data->store);
    const tw_store_state *state = tw_store_status(data->store);
    if (!tw_store_is_busy(data->store) && data->written_commit + 1 < data->ledger.next_commit) {
        data->written_commit++;
        data->saved = data->taken;
        data->saved_ns = data->taken_ns;
        if (data->node.written)
            data->node.written(data->node.context);
        else
            data->game->realm.journal.saved_seq = data->saved.last_event;
    }
    data->ledger.failure = state->failure;
    weigh_backlog(data);
    if (!state->fenced) report(data, data->ledger.failure);
}

static void tell_ledger(tw_data *data) {
    uint64_t withheld = data->withheld_commit;
    data->ledger.saved_commit = TW_MIN(data->written_commit, withheld ? withheld - 1 : UINT64_MAX);
}

void tw_data_tend(tw_data *data) {
    if (!data->store) return;
    catch_up(data);
    if (data->node.polled) data->node.polled(data->node.context);
    tell_ledger(data);
    tw_backup_finish(&data->backup, false);
    if (!tw_store_is_busy(data->store) &&
        (data->ledger.awaited || uv_hrtime() - data->taken_ns >= COMMIT_EVERY_NS))
        start_commit(data, false);
}

static tw_status flush(tw_data *data, tw_error *err) {
    tw_status status = tw_store_flush(data->store, err);
    catch_up(data);
    data->ledger.saved_commit = data->written_commit;
    return status;
}

tw_status tw_data_save(tw_data *data, tw_error *err) {
    if (!data->store) return TW_OK;
    tw_status status = flush(data, err);
    if (status == TW_OK) {
        start_commit(data, true);
        status = flush(data, err);
    }
    tw_backup_finish(&data->backup, true);
    return status;
}
