#include "realm/presence.h"

#include "base/text.h"
#include "realm/membership.h"
#include "realm/watchers.h"

#include <inttypes.h>

enum {
    MAX_LEAVERS_PER_TICK = 512,
    ARRIVAL_S = 10, /* A client that is on its way from another node has at least this long. */
};

static void refuse(tw_realm *realm, tw_seat seat, tw_status status, const tw_error *err) {
    tw_realm_dismiss(realm, seat, status == TW_ERR_LIMIT ? TW_DISMISSED_FULL : TW_DISMISSED_REFUSED,
                     err->message);
}

static bool turn_away_if_banned(tw_realm *realm, tw_seat seat, const char *account, tw_host host) {
    const tw_ban *ban = tw_bans_match(&realm->bans, account, host, realm->time_ms);
    if (!ban) return false;
    tw_error why;
    tw_ban_explain(ban, &why);
    tw_realm_dismiss(realm, seat, TW_DISMISSED_BANNED, why.message);
    return true;
}

/* A cluster's node has given the login its id already. */
static tw_status take_id(tw_realm *realm, const tw_login *login, tw_player_id *out, tw_error *err) {
    *out = login->player ? login->player : realm->last_player_id + 1;
    if (*out >= INT32_MAX) /* It would have the audience of nobody. */
        return tw_fail(err, TW_ERR_LIMIT, "all player ids have been used");
    if (tw_table_get(&realm->players, *out) || tw_accounts_get(&realm->accounts, *out))
        return tw_fail(err, TW_ERR_BLOCKED, "the player's id is another's");
    return TW_OK;
}

static tw_status open_account(tw_realm *realm, const tw_login *login, tw_account **out,
                              tw_error *err) {
    *out = tw_accounts_find(&realm->accounts, login->account);
    if (*out) return TW_OK;
    tw_player_id id;
    TW_TRY(take_id(realm, login, &id, err));
    realm->last_player_id = TW_MAX(realm->last_player_id, id);
    *out = tw_accounts_add(&realm->accounts, id, login->account);
    return TW_OK;
}

void tw_presence_spend(tw_realm *realm, tw_seat seat, const tw_login *login) {
    if (!login->account || turn_away_if_banned(realm, seat, login->account, login->host)) return;
    tw_account *account;
    tw_error err;
    tw_status status = open_account(realm, login, &account, &err);
    if (status != TW_OK)
        refuse(realm, seat, status, &err);
    else if (tw_accounts_spend(&realm->accounts, account, login->stub, realm->time_ms, &err))
        tw_realm_dismiss(realm, seat, TW_DISMISSED_UNAUTHORIZED, err.message);
}

static void unseat(tw_realm *realm, tw_player *player) {
    if (!tw_player_is_away(player)) realm->seats.items[player->avatar->seat.index] = NULL;
    player->avatar->seat = (tw_seat){0};
    tw_avatar_halt(player->world, player->avatar);
}

static void end_login(tw_realm *realm, tw_player *player) {
    tw_table_remove(&realm->logins, player->login);
    player->login = 0;
}

static uint64_t leave_tick_in(const tw_realm *realm, const tw_world *world, tw_seat seat) {
    if (seat.serial) return 0;
    return realm->tick + TW_MAX(realm->config.grace_ticks, ARRIVAL_S * world->config.tick_rate);
}

static void take_over(tw_realm *realm, tw_player *player, tw_seat seat, tw_host host) {
    tw_realm_dismiss(realm, player->avatar->seat, TW_DISMISSED_REPLACED,
                     "the player has connected from somewhere else");
    unseat(realm, player);
    player->avatar->seat = seat;
    player->host = host;
    player->leave_tick = leave_tick_in(realm, player->world, seat);
    tw_realm_enrol(realm, player);
    tw_avatar_resync(player->world, player->avatar);
}

static void resume(tw_realm *realm, tw_seat seat, const tw_login *login) {
    if (!seat.serial) return;
    tw_player *player = tw_table_get(&realm->logins, login->resumes);
    tw_watcher *watcher = player ? NULL : tw_watchers_of_login(realm, login->resumes);
    if (watcher) {
        if (!turn_away_if_banned(realm, seat, watcher->account->key, login->host))
            tw_watchers_resume(realm, watcher, seat, login->host);
    } else if (!player) {
        tw_realm_dismiss(realm, seat, TW_DISMISSED_UNAUTHORIZED, "there is nothing left to resume");
    } else if (!turn_away_if_banned(realm, seat, tw_player_account(player), login->host)) {
        take_over(realm, player, seat, login->host);
        tw_realm_note_player(realm, player, "player.resumed", NULL);
    }
}

/* Leaves *guild alone if the login names none. */
static tw_status find_guild(tw_realm *realm, const tw_login *login, tw_guild_id *guild,
                            tw_error *err) {
    if (!login->account || !login->guild) return TW_OK;
    if (*login->guild) return tw_realm_found_guild(realm, login->guild, guild, err);
    *guild = 0;
    return TW_OK;
}

static tw_status replace(tw_realm *realm, tw_player *player, tw_seat seat, const tw_login *login,
                         tw_error *err) {
    tw_guild_id guild = player->guild;
    TW_TRY(find_guild(realm, login, &guild, err));
    end_login(realm, player);
    player->login = tw_login_id_in(login, seat);
    player->role = login->role;
    take_over(realm, player, seat, login->host);
    player->avatar->sequence = 0; /* This client counts afresh. */
    tw_camera_restart(player->world, player->avatar);
    tw_realm_note_player(realm, player, "player.replaced", NULL);
    tw_membership_set(realm, player->id, guild);
    return TW_OK;
}

/* Whether a guest who is called this could be taken for nobody else. */
static bool suits_guest(const tw_realm *realm, const char *name) {
    return name && *name && !realm->accounts.by_id.count && !tw_login_is_guest_name(name) &&
           !tw_table_get(&realm->guest_names, tw_login_name_key(name));
}

static tw_status find_arrival(const tw_realm *realm, const tw_login *login,
                              const tw_whereabouts *last, tw_whereabouts *out, tw_error *err) {
    const char *map = login->map ? login->map : "";
    if (last && (last->stay || !*map || strcmp(map, last->world->map->name) == 0)) {
        *out = *last;
        return TW_OK;
    }
    *out = (tw_whereabouts){0};
    return tw_realm_find_entrance(realm, map, &out->world, err);
}

/* The account's mute is a time, so that it outlasts a change of tick.rate. */
static uint64_t muted_until_tick(const tw_realm *realm, const tw_player *player) {
    if (!player->account || player->account->muted_until_ms <= realm->time_ms) return 0;
    uint64_t left_ms = (uint64_t)player->account->muted_until_ms - (uint64_t)realm->time_ms;
    return realm->tick + (left_ms + 999) / 1000 * player->world->config.tick_rate;
}

/* NULL if it is to be given one. */
static const char *name_of(const tw_realm *realm, const tw_login *login, const tw_stay *stay) {
    if (stay) return stay->name;
    bool named = login->account ? login->name && *login->name : suits_guest(realm, login->name);
    return named ? login->name : NULL;
}

static void bring_along(const tw_realm *realm, tw_player *player, const tw_stay *stay) {
    const tw_account *account = player->account;
    tw_guild_id guild = account ? account->guild : stay ? stay->guild : 0;
    if (tw_guilds_get(&realm->guilds, guild)) player->guild = guild;
    player->muted_until_tick =
        stay && !account ? stay->muted_until_tick : muted_until_tick(realm, player);
    player->chat_paid_tick = stay ? stay->chat_paid_tick : 0;
}

static tw_status enter(tw_realm *realm, tw_seat seat, const tw_login *login,
                       const tw_whereabouts *last, tw_player **out, tw_error *err) {
    tw_whereabouts at;
    TW_TRY(find_arrival(realm, login, last, &at, err));
    tw_player player = {.world = at.world,
                        .role = login->role,
                        .host = login->host,
                        .login = tw_login_id_in(login, seat),
                        .leave_tick = leave_tick_in(realm, at.world, seat)};
    TW_TRY(login->account ? open_account(realm, login, &player.account, err)
                          : take_id(realm, login, &player.id, err));
    tw_account *account = player.account;
    if (account) player.id = account->id;
    bring_along(realm, &player, at.stay);
    tw_guild_id guild = player.guild;
    /* One that goes on from another node has had its ticket's guild once. */
    if (!at.stay || !login->resumes) TW_TRY(find_guild(realm, login, &guild, err));

    char given[32];
    tw_text_format(given, sizeof given, account ? "player-%" PRIu32 : TW_GUEST_PREFIX "%" PRIu32,
                   player.id);
    const char *name = name_of(realm, login, at.stay);
    tw_placement placement = {.position = at.position,
                              .name = name ? name : given,
                              .guild = player.guild,
                              .owner = player.id};
    TW_TRY(tw_avatar_create(at.world, seat, placement, at.placed, &player.avatar, err));
    if (at.stay && login->resumes) {
        player.avatar->sequence = at.stay->sequence;
        player.avatar->epoch = at.stay->epoch + 1;
    }
    if (account && strcmp(account->name, placement.name) != 0) {
        free(account->name);
        account->name = tw_strdup(placement.name);
        tw_accounts_touch(&realm->accounts, account);
    }
    realm->last_player_id = TW_MAX(realm->last_player_id, player.id);
    *out = tw_realm_add_player(realm, &player, at.stay, at.from);
    tw_membership_set(realm, player.id, guild);
    return TW_OK;
}

static tw_status watch(tw_realm *realm, tw_seat seat, const tw_login *login, tw_error *err) {
    if (!login->account) return tw_fail(err, TW_ERR_ARGUMENT, "a watcher needs an account");
    tw_account *account;
    TW_TRY(open_account(realm, login, &account, err));
    return tw_watchers_join(realm, seat, login, account, err);
}

/* Otherwise a login that resumes is from another node. */
static bool is_known(const tw_realm *realm, const tw_login *login) {
    if (!login->player) return true;
    if (login->role == TW_ROLE_WATCHER) return tw_watchers_of_login(realm, login->resumes);
    return tw_table_get(&realm->players, login->player);
}

tw_player *tw_presence_join(tw_realm *realm, tw_seat seat, const tw_login *login,
                            const tw_whereabouts *last) {
    bool seat_is_taken = (seat.index < realm->seats.count && realm->seats.items[seat.index]) ||
                         tw_watchers_seated(realm, seat);
    if (seat.serial ? seat_is_taken : !login->player)
        return NULL; /* Only in a damaged recording. */
    if (login->resumes && is_known(realm, login)) {
        resume(realm, seat, login);
        return NULL;
    }
    if (turn_away_if_banned(realm, seat, login->account, login->host)) return NULL;
    tw_player *present = tw_realm_player_of(realm, login->account), *entered = NULL;
    tw_error err;
    tw_status status = login->role == TW_ROLE_WATCHER ? watch(realm, seat, login, &err)
                       : present                      ? replace(realm, present, seat, login, &err)
                                 : enter(realm, seat, login, last, &entered, &err);
    if (status != TW_OK) refuse(realm, seat, status, &err);
    return entered;
}

void tw_presence_lose(tw_realm *realm, tw_player *player, bool dropped) {
    bool stays = dropped || tw_combat_is_fighting(player->world, tw_player_body(player));
    if (!stays || !realm->config.grace_ticks) {
        tw_realm_leave(realm, player);
        return;
    }
    unseat(realm, player);
    if (!dropped) {
        tw_realm_note_passage(realm, (tw_passage){TW_PASSAGE_QUIT, player->id, player->login});
        end_login(realm, player);
    }
    player->leave_tick = realm->tick + realm->config.grace_ticks;
    tw_realm_enrol(realm, player);
    tw_realm_note_player(realm, player, "player.away", NULL);
}

void tw_presence_settle(tw_realm *realm) {
    tw_agenda_item due;
    for (int left = MAX_LEAVERS_PER_TICK;
         left && tw_agenda_take(&realm->absences, realm->tick, &due); left--)
        tw_realm_leave(realm, tw_table_get(&realm->players, due.key));
    tw_watchers_settle(realm);
    tw_bans_expire(&realm->bans, realm->time_ms);
}

static bool covers_a_player(const tw_realm *realm, const tw_ban *ban) {
    if (ban->account) {
        const tw_account *account = tw_accounts_find(&realm->accounts, ban->account);
        return account && tw_table_get(&realm->players, account->id);
    }
    const tw_player *player;
    for (size_t at = 0; (player = tw_table_next(&realm->players, &at));)
        if (tw_ban_covers(ban, NULL, player->host)) return true;
    return false;
}

tw_status tw_presence_ban(tw_realm *realm, const tw_ban *ban, size_t *kicked, tw_error *err) {
    TW_TRY(tw_bans_add(&realm->bans, ban, err));
    tw_error why;
    tw_ban_explain(ban, &why);
    *kicked = tw_watchers_ban(realm, ban, why.message);
    if (!covers_a_player(realm, ban)) return TW_OK; /* As most do not, and sorting is slow. */
    tw_players players = tw_realm_players(realm, NULL);
    TW_EACH (player, &players) {
        if (!tw_ban_covers(ban, tw_player_account(*player), (*player)->host)) continue;
        tw_realm_dismiss(realm, (*player)->avatar->seat, TW_DISMISSED_BANNED, why.message);
        tw_realm_leave(realm, *player);
        ++*kicked;
    }
    tw_vec_clear(&players);
    return TW_OK;
}
