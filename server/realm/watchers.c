#include "realm/watchers.h"

static const char replaced[] = "the watcher has connected from somewhere else";

static void move_to_seat(tw_realm *realm, tw_watcher *watcher, tw_seat seat) {
    tw_table_remove(&realm->watcher_at, tw_login_id_of(watcher->avatar->seat));
    watcher->avatar->seat = seat;
    if (seat.serial) tw_table_put(&realm->watcher_at, tw_login_id_of(seat), watcher);
}

static void add(tw_realm *realm, tw_watcher fresh, tw_seat seat, tw_camera camera) {
    tw_watcher *watcher = tw_alloc(1, sizeof *watcher);
    *watcher = fresh;
    watcher->avatar = tw_avatar_create_watcher(watcher->world, camera);
    watcher->avatar->rights = tw_role_rights(TW_ROLE_WATCHER);
    move_to_seat(realm, watcher, seat);
    tw_vec_push(&realm->watchers, watcher);
}

static void note_passage(tw_realm *realm, const tw_watcher *watcher, enum tw_passage_kind kind) {
    tw_realm_note_passage(realm, (tw_passage){kind, watcher->account->id, watcher->login,
                                              TW_ROLE_WATCHER, watcher->avatar->seat});
}

/* The last takes its place in the list. */
static void forget(tw_realm *realm, size_t index, enum tw_passage_kind kind) {
    tw_watcher *watcher = realm->watchers.items[index], *last = tw_vec_pop(&realm->watchers);
    note_passage(realm, watcher, kind);
    realm->watchers.items[index] = last;
    move_to_seat(realm, watcher, (tw_seat){0});
    tw_avatar_destroy(watcher->world, watcher->avatar);
    free(watcher);
}

static void dismiss(tw_realm *realm, size_t index, enum tw_dismissal_cause cause,
                    const char *text) {
    tw_realm_dismiss(realm, realm->watchers.items[index]->avatar->seat, cause, text);
    forget(realm, index, TW_PASSAGE_LEFT);
}

tw_status tw_watchers_join(tw_realm *realm, tw_seat seat, const tw_login *login,
                           tw_account *account, tw_error *err) {
    tw_watcher watcher = {
        .account = account, .host = login->host, .login = tw_login_id_in(login, seat)};
    TW_TRY(tw_realm_find_entrance(realm, login->map ? login->map : "", &watcher.world, err));
    for (size_t i = realm->watchers.count; i--;)
        if (realm->watchers.items[i]->account == account)
            dismiss(realm, i, TW_DISMISSED_REPLACED, replaced);
    if (realm->watchers.count == TW_MAX_WATCHERS)
        return tw_fail(err, TW_ERR_LIMIT, "there are %d watchers already", TW_MAX_WATCHERS);
    add(realm, watcher, seat, tw_camera_at_spawn(watcher.world));
    return TW_OK;
}

tw_watcher *tw_watchers_seated(const tw_realm *realm, tw_seat seat) {
    return tw_table_get(&realm->watcher_at, tw_login_id_of(seat));
}

tw_watcher *tw_watchers_of_login(const tw_realm *realm, tw_login_id login) {
    TW_EACH (watcher, &realm->watchers)
        if ((*watcher)->login == login) return *watcher;
    return NULL;
}

void tw_watchers_resume(tw_realm *realm, tw_watcher *watcher, tw_seat seat, tw_host host) {
    tw_realm_dismiss(realm, watcher->avatar->seat, TW_DISMISSED_REPLACED, replaced);
    move_to_seat(realm, watcher, seat);
    watcher->host = host;
    tw_avatar_resync(watcher->world, watcher->avatar);
}

void tw_watchers_lose(tw_realm *realm, tw_watcher *watcher, bool dropped) {
    move_to_seat(realm, watcher, (tw_seat){0});
    watcher->leave_tick = realm->tick + (dropped ? realm->config.grace_ticks : 0);
    if (dropped) return;
    note_passage(realm, watcher, TW_PASSAGE_QUIT);
    watcher->login = 0;
}

void tw_watchers_settle(tw_realm *realm) {
    for (size_t i = realm->watchers.count; i--;) {
        const tw_watcher *watcher = realm->watchers.items[i];
        if (!watcher->avatar->seat.serial && watcher->leave_tick <= realm->tick)
            forget(realm, i, TW_PASSAGE_LEFT);
    }
}

size_t tw_watchers_ban(tw_realm *realm, const tw_ban *ban, const char *text) {
    size_t before = realm->watchers.count;
    for (size_t i = before; i--;) {
        const tw_watcher *watcher = realm->watchers.items[i];
        if (tw_ban_covers(ban, watcher->account->key, watcher->host))
            dismiss(realm, i, TW_DISMISSED_BANNED, text);
    }
    return before - realm->watchers.count;
}

bool tw_watchers_kick(tw_realm *realm, const tw_world *world, const char *account,
                      const char *text) {
    for (size_t i = 0; i < realm->watchers.count; i++) {
        const tw_watcher *watcher = realm->watchers.items[i];
        if (watcher->world != world || strcmp(watcher->account->key, account) != 0) continue;
        dismiss(realm, i, TW_DISMISSED_KICKED, text);
        return true;
    }
    return false;
}

void tw_watchers_replace(tw_realm *realm, tw_login_id login) {
    for (size_t i = realm->watchers.count; i--;)
        if (realm->watchers.items[i]->login == login)
            dismiss(realm, i, TW_DISMISSED_REPLACED, replaced);
}

void tw_watchers_send(tw_realm *realm, const tw_world *world) {
    for (size_t i = realm->watchers.count; i--;)
        if (realm->watchers.items[i]->world == world) forget(realm, i, TW_PASSAGE_SENT);
}

void tw_watchers_evict(tw_realm *realm, const tw_world *world) {
    for (size_t i = realm->watchers.count; i--;)
        if (realm->watchers.items[i]->world == world)
            dismiss(realm, i, TW_DISMISSED_KICKED, "the map was unloaded");
}

/* Reading adds one, and ignores `source`. */
static void archive_watcher(tw_archive *archive, tw_realm *realm, const tw_watcher *source) {
    tw_watcher watcher = source ? *source : (tw_watcher){0};
    tw_seat seat = source ? source->avatar->seat : (tw_seat){0};
    tw_camera camera = source ? source->avatar->camera : (tw_camera){0};
    char *map = source ? (char *)source->world->map->name : NULL;
    uint64_t account = tw_archive_unsigned(archive, 1, source ? source->account->id : 0);
    tw_archive_text(archive, 2, &map);
    TW_ARCHIVE(archive, 3, seat.index);
    TW_ARCHIVE(archive, 4, seat.serial);
    tw_host_archive(archive, 5, &watcher.host);
    TW_ARCHIVE(archive, 6, watcher.login);
    TW_ARCHIVE(archive, 7, watcher.leave_tick);
    TW_ARCHIVE_PART (part, archive, 8, true) tw_camera_archive(part, &camera);
    if (source) return;

    tw_error unknown;
    watcher.account = tw_accounts_get(&realm->accounts, account);
    bool fits = map && tw_realm_find_world(realm, map, &watcher.world, &unknown) == TW_OK &&
                watcher.account && camera.free && seat.index < TW_MAX_SEATS &&
                !tw_watchers_seated(realm, seat) && realm->watchers.count < TW_MAX_WATCHERS;
    if (tw_archive_require(archive, fits, "a watcher has no map, account or seat") && fits)
        add(realm, watcher, seat, camera);
    free(map);
}

void tw_watchers_archive(tw_archive *archive, uint32_t tag, tw_realm *realm) {
    size_t at = 0;
    TW_ARCHIVE_WHILE (part, archive, tag, at < realm->watchers.count)
        archive_watcher(part, realm, tw_archive_reads(part) ? NULL : realm->watchers.items[at++]);
}

void tw_watchers_clear(tw_realm *realm) {
    TW_EACH (watcher, &realm->watchers) free(*watcher);
    tw_vec_clear(&realm->watchers);
    tw_table_clear(&realm->watcher_at);
}
