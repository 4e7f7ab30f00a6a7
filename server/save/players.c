/* Players' bodies, from one login to the next.
 *
 * The store reads what it has been given, but not what the saver still holds. So a leaver's record
 * is kept here until its commit has been taken, and overrides any reading that is under way. */
#include "realm/presence.h"
#include "realm/travel.h"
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
    *record = (tw_bytes){body->record.items, body->record.count};
    return body->known;
}

static void write_body(tw_saver *saver, const tw_player *player, bool exists) {
    tw_archive archive = tw_save_begin(saver);
    if (exists) tw_saved_body_write(&archive, saver->realm, player);
    tw_save_numbered(saver, "", "body", player->id, exists);
}

/* A guest has records only so that the rules can be told of its going after a crash. */
void tw_save_write_player(tw_saver *saver, const tw_player *player, bool only_moved) {
    if (player->account || !only_moved) write_body(saver, player, true);
    if (!only_moved) tw_save_write_presence(saver, player);
}

void tw_save_leave(tw_saver *saver, const tw_player *player) {
    tw_save_numbered(saver, "", "presence", player->id, false);
    if (!tw_player_body(player)->lasting) return;
    write_body(saver, player, player->account);
    if (player->account) learn(hold(saver, player->id), tw_save_written(saver));
}

/* Where it was, if that is still in play; else at the home of the instance that it was in; else
 * nowhere in particular. */
static tw_whereabouts locate(const tw_realm *realm, const tw_saved_body *saved) {
    const tw_instance *instance = tw_instance_named(realm, saved->map);
    bool is_same =
        instance ? instance->number == saved->instance && !instance->ending : !saved->instance;
    tw_whereabouts last = {.position = saved->position};
    tw_error missing;
    if (is_same && tw_realm_find_world(realm, saved->map, &last.world, &missing) == TW_OK) {
        const tw_map *map = last.world->map;
        last.placed = tw_rect_contains(tw_grid_extent(&map->grid, map->cells), last.position);
    } else if (saved->home) {
        tw_realm_find_entrance(realm, saved->home, &last.world, &missing);
    }
    return last;
}

static void come_back(tw_realm *realm, tw_seat seat, const tw_login *login, tw_archive *archive,
                      const tw_saved_body *saved) {
    static const char damaged[] = "the player's saved body is damaged";
    if (archive->problem) {
        tw_realm_dismiss(realm, seat, TW_DISMISSED_REFUSED, damaged);
        return;
    }
    tw_whereabouts last = locate(realm, saved);
    tw_player *player = tw_presence_join(realm, seat, login, last.world ? &last : NULL);
    if (!player) return;
    tw_saved_body_dress(archive, saved, player,
                        last.world && last.placed && last.world == player->world);
    if (archive->problem) {
        tw_player_body(player)->lasting = false; /* So its record is left as it is. */
        tw_realm_kick(realm, player, damaged);
        return;
    }
    tw_error stays_at_spawn;
    if (saved->home && strcmp(saved->home, player->world->map->name) == 0)
        tw_travel_move(realm, player, &(tw_destination){saved->home, saved->home_object},
                       &stays_at_spawn);
}

void tw_save_join(tw_realm *realm, tw_seat seat, const tw_login *login, tw_bytes record) {
    if (!record.size) {
        tw_presence_join(realm, seat, login, NULL);
        return;
    }
    tw_archive archive = tw_archive_reader(record);
    tw_saved_body saved = {0};
    tw_saved_body_read(&archive, &saved);
    come_back(realm, seat, login, &archive, &saved);
    tw_saved_body_clear(&saved);
}
