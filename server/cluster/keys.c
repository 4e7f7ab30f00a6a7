#include "cluster/keys.h"

#include "save/receipt_records.h"
#include "store/format.h"
#include "store/tables.h"

/* A key has `answer_bytes` once its receipt is saved. */
static const char *const schema[] = {
    "CREATE TABLE idempotency_keys (key BIGINT PRIMARY KEY, session BIGINT NOT NULL, "
    "reserved TIMESTAMPTZ NOT NULL DEFAULT now(), answer_bytes BIGINT)",
};

tw_status tw_keys_prepare(tw_database *database, tw_error *err) {
    return tw_format_extend(database, "keys", schema, TW_COUNT(schema), err);
}

/* This waits for no disk. Should a crash lose it, and another node then take the key, the later of
 * the two commits is fenced. */
static tw_status reserve(tw_database *database, int64_t session, uint64_t key, int64_t *is_ours,
                         tw_error *err) {
    return tw_database_run(
        database, err,
        "INSERT INTO idempotency_keys AS old SELECT $1, $2 "
        "FROM require_session($2), set_config('synchronous_commit', 'off', true) "
        "ON CONFLICT (key) DO UPDATE SET session = $2, reserved = now() "
        "WHERE old.answer_bytes IS NULL AND (old.session = $2 OR NOT EXISTS (SELECT FROM nodes "
        "WHERE nodes.session = old.session AND old.reserved > now() - 2 * lease)) RETURNING true",
        {tw_sql_integer((int64_t)key), tw_sql_integer(session)}, tw_sql_take_integer, is_ours);
}

tw_status tw_keys_reserve(tw_database *database, int64_t session, uint64_t key, tw_reservation *out,
                          tw_error *err) {
    int64_t is_ours = false;
    TW_TRY(reserve(database, session, key, &is_ours, err));
    /* Even a key that was free may have a receipt, which came with a copy of the data. */
    uint8_t room[8];
    tw_record_id id = tw_receipt_id(key, room);
    tw_buffer value = {0};
    tw_receipt receipt = {0};
    tw_status status = tw_tables_get(database, id, &value, err);
    if (status == TW_OK) status = tw_receipt_read(id, tw_buffer_bytes(&value), &receipt, err);
    tw_vec_clear(&value);
    if (status != TW_OK && status != TW_ERR_NOT_FOUND) return status;
    *out = (tw_reservation){is_ours && !receipt.answer, receipt};
    return TW_OK;
}

tw_status tw_keys_release(tw_database *database, int64_t session, uint64_t key, tw_error *err) {
    return tw_database_run(database, err,
                           "DELETE FROM idempotency_keys USING require_session($1) "
                           "WHERE session = $1 AND key = $2 AND answer_bytes IS NULL",
                           {tw_sql_integer(session), tw_sql_integer((int64_t)key)});
}

typedef struct {
    int64_t session;
    tw_sql_array keys, sizes;
} settling;

static tw_status settle(tw_database *database, void *context, tw_error *err) {
    const settling *job = context;
    int64_t settled = 0;
    TW_TRY(tw_database_run(
        database, err,
        "WITH settled AS (INSERT INTO idempotency_keys AS old SELECT key, $1, now(), size "
        "FROM unnest($2, $3) AS new (key, size) ON CONFLICT (key) "
        "DO UPDATE SET answer_bytes = excluded.answer_bytes WHERE old.session = $1 RETURNING 1) "
        "SELECT count(*) FROM settled",
        {tw_sql_integer(job->session), tw_sql_array_value(&job->keys),
         tw_sql_array_value(&job->sizes)},
        tw_sql_take_integer, &settled));
    if (settled == job->keys.count) return TW_OK;
    return tw_fail(err, TW_ERR_BLOCKED,
                   "it was so slow to save a call that another node has taken its idempotency key");
}

static void destroy_settling(void *context, bool written) {
    (void)written;
    settling *job = context;
    tw_vec_clear(&job->keys.items);
    tw_vec_clear(&job->sizes.items);
    free(job);
}

void tw_keys_write(tw_commit *commit, int64_t session, tw_receipts *receipts) {
    if (!receipts->unsaved.count) return;
    settling *job = tw_alloc(1, sizeof *job);
    *job = (settling){session, {TW_SQL_INTEGER}, {TW_SQL_INTEGER}};
    tw_table listed = {0};
    TW_EACH (key, &receipts->unsaved) {
        const tw_receipt *receipt = tw_receipts_find(receipts, *key);
        if (!receipt || tw_table_get(&listed, *key)) continue;
        tw_table_put_number(&listed, *key, 1);
        tw_sql_array_add(&job->keys, tw_sql_integer((int64_t)*key));
        tw_sql_array_add(&job->sizes, tw_sql_integer((int64_t)strlen(receipt->answer)));
    }
    tw_table_clear(&listed);
    tw_commit_add_step(commit, (tw_step){TW_STEP_FIRST, settle, destroy_settling, job});
    tw_save_write_receipts(receipts, commit);
}

tw_status tw_keys_tidy(tw_database *database, tw_error *err) {
    uint8_t room[8];
    return tw_database_run(
        database, err,
        "WITH ranked AS (SELECT key, count(*) OVER latest > $1 OR sum(answer_bytes) OVER latest > "
        "$2 "
        "AS is_old FROM idempotency_keys "
        "WINDOW latest AS (ORDER BY reserved DESC ROWS UNBOUNDED PRECEDING)), "
        "gone AS (DELETE FROM idempotency_keys WHERE key IN (SELECT key FROM idempotency_keys "
        "WHERE key IN (SELECT key FROM ranked WHERE is_old) AND reserved < now() - interval '10 s' "
        "FOR UPDATE SKIP LOCKED) RETURNING key) "
        "DELETE FROM records WHERE scope = '' AND kind = $3 "
        "AND key IN (SELECT int8send(key) FROM gone)",
        {tw_sql_integer(TW_MAX_RECEIPTS), tw_sql_integer(TW_MAX_RECEIPT_BYTES),
         tw_sql_text(tw_receipt_id(0, room).kind)});
}
