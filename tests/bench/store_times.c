/* Times a store by itself: store_times PLACE BACKUP_FOLDER. Neither may have data in it. */
#include "base/random.h"
#include "store/store.h"

#include <stdio.h>
#include <uv.h>

enum { RECORDS = 200000, VALUE_BYTES = 64 };

static void report(const char *what, uint64_t start_ns, unsigned rounds) {
    printf("%-24s %9.2f ms\n", what, (double)(uv_hrtime() - start_ns) / 1e6 / rounds);
}

/* Each round changes `count` records that are spread evenly over them all. */
static tw_status time_commits(tw_store *store, const char *what, bool deletes, unsigned count,
                              unsigned rounds, tw_error *err) {
    tw_random random = {uv_hrtime()};
    uint64_t start_ns = uv_hrtime();
    for (unsigned round = 0; round < rounds; round++) {
        tw_commit *commit = tw_commit_create();
        for (uint64_t number = round; number < RECORDS; number += RECORDS / count) {
            uint32_t value[VALUE_BYTES / sizeof(uint32_t)] = {tw_random_below(&random, UINT32_MAX)};
            tw_record_id id = {"town", "entity", tw_key_of_number(number, (uint8_t[8]){0})};
            if (deletes)
                tw_commit_delete(commit, id);
            else
                tw_commit_put(commit, id, (tw_bytes){(const uint8_t *)value, sizeof value});
        }
        tw_store_submit(store, commit);
        TW_TRY(tw_store_flush(store, err));
    }
    report(what, start_ns, rounds);
    return TW_OK;
}

static void note_held(void *held, tw_status status, const tw_error *err) {
    if (status != TW_OK) puts(err->message);
    *(bool *)held = true;
}

static tw_status time_hold(tw_store *store, tw_error *err) {
    bool held = false;
    uint64_t start_ns = uv_hrtime();
    TW_TRY(tw_store_hold(store, "town", note_held, &held, err));
    do {
        uv_sleep(1);
        tw_store_poll(store);
    } while (!held);
    report("hold 200,000", start_ns, 1);
    start_ns = uv_hrtime();
    tw_store_release(store, "town", NULL);
    report("release them", start_ns, 1);
    return TW_OK;
}

static tw_status time_all(tw_store *store, const char *folder, tw_error *err) {
    TW_TRY(time_commits(store, "delete one", true, 1, 20, err));
    TW_TRY(time_commits(store, "add 200,000", false, RECORDS, 1, err));
    TW_TRY(time_commits(store, "rewrite 10", false, 10, 100, err));
    TW_TRY(time_commits(store, "rewrite 2,000", false, 2000, 20, err));
    TW_TRY(time_commits(store, "rewrite 200,000", false, RECORDS, 1, err));
    if (tw_store_is_shared(store)) TW_TRY(time_hold(store, err));
    uint64_t start_ns = uv_hrtime();
    TW_TRY(tw_store_backup(store, folder, &(uint64_t){0}, err));
    report("back up 200,000", start_ns, 1);
    TW_TRY(time_commits(store, "delete 10", true, 10, 100, err));
    return time_commits(store, "delete 200,000", true, RECORDS, 1, err);
}

int main(int argc, char **argv) {
    tw_error err = {"usage: store_times PLACE BACKUP_FOLDER"};
    tw_store *store = NULL;
    bool done = argc == 3 && tw_store_open(argv[1], &store, &err) == TW_OK &&
                time_all(store, argv[2], &err) == TW_OK;
    tw_store_close(store);
    if (!done) puts(err.message);
    return !done;
}
