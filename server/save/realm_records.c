/* The realm's clock and counters, and its guilds, accounts and bans. */
#include "save/saver.h"
#include "world/keeping.h"

/* The clock is written as a time, so that it means the same at any tick rate. On reading, it skips
 * to the realm's time; but never back, whatever the machine's clock has done. */
static void archive_clock(tw_archive *archive, void *context) {
    const int64_t latest_ms = (int64_t)1 << 43;
    const tw_saver *saver = context;
    tw_realm *realm = saver->realm;
    int64_t run_us = (int64_t)tw_ticks_to_microseconds(realm->tick, saver->tick_rate);
    int64_t time_ms = TW_CLAMP(realm->time_ms, 0, latest_ms), now_ms = time_ms;
    TW_ARCHIVE_WITHIN(archive, 1, run_us, 0, latest_ms * 1000);
    TW_ARCHIVE_WITHIN(archive, 2, time_ms, 0, latest_ms);
    TW_ARCHIVE_WITHIN(archive, 3, realm->last_player_id, 0, INT32_MAX - 1);
    TW_ARCHIVE(archive, 4, realm->last_instance_number);
    TW_ARCHIVE_PART (part, archive, 5, true) tw_guilds_archive(part, &realm->guilds);
    if (tw_archive_reads(archive))
        realm->tick = tw_ticks_from_microseconds(
            (uint64_t)(run_us + TW_MAX(now_ms - time_ms, 0) * 1000), saver->tick_rate);
}

static void read_guild(tw_archive *archive, void *realm) {
    tw_guild_archive(archive, &((tw_realm *)realm)->guilds, NULL);
}

static void read_account(tw_archive *archive, void *context) {
    tw_realm *realm = context;
    tw_accounts_archive_one(archive, &realm->accounts, NULL, realm->last_player_id);
}

static void read_ban(tw_archive *archive, void *realm) {
    tw_bans_archive_one(archive, &((tw_realm *)realm)->bans, NULL);
}

static void note_guilds(tw_saver *saver) {
    const tw_guilds *guilds = &saver->realm->guilds;
    tw_table_clear(&saver->guilds);
    TW_EACH (guild, &guilds->in_order) tw_table_put_number(&saver->guilds, (*guild)->id, 1);
    saver->guilds_revision = guilds->revision;
}

tw_status tw_save_read_realm(tw_saver *saver, tw_error *err) {
    tw_realm *realm = saver->realm;
    TW_TRY(tw_save_read(saver, "", "guild", read_guild, realm, err));
    TW_TRY(tw_save_read(saver, "", "clock", archive_clock, saver, err));
    TW_TRY(tw_save_read(saver, "", "account", read_account, realm, err));
    TW_TRY(tw_save_read(saver, "", "ban", read_ban, realm, err));
    tw_table_clear(&realm->bans.changed);
    note_guilds(saver);
    return TW_OK;
}

static void write_guilds(tw_saver *saver) {
    tw_guilds *guilds = &saver->realm->guilds;
    if (guilds->revision == saver->guilds_revision) return;
    for (size_t at = 0; tw_table_next(&saver->guilds, &at);) {
        tw_guild_id id = (tw_guild_id)saver->guilds.rows[at - 1].key;
        if (!tw_guilds_get(guilds, id)) tw_save_numbered(saver, "", "guild", id, false);
    }
    TW_EACH (guild, &guilds->in_order) {
        if ((*guild)->revision <= saver->guilds_revision) continue;
        tw_archive archive = tw_save_begin(saver);
        tw_guild_archive(&archive, guilds, *guild);
        tw_save_numbered(saver, "", "guild", (*guild)->id, true);
    }
    note_guilds(saver);
}

static void write_accounts(tw_saver *saver) {
    tw_accounts *accounts = &saver->realm->accounts;
    TW_EACH (account, &accounts->changed) {
        tw_archive archive = tw_save_begin(saver);
        tw_accounts_archive_one(&archive, accounts, *account, saver->realm->last_player_id);
        tw_save_numbered(saver, "", "account", (*account)->id, true);
    }
    tw_accounts_forget_changes(accounts);
}

static void write_bans(tw_saver *saver) {
    tw_bans *bans = &saver->realm->bans;
    for (size_t at = 0; tw_table_next(&bans->changed, &at);) {
        uint64_t id = bans->changed.rows[at - 1].key;
        tw_ban *ban = tw_table_get(&bans->by_id, id);
        tw_archive archive = tw_save_begin(saver);
        if (ban) tw_bans_archive_one(&archive, bans, ban);
        tw_save_numbered(saver, "", "ban", id, ban);
    }
    tw_table_clear(&bans->changed);
}

void tw_save_write_realm(tw_saver *saver) {
    uint64_t last_seq = saver->realm->journal.last_seq;
    write_guilds(saver);
    write_accounts(saver);
    write_bans(saver);
    /* An old reading of the clock is as good as a new one, so an idle game leaves the disk be. */
    if (!tw_commit_size_bytes(saver->commit) && last_seq == saver->last_seq) return;
    saver->last_seq = last_seq;
    tw_archive archive = tw_save_begin(saver);
    archive_clock(&archive, saver);
    tw_save_single(saver, "", "clock", NULL);
}
