#include "app/admission.h"

#include "save/save.h"

enum { PATIENCE_S = 10, MAX_RELEASES_PER_TICK = 256 };

typedef struct tw_held_login {
    tw_event join;
    uint64_t tick; /* The first whose commit is sure to say that the ticket is spent. */
} held_login;

/* The arguments of one tw_admission_run. */
typedef struct {
    tw_admission *admission;
    tw_net *net;
    uint64_t saved_tick;
    tw_admission_apply *apply;
    void *context;
} round_of_logins;

static enum tw_guest_policy guest_policy(const tw_config *config, const tw_keyring *keyring) {
    if (json_is_null(config->values[TW_KEY_AUTH_GUESTS]))
        return keyring->count ? TW_GUESTS_NEVER : TW_GUESTS_LOCAL;
    return tw_config_flag(config, TW_KEY_AUTH_GUESTS) ? TW_GUESTS_ALWAYS : TW_GUESTS_NEVER;
}

static tw_status check_settings(const tw_config *config, const tw_keyring *keyring,
                                const tw_address *address, tw_error *err) {
    enum tw_guest_policy guests = guest_policy(config, keyring);
    if (keyring->count && !*tw_config_text(config, TW_KEY_DATA))
        return tw_fail(err, TW_ERR_UNSUPPORTED,
                       "with tickets, give --data DIR so that players are saved; or --data none, "
                       "to lose them at each restart");
    if (!keyring->count && guests == TW_GUESTS_NEVER)
        return tw_fail(err, TW_ERR_UNSUPPORTED,
                       "nobody could join: auth.guests is false, and no auth.secret_file is set");
    if (guests == TW_GUESTS_LOCAL && !tw_host_is_loopback(tw_address_host(address)))
        return tw_fail(err, TW_ERR_UNSUPPORTED,
                       "%s is not loopback; set auth.secret_file so that players need tickets, or "
                       "let anyone who reaches it join with --set auth.guests=true",
                       tw_config_text(config, TW_KEY_LISTEN));
    return TW_OK;
}

tw_status tw_admission_open(tw_admission *admission, const tw_config *config,
                            const tw_address *address, tw_game *game, tw_error *err) {
    tw_keyring keyring;
    TW_TRY(tw_keyring_load(tw_config_text(config, TW_KEY_AUTH_SECRET_FILE), &keyring, err));
    tw_door_config terms = {.guests = guest_policy(config, &keyring),
                            .audience = tw_config_text(config, TW_KEY_AUTH_AUDIENCE),
                            .longest_ticket_s = tw_config_count(config, TW_KEY_AUTH_LONGEST_S),
                            .grace_ms = tw_config_count(config, TW_KEY_AUTH_GRACE_MS),
                            .connections_per_address = tw_config_count(config, TW_KEY_PER_ADDRESS),
                            .connects_per_address_s =
                                tw_config_count(config, TW_KEY_ADDRESS_JOINS_PER_S)};
    *admission = (tw_admission){
        .game = game, .patience_ticks = PATIENCE_S * tw_config_count(config, TW_KEY_TICK_RATE)};
    tw_status status = check_settings(config, &keyring, address, err);
    if (status == TW_OK) status = tw_door_create(&terms, &admission->door, err);
    if (status == TW_OK)
        tw_door_set_keyring(admission->door, keyring);
    else
        tw_keyring_clear(&keyring);
    return status;
}

static void forget(tw_admission *admission, held_login *login) {
    tw_table_remove(&admission->held_by_id, tw_login_id_of(login->join.seat));
    tw_event_clear(&login->join);
    free(login);
}

void tw_admission_close(tw_admission *admission) {
    TW_EACH (login, &admission->held) forget(admission, *login);
    tw_vec_clear(&admission->held);
    tw_table_clear(&admission->held_by_id);
    tw_door_destroy(admission->door);
}

tw_status tw_admission_reload(tw_admission *admission, const tw_config *config, tw_error *err) {
    const char *path = tw_config_text(config, TW_KEY_AUTH_SECRET_FILE);
    if (!*path) return tw_fail(err, TW_ERR_NOT_FOUND, "the server has no auth.secret_file");
    tw_keyring keyring;
    TW_TRY(tw_keyring_load(path, &keyring, err));
    tw_door_set_keyring(admission->door, keyring);
    return TW_OK;
}

static void hold(const round_of_logins *round, const tw_event *join) {
    tw_admission *admission = round->admission;
    const tw_realm *realm = &admission->game->realm;
    size_t dismissed = realm->dismissals.count;
    round->apply(round->context, &(tw_event){TW_EVENT_TICKET, join->seat, .login = join->login});
    if (realm->dismissals.count > dismissed) return;
    held_login *login = tw_alloc(1, sizeof *login);
    *login = (held_login){{TW_EVENT_JOIN, join->seat, .login = tw_login_copy(&join->login)},
                          realm->tick + 1};
    tw_vec_push(&admission->held, login);
    tw_table_put(&admission->held_by_id, tw_login_id_of(join->seat), login);
}

/* False if it must go on waiting. */
static bool release(const round_of_logins *round, held_login *login) {
    const tw_admission *admission = round->admission;
    tw_event *join = &login->join;
    if (!tw_table_get(&admission->held_by_id, tw_login_id_of(join->seat))) return true;
    tw_status status = TW_OK;
    tw_error err;
    bool found =
        !admission->game->saver ||
        tw_save_look_up(admission->game->saver, join->login.account, &join->saved, &status, &err);
    if (found && status == TW_OK && round->saved_tick >= login->tick) {
        round->apply(round->context, join);
        return true;
    }
    if (status == TW_OK && admission->game->realm.tick < login->tick + admission->patience_ticks)
        return false;
    tw_net_dismiss(round->net, join->seat, TILEWARD__REASON__REASON_FULL,
                   "the server cannot reach its saved data");
    return true;
}

static void release_some(const round_of_logins *round) {
    tw_admission *admission = round->admission;
    size_t kept = 0, left = MAX_RELEASES_PER_TICK;
    TW_EACH (login, &admission->held) {
        if (left && release(round, *login)) {
            forget(admission, *login);
            left--;
        } else {
            admission->held.items[kept++] = *login;
        }
    }
    admission->held.count = kept;
}

static void dismiss_clients(tw_realm *realm, tw_net *net) {
    static const Tileward__Reason reasons[] = {
        [TW_DISMISSED_KICKED] = TILEWARD__REASON__REASON_KICKED,
        [TW_DISMISSED_FULL] = TILEWARD__REASON__REASON_FULL,
        [TW_DISMISSED_REFUSED] = TILEWARD__REASON__REASON_REFUSED,
        [TW_DISMISSED_UNAUTHORIZED] = TILEWARD__REASON__REASON_UNAUTHORIZED,
        [TW_DISMISSED_BANNED] = TILEWARD__REASON__REASON_BANNED,
        [TW_DISMISSED_REPLACED] = TILEWARD__REASON__REASON_REPLACED};
    TW_EACH (each, &realm->dismissals)
        tw_net_dismiss(net, each->seat, reasons[each->cause], each->text);
    tw_vec_clear(&realm->dismissals);
}

void tw_admission_run(tw_admission *admission, tw_net *net, uint64_t saved_tick,
                      tw_admission_apply *apply, void *context) {
    round_of_logins round = {admission, net, saved_tick, apply, context};
    const tw_events *events = tw_net_take_events(net);
    TW_EACH (event, events) {
        tw_login_id seat = tw_login_id_of(event->seat);
        bool waits =
            (admission->detour.take && admission->detour.take(admission->detour.context, event)) ||
            tw_table_get(&admission->held_by_id, seat);
        tw_answer answer;
        if (event->kind == TW_EVENT_LEAVE) tw_table_remove(&admission->held_by_id, seat);
        if (!waits && event->kind == TW_EVENT_JOIN && event->login.account)
            hold(&round, event);
        else if (!waits)
            apply(context, event);
        else if (tw_event_is_untimely(event, &answer))
            tw_net_answer(net, answer);
    }
    release_some(&round);
    /* Before the step, so that those whom it kicks are sent its frame first. */
    dismiss_clients(&admission->game->realm, net);
}

bool tw_admission_awaits_commit(const tw_admission *admission, uint64_t saved_tick) {
    size_t count = admission->held.count;
    return count && admission->held.items[count - 1]->tick > saved_tick;
}
