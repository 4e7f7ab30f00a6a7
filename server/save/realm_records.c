#include "save/realm_records.h"

#include "save/saver.h"
#include "world/keeping.h"

#include <inttypes.h>

static const int64_t LATEST_MS = (int64_t)1 << 43;

/* The game's clock is written as a time, so that it means the same at any tick rate. */
typedef struct {
    int64_t run_us, time_ms;
    tw_player_id last_player_id;
    uint64_t last_instance_number;
    tw_guild_id last_guild_id;
} clock_record;

static void archive_clock(tw_archive *archive, clock_record *it) {
    TW_ARCHIVE_WITHIN(archive, 1, it->run_us, 0, LATEST_MS * 1000);
    TW_ARCHIVE_WITHIN(archive, 2, it->time_ms, 0, LATEST_MS);
    TW_ARCHIVE_WITHIN(archive, 3, it->last_player_id, 0, INT32_MAX - 1);
    TW_ARCHIVE(archive, 4, it->last_instance_number);
    TW_ARCHIVE_WITHIN(archive, 5, it->last_guild_id, 0, TW_GUILD_FIRST_DERIVED_ID - 1);
}

/* It skips to the realm's time; but never back, whatever the machine's clock has done. Each node of
 * a cluster has a record, and the furthest on of them all counts. */
static void read_clock(tw_archive *archive, void *context) {
    const tw_saver *saver = context;
    tw_realm *realm = saver->realm;
    clock_record it = {0};
    archive_clock(archive, &it);
    int64_t down_ms = TW_MAX(TW_CLAMP(realm->time_ms, 0, LATEST_MS) - it.time_ms, 0);
    uint64_t tick =
        tw_ticks_from_microseconds((uint64_t)(it.run_us + down_ms * 1000), saver->tick_rate);
    realm->tick = TW_MAX(realm->tick, tick);
    realm->last_player_id = TW_MAX(realm->last_player_id, it.last_player_id);
    realm->last_instance_number = TW_MAX(realm->last_instance_number, it.last_instance_number);
    realm->guilds.last_id = TW_MAX(realm->guilds.last_id, it.last_guild_id);
}

static void write_clock(tw_saver *saver) {
    const tw_realm *realm = saver->realm;
    tw_archive archive = tw_save_begin(saver);
    archive_clock(&archive,
                  &(clock_record){(int64_t)tw_ticks_to_microseconds(realm->tick, saver->tick_rate),
                                  TW_CLAMP(realm->time_ms, 0, LATEST_MS), realm->last_player_id,
                                  realm->last_instance_number, realm->guilds.last_id});
    tw_save_numbered(saver, "", "clock", saver->signature, true);
}

void tw_save_sign(tw_saver *saver, const char *node) {
    saver->signature = tw_name_of(node);
}

typedef struct {
    tw_realm *realm;
    tw_fact_kind kind;
} reading;

static tw_status read_fact(void *context, tw_record_id id, tw_bytes value, tw_error *err) {
    const reading *job = context;
    tw_fact fact = {job->kind, .value = value.size ? value : tw_key_of_text("")};
    tw_key_to_number(id.key, &fact.key);
    if (tw_facts_learn(job->realm, &fact, err) == TW_OK) return TW_OK;
    return tw_fail(err, TW_ERR_FORMAT, "the saved data is damaged: %s %" PRIu64 " of the realm: %s",
                   id.kind, fact.key, err->message);
}

tw_status tw_save_read_facts(tw_realm *realm, tw_store *store, tw_error *err) {
    for (tw_fact_kind kind = 0; kind < TW_FACT_POST; kind++)
        TW_TRY(tw_store_scan(store, "", tw_fact_record_kind(kind), read_fact,
                             &(reading){realm, kind}, err));
    realm->changes.is_kept = true;
    return TW_OK;
}

tw_status tw_save_read_realm(tw_saver *saver, tw_error *err) {
    if (!saver->realm->roster.shared) TW_TRY(tw_save_read_facts(saver->realm, saver->store, err));
    return tw_save_read(saver, "", "clock", read_clock, saver, err);
}

void tw_save_fact(tw_commit *commit, const tw_fact *fact) {
    uint8_t room[8];
    tw_record_id id = {"", tw_fact_record_kind(fact->kind), tw_key_of_number(fact->key, room)};
    if (fact->value.data)
        tw_commit_put(commit, id, fact->value);
    else
        tw_commit_delete(commit, id);
}

static void write_fact(void *commit, const tw_fact *fact, bool lasts) {
    if (lasts) tw_save_fact(commit, fact);
}

void tw_save_write_realm(tw_saver *saver) {
    tw_realm *realm = saver->realm;
    if (!realm->roster.shared) tw_facts_take(realm, write_fact, saver->commit);
    /* An old reading of the clock is as good as a new one, so an idle game leaves the disk be. */
    if (tw_commit_size_bytes(saver->commit) || saver->event_bytes != realm->journal.added_bytes)
        write_clock(saver);
    saver->event_bytes = realm->journal.added_bytes;
}
