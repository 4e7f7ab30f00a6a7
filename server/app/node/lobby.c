#include "app/node/lobby.h"

#include "app/server.h"
#include "base/log.h"
#include "base/time.h"
#include "cluster/passages.h"
#include "cluster/round.h"
#include "cluster/route.h"
#include "realm/watchers.h"
#include "store/clerk.h"

static const uint64_t PATIENCE_NS = 10 * TW_NS_PER_S, SWEEP_EVERY_NS = TW_NS_PER_S,
                      RETRY_NS = 20 * TW_NS_PER_MS, WAIT_NS = 200 * TW_NS_PER_MS;

typedef struct {
    tw_petition petition; /* First, so that a round's can be cast. The clerk's while `busy`. */
    enum { TO_LOOK, TO_DECIDE, TO_CLAIM, DONE } stage;
    bool busy;
    tw_seat seat;      /* Zeroed once there is no client. */
    bool is_stray;     /* There never was one. */
    tw_player_id sent; /* The player that its client had here, if it had one. */
    bool quit;         /* Its client has said that it is going. */
    /* Its login is in the player's row, so it must be seen through, client or not. A claim whose
     * answer was lost may get there at any later time. */
    bool has_won, may_have_won;
    bool outdated;        /* The map that it has claimed for has opened since. */
    uint64_t commits;     /* How many were on disk when it was last looked up. */
    tw_player_id unsaved; /* It is not worth looking up until this player's passage is saved. */
    uint64_t came_ns, wake_ns, looked_ns;
} caller;

/* Only one is under way at a time, and its claims are acted on before its looks. So no decision is
 * made while a claim that it could have seen is still on its way to the game. */
typedef struct {
    tw_round round;
    tw_lobby *lobby;
    TW_VEC(caller *) orphans; /* Its callers, once the lobby has been destroyed. */
} visit;

struct tw_lobby {
    tw_server *server;
    tw_realm *realm;
    tw_clerk *clerk;
    int64_t session;
    TW_VEC(caller *) callers; /* Oldest first. */
    tw_table by_seat;
    tw_passages passages;
    uint64_t written;
    int64_t next_id, end_id;
    bool wants_ids;
    visit *visit; /* Or NULL. */
    uint64_t sweep_ns, resume_ns;
    bool failing;
};

static void destroy_caller(caller *who) {
    tw_petition_clear(&who->petition);
    free(who);
}

static caller *add_caller(tw_lobby *lobby, tw_seat seat, const tw_login *login) {
    caller *who = tw_alloc(1, sizeof *who);
    *who = (caller){.petition.login = tw_login_copy(login), .seat = seat, .came_ns = uv_hrtime()};
    tw_vec_push(&lobby->callers, who);
    if (seat.serial) tw_table_put(&lobby->by_seat, tw_login_id_of(seat), who);
    return who;
}

static void unseat(tw_lobby *lobby, caller *who) {
    tw_table_remove(&lobby->by_seat, tw_login_id_of(who->seat));
    who->seat = (tw_seat){0};
}

static void turn_away(tw_lobby *lobby, caller *who, Tileward__Reason reason, const char *text) {
    if (who->seat.serial) tw_net_dismiss(lobby->server->net, who->seat, reason, text);
    unseat(lobby, who);
}

static tw_login_id login_id(const caller *who) {
    const tw_login *login = &who->petition.login;
    return login->resumes ? login->resumes : login->id;
}

/* A client whose player has been sent on is from then on like any that resumes. */
static void collect_passages(tw_lobby *lobby) {
    TW_EACH (passage, &lobby->realm->passages) {
        tw_passages_add(&lobby->passages, passage);
        if (passage->kind != TW_PASSAGE_SENT) continue;
        lobby->server->data.ledger.awaited = true;
        if (!passage->seat.serial) continue;
        caller *who = add_caller(lobby, passage->seat,
                                 &(tw_login){.role = passage->role, .resumes = passage->login});
        who->sent = who->unsaved = passage->player;
    }
    tw_realm_forget_passages(lobby->realm);
}

static void end_login(tw_lobby *lobby, const caller *who, tw_player_id player) {
    tw_passages_add(&lobby->passages, &(tw_passage){TW_PASSAGE_QUIT, player, login_id(who)});
}

bool tw_lobby_take(tw_lobby *lobby, const tw_event *event) {
    collect_passages(lobby);
    if (event->kind == TW_EVENT_JOIN) add_caller(lobby, event->seat, &event->login);
    caller *who = tw_table_get(&lobby->by_seat, tw_login_id_of(event->seat));
    if (who && event->kind == TW_EVENT_LEAVE) {
        who->quit = !event->dropped;
        if (who->quit && who->sent) end_login(lobby, who, who->sent);
        unseat(lobby, who);
    }
    return who;
}

static void look_again(caller *who, uint64_t after_ns) {
    who->stage = TO_LOOK;
    who->wake_ns = after_ns ? uv_hrtime() + after_ns : 0;
}

/* If this node has changed the player since, it must be read again once that is saved. */
static bool is_up_to_date(tw_lobby *lobby, caller *who) {
    collect_passages(lobby);
    tw_player_id player = who->petition.standing.id;
    if (tw_passages_were_saved(&lobby->passages, player, who->commits)) return true;
    who->unsaved = player;
    look_again(who, 0);
    return false;
}

static void redirect(tw_lobby *lobby, caller *who, const tw_node *node) {
    tw_login login = who->petition.login;
    if (who->has_won && who->petition.standing.login == login_id(who))
        login = (tw_login){.role = login.role, .resumes = login_id(who)};
    char *pass = tw_door_make_pass(lobby->server->admission.door, &login,
                                   login.stub.expires_ms && !who->has_won);
    tw_net_redirect(lobby->server->net, who->seat, node->address, node->websocket, pass,
                    who->sent ? (uint32_t)((uv_hrtime() - who->came_ns) / TW_NS_PER_MS) : 0);
    free(pass);
    unseat(lobby, who);
}

static void plan_claim(tw_lobby *lobby, caller *who, const tw_login_route *route) {
    tw_petition *petition = &who->petition;
    tw_standing *standing = &petition->standing;
    if (!standing->id && lobby->next_id == lobby->end_id) {
        lobby->wants_ids = true;
        return;
    }
    if (!standing->id && lobby->next_id >= INT32_MAX) {
        turn_away(lobby, who, TILEWARD__REASON__REASON_FULL, "all player ids have been used");
        who->stage = DONE;
        return;
    }
    if (!standing->id) standing->id = (tw_player_id)lobby->next_id++;
    tw_login terms = tw_route_login(petition);
    bool watches = terms.role == TW_ROLE_WATCHER;
    terms = (tw_login){terms.name,         watches ? (char *)route->map : terms.map,
                       terms.account,      terms.guild,
                       terms.role,         .host = terms.host,
                       .id = login_id(who)};
    tw_login_clear(&petition->terms);
    petition->terms = tw_login_copy(&terms);
    petition->kind = route->kind == TW_ROUTE_GIVE ? TW_CLAIM_GIVE
                     : watches                    ? TW_CLAIM_WATCH
                                                  : TW_CLAIM_PLAY;
    free(petition->map);
    petition->map = tw_strdup(route->map);
    petition->spends = route->kind == TW_ROUTE_ADMIT && petition->login.stub.expires_ms &&
                       !who->has_won &&
                       tw_stubs_spend(&standing->stubs, petition->login.stub, lobby->realm->time_ms,
                                      &(tw_error){0}) == TW_OK;
    who->outdated = false;
    who->stage = TO_CLAIM;
}

/* So that a ban, a guild or a mute that was saved before the player was read applies to it. */
static bool knows_the_cluster(tw_lobby *lobby, uint64_t since_ns) {
    bool knows = true;
    for (const tw_part *const *part = tw_parts; *part; part++)
        knows &= !(*part)->may_open || (*part)->may_open(lobby->server, since_ns);
    return knows;
}

/* While its maps are being handed over, those whom it admits go along with them. */
static bool is_too_late(const tw_lobby *lobby, const caller *who) {
    return lobby->server->drain.active && !tw_node_is_handing_over(lobby->server) &&
           !who->petition.login.resumes && !who->has_won && !who->may_have_won;
}

static void decide(tw_lobby *lobby, caller *who) {
    if (!is_up_to_date(lobby, who)) return;
    tw_login_route route = tw_route_decide(lobby->realm, tw_node_directory(lobby->server),
                                           &who->petition, who->is_stray || who->has_won);
    if ((route.kind == TW_ROUTE_REFUSE || route.kind == TW_ROUTE_ADMIT) &&
        !knows_the_cluster(lobby, who->looked_ns))
        return;
    switch (route.kind) {
    case TW_ROUTE_WAIT: look_again(who, WAIT_NS); return;
    case TW_ROUTE_GIVE: plan_claim(lobby, who, &route); return;
    case TW_ROUTE_ADMIT:
        if (!is_too_late(lobby, who)) {
            plan_claim(lobby, who, &route);
            return;
        }
        turn_away(lobby, who,
                  tw_node_has_peers(lobby->server) ? TILEWARD__REASON__REASON_UNAVAILABLE
                                                   : TILEWARD__REASON__REASON_SHUTDOWN,
                  "the server is about to stop");
        break;
    case TW_ROUTE_REDIRECT:
        if (who->seat.serial) redirect(lobby, who, route.node);
        break;
    case TW_ROUTE_UNAVAILABLE:
        turn_away(lobby, who, TILEWARD__REASON__REASON_UNAVAILABLE, route.why.message);
        break;
    case TW_ROUTE_REFUSE:
        if (who->sent && !who->petition.standing.found)
            turn_away(lobby, who, TILEWARD__REASON__REASON_REPLACED, "the login has ended");
        tw_realm_dismiss(lobby->realm, who->seat, route.cause, route.why.message);
        unseat(lobby, who);
    }
    who->stage = DONE;
}

static void let_in(tw_lobby *lobby, caller *who) {
    const tw_petition *petition = &who->petition;
    const tw_buffer *body = &petition->standing.body;
    tw_event join = {TW_EVENT_JOIN, who->seat, .login = tw_route_login(petition),
                     .saved = {body->items, body->count}};
    if (who->seat.serial || petition->kind == TW_CLAIM_PLAY) {
        tw_recorder_note_event(lobby->server->recorder, &join);
        tw_game_apply(&lobby->server->game, &join);
    }
    if (who->quit) end_login(lobby, who, petition->standing.id);
    unseat(lobby, who);
    who->stage = DONE;
}

/* The game has gone on since the claim was planned, and must still put the player on that map. */
static bool claim_holds(tw_lobby *lobby, caller *who) {
    if (!is_up_to_date(lobby, who) || who->outdated) return false;
    tw_login_route route =
        tw_route_decide(lobby->realm, tw_node_directory(lobby->server), &who->petition, true);
    return route.kind == TW_ROUTE_ADMIT && strcmp(route.map, who->petition.map) == 0;
}

static void take_claim(tw_lobby *lobby, caller *who, bool is_sure) {
    tw_petition *petition = &who->petition;
    bool admits = petition->won && petition->kind != TW_CLAIM_GIVE;
    who->may_have_won |= admits && !is_sure;
    who->has_won |= admits && is_sure;
    if (is_sure && !petition->won && !petition->standing.found && !petition->login.account) {
        free(petition->login.name); /* Another guest has it. */
        petition->login.name = NULL;
    }
    if (admits && is_sure && claim_holds(lobby, who))
        let_in(lobby, who);
    else
        look_again(who, petition->won ? 0 : RETRY_NS);
}

static void take_look(caller *who) {
    who->has_won |= who->may_have_won && who->petition.standing.login == login_id(who);
    who->looked_ns = uv_hrtime();
    who->stage = TO_DECIDE;
}

static void take_sweep(tw_lobby *lobby, const tw_round *round) {
    TW_EACH (login, &round->strays)
        add_caller(lobby, (tw_seat){0}, &(tw_login){.resumes = *login})->is_stray = true;
    lobby->sweep_ns = round->strays.count < TW_ROUND_MOST ? uv_hrtime() + SWEEP_EVERY_NS : 0;
    TW_EACH (login, &round->replaced_watchers)
        tw_node_input(lobby->server, "watcher.replace",
                      json_pack("{s:I}", "login", (json_int_t)*login), &(tw_error){0});
}

static void on_visited(void *context, tw_status status, const tw_error *err) {
    const tw_round *round = context;
    tw_lobby *lobby = ((visit *)context)->lobby;
    lobby->visit = NULL;
    if (status != TW_OK && !lobby->failing)
        tw_log(TW_LOG_WARNING, "logins are waiting for the database: %s", err->message);
    lobby->failing = status != TW_OK;
    lobby->resume_ns = lobby->failing ? uv_hrtime() + WAIT_NS : 0;
    if (round->reserves && round->written) {
        lobby->next_id = round->first_id;
        lobby->end_id = round->first_id + TW_PLAYERS_ID_BLOCK;
        lobby->wants_ids = false;
    }
    TW_EACH (each, &round->claims) {
        ((caller *)*each)->busy = false;
        take_claim(lobby, (caller *)*each, round->written);
    }
    TW_EACH (each, &round->looks) {
        ((caller *)*each)->busy = false;
        if (round->looked) take_look((caller *)*each);
    }
    if (round->sweeps && status == TW_OK) take_sweep(lobby, round);
}

static void destroy_visit(void *context) {
    visit *it = context;
    TW_EACH (who, &it->orphans) destroy_caller(*who);
    tw_vec_clear(&it->orphans);
    tw_round_clear(&it->round);
    free(it);
}

static void add_to_round(tw_lobby *lobby, tw_round *round, caller *who, uint64_t now_ns) {
    if (who->stage == TO_CLAIM && round->claims.count < TW_ROUND_MOST) {
        who->busy = true;
        tw_vec_push(&round->claims, &who->petition);
    }
    if (who->stage != TO_LOOK || now_ns < who->wake_ns || round->looks.count == TW_ROUND_MOST)
        return;
    if (!tw_passages_were_saved(&lobby->passages, who->unsaved, lobby->written)) {
        lobby->server->data.ledger.awaited |=
            !tw_passages_were_saved(&lobby->passages, who->unsaved, lobby->passages.taken);
        return;
    }
    const char *key = who->petition.login.account;
    const tw_account *account = key ? tw_accounts_find(&lobby->realm->accounts, key) : NULL;
    who->petition.known_id = account ? account->id : 0;
    who->commits = lobby->written;
    who->busy = true;
    tw_vec_push(&round->looks, &who->petition);
}

static void start_visit(tw_lobby *lobby, uint64_t now_ns) {
    const tw_config *config = lobby->server->config;
    tw_round round = {lobby->session, .reserves = lobby->wants_ids,
                      .sweeps = now_ns >= lobby->sweep_ns};
    bool has_strays = false;
    TW_EACH (who, &lobby->callers) {
        add_to_round(lobby, &round, *who, now_ns);
        has_strays |= (*who)->is_stray && now_ns - (*who)->came_ns < SWEEP_EVERY_NS;
    }
    round.sweeps &= !has_strays; /* It would find the same again. */
    if (!round.claims.count && !round.looks.count && !round.reserves && !round.sweeps) return;
    round.watch_ms = (int64_t)tw_config_count(config, TW_KEY_AUTH_GRACE_MS) +
                     tw_config_count(config, TW_KEY_CLUSTER_LEASE_MS) +
                     (int64_t)(PATIENCE_NS / TW_NS_PER_MS);
    TW_EACH (watcher, &lobby->realm->watchers)
        if (round.sweeps && (*watcher)->login) tw_vec_push(&round.watchers, (*watcher)->login);
    lobby->visit = tw_alloc(1, sizeof *lobby->visit);
    *lobby->visit = (visit){round, lobby};
    tw_clerk_run(lobby->clerk, (tw_job){tw_round_run, on_visited, destroy_visit, lobby->visit});
}

static bool is_wanted(const caller *who, uint64_t now_ns) {
    return who->stage != DONE && (who->seat.serial || who->has_won || who->may_have_won ||
                                  (who->is_stray && now_ns - who->came_ns < PATIENCE_NS));
}

void tw_lobby_tend(tw_lobby *lobby) {
    collect_passages(lobby);
    uint64_t now_ns = uv_hrtime();
    size_t kept = 0;
    for (size_t i = 0; i < lobby->callers.count; i++) {
        caller *who = lobby->callers.items[i];
        if (now_ns > who->came_ns + PATIENCE_NS)
            turn_away(lobby, who, TILEWARD__REASON__REASON_UNAVAILABLE,
                      "the player cannot be reached just now");
        if (who->stage == TO_DECIDE && is_wanted(who, now_ns)) decide(lobby, who);
        if (who->busy || is_wanted(who, now_ns))
            lobby->callers.items[kept++] = who;
        else
            destroy_caller(who);
    }
    lobby->callers.count = kept;
    if (!lobby->visit && now_ns >= lobby->resume_ns) start_visit(lobby, now_ns);
}

void tw_lobby_add_to(tw_lobby *lobby, tw_commit *commit) {
    collect_passages(lobby);
    tw_passages_take(&lobby->passages, commit);
}

void tw_lobby_note_written(tw_lobby *lobby) {
    uint64_t oldest = lobby->written = lobby->passages.taken;
    TW_EACH (who, &lobby->callers)
        if ((*who)->busy || (*who)->stage != TO_LOOK) oldest = TW_MIN(oldest, (*who)->commits);
    tw_passages_forget(&lobby->passages, oldest);
}

void tw_lobby_note_survey(tw_lobby *lobby) {
    TW_EACH (who, &lobby->callers) (*who)->wake_ns = 0;
}

void tw_lobby_note_opened(tw_lobby *lobby, const char *map) {
    TW_EACH (who, &lobby->callers)
        (*who)->outdated |= (*who)->stage == TO_CLAIM && strcmp((*who)->petition.map, map) == 0;
    tw_lobby_note_survey(lobby);
    lobby->sweep_ns = 0;
}

bool tw_lobby_is_seeing_off(const tw_lobby *lobby) {
    TW_EACH (who, &lobby->callers)
        if ((*who)->sent && (*who)->seat.serial) return true;
    return lobby->realm->passages.count;
}

tw_status tw_lobby_create(tw_server *server, tw_lobby **out, tw_error *err) {
    tw_clerk *clerk;
    TW_TRY(tw_clerk_create(server->data.store, 0, &clerk, err));
    *out = tw_alloc(1, sizeof **out);
    **out =
        (tw_lobby){server, &server->game.realm, clerk, tw_node_directory(server)->self->session};
    return TW_OK;
}

void tw_lobby_destroy(tw_lobby *lobby) {
    if (!lobby) return;
    collect_passages(lobby);
    TW_EACH (who, &lobby->callers) {
        turn_away(lobby, *who, TILEWARD__REASON__REASON_UNAVAILABLE,
                  "this node has left the cluster");
        if ((*who)->busy)
            tw_vec_push(&lobby->visit->orphans, *who);
        else
            destroy_caller(*who);
    }
    tw_vec_clear(&lobby->callers);
    tw_table_clear(&lobby->by_seat);
    tw_passages_clear(&lobby->passages);
    free(lobby);
}
