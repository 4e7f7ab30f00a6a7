/* Players' bodies and spent tickets, from one login to the next.
 *
 * The store reads what it has been given, but not what the saver still holds. So a leaver's record
 * is kept here until its commit has been taken, and overrides any reading that is under way. */
#include "save/body.h"
#include "save/saver.h"

typedef struct {
    tw_buffer record;
    bool known, reading;
    uint64_t asked_tick;
    tw_status status;
    char *failure;
} held;

static held *hold(tw_saver *saver, tw_player_id id) {
    held *body = tw_table_get(&saver->bodies, id);
    if (!body) tw_table_put(&saver->bodies, id, body = tw_alloc(1, sizeof *body));
    return body;
}

static void learn(held *body, tw_bytes record) {
    body->record.count = 0;
    tw_buffer_append(&body->record, record.data, record.size);
    body->known = true;
    body->status = TW_OK;
}

void tw_save_forget_bodies(tw_saver *saver, bool all) {
    tw_table kept = {0};
    held *body;
    for (size_t at = 0; (body = tw_table_next(&saver->bodies, &at));) {
        if (!all && (body->reading || body->asked_tick + saver->tick_rate > saver->realm->tick)) {
            tw_table_put(&kept, saver->bodies.rows[at - 1].key, body);
            continue;
        }
        tw_vec_clear(&body->record);
        free(body->failure);
        free(body);
    }
    tw_table_clear(&saver->bodies);
    saver->bodies = kept;
}

static void on_fetched(void *context, tw_status status, tw_bytes record, const tw_error *err) {
    held *body = context;
    body->reading = false;
    if (body->known) return;
    learn(body, status == TW_OK ? record : (tw_bytes){0});
    if (status == TW_OK || status == TW_ERR_NOT_FOUND) return;
    body->status = status;
    free(body->failure);
    body->failure = tw_strdup(err->message);
}

bool tw_save_look_up(tw_saver *saver, const char *account, tw_bytes *record, tw_status *status,
                     tw_error *err) {
    const tw_realm *realm = saver->realm;
    const tw_account *found = tw_accounts_find(&realm->accounts, account);
    *record = (tw_bytes){0};
    *status = TW_OK;
    if (!found || tw_table_get(&realm->players, found->id)) return true;

    held *body = hold(saver, found->id);
    if (body->status != TW_OK) { /* It is not kept for being asked for, so it is soon read again. */
        *status = tw_fail(err, body->status, "the player cannot be read: %s", body->failure);
        return true;
    }
    body->asked_tick = realm->tick;
    if (!body->known && !body->reading) {
        uint8_t room[8];
        body->reading = true;
        tw_store_fetch(saver->store, (tw_record_id){"", "body", tw_key_of_number(found->id, room)},
                       on_fetched, body);
    }
    *record = tw_buffer_bytes(&body->record);
    return body->known;
}

static void write_body(tw_saver *saver, const tw_player *player, tw_going going) {
    bool exists = player->account || going != TW_GOING_OUT;
    tw_archive archive = tw_save_begin(saver);
    if (exists) tw_saved_body_write(&archive, saver->realm, player, going);
    tw_save_numbered(saver, "", "body", player->id, exists);
}

/* On a server of its own, a guest has records only so that the rules can be told of its going after
 * a crash. */
void tw_save_write_player(tw_saver *saver, const tw_player *player, bool only_moved) {
    if (player->account || !only_moved || saver->realm->roster.shared)
        write_body(saver, player, TW_GOING_NEARBY);
    if (!only_moved) tw_save_write_presence(saver, player);
}

void tw_save_leave(tw_saver *saver, const tw_player *player, tw_going going) {
    tw_save_numbered(saver, player->world->map->name, "presence", player->id, false);
    if (going == TW_GOING_NEARBY || !tw_player_body(player)->lasting) return;
    write_body(saver, player, going);
    if (player->account && !saver->realm->roster.shared)
        learn(hold(saver, player->id), tw_save_written(saver));
}

static void read_stubs(tw_archive *archive, void *accounts) {
    tw_accounts_archive_stubs(archive, accounts, NULL);
}

tw_status tw_save_read_stubs(tw_saver *saver, tw_error *err) {
    return tw_save_read(saver, "", "stubs", read_stubs, &saver->realm->accounts, err);
}

void tw_save_write_stubs(tw_saver *saver) {
    tw_accounts *accounts = &saver->realm->accounts;
    TW_EACH (account, &accounts->spenders) {
        tw_archive archive = tw_save_begin(saver);
        tw_accounts_archive_stubs(&archive, accounts, *account);
        tw_save_numbered(saver, "", "stubs", (*account)->id, true);
        (*account)->has_spent = false;
    }
    accounts->spenders.count = 0;
}
