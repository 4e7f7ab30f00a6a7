#include "cluster/route.h"

#include "save/save.h"

/* Each redirect wraps a ticket in a new pass, which must not keep it good for ever. */
enum { LATEST_TICKET_MS = 30 * 1000 };

tw_login tw_route_login(const tw_petition *petition) {
    const tw_standing *standing = &petition->standing;
    const tw_login *asked = &petition->login;
    tw_login login = asked->resumes ? standing->terms : *asked;
    login.stub = (tw_stub){0};
    login.resumes = asked->resumes;
    if (asked->id) login.host = asked->host; /* Otherwise it is from no client. */
    login.player = standing->id;
    login.returns = standing->login && login.role != TW_ROLE_WATCHER;
    return login;
}

static tw_login_route refuse(enum tw_dismissal_cause cause, const char *text) {
    tw_login_route route = {TW_ROUTE_REFUSE, .cause = cause};
    tw_error_set(&route.why, (tw_place){0}, "%s", text);
    return route;
}

static tw_login_route refuse_map(const tw_realm *realm, const char *name) {
    tw_login_route route = {TW_ROUTE_REFUSE, .cause = TW_DISMISSED_REFUSED};
    tw_realm_find_entrance(realm, name ? name : "", &(tw_world *){NULL}, &route.why);
    return route;
}

/* A node that has yet to open the map keeps the client until it has. */
static tw_login_route send_after(const tw_directory *directory, const char *map) {
    const tw_lease *lease = tw_directory_lease(directory, map);
    const tw_node *node = !lease ? NULL : lease->holder ? lease->holder : lease->heir;
    if (!lease || node == directory->self) return (tw_login_route){TW_ROUTE_WAIT};
    if (node && !node->silent) return (tw_login_route){TW_ROUTE_REDIRECT, node};
    tw_login_route route = {TW_ROUTE_UNAVAILABLE};
    tw_error_set(&route.why, (tw_place){0}, "no node runs map %s just now", map);
    return route;
}

static bool runs_here(const tw_realm *realm, const char *map) {
    return tw_realm_find_world(realm, map, &(tw_world *){NULL}, &(tw_error){0}) == TW_OK;
}

static tw_login_route admit(const tw_realm *realm, const tw_petition *petition,
                            const tw_login *login, const char *map, bool vetted) {
    tw_login_route route = {TW_ROUTE_ADMIT, .map = map};
    if (vetted) return route;
    const tw_ban *ban = tw_bans_match(&realm->bans, login->account, login->host, realm->time_ms);
    if (ban) {
        route = (tw_login_route){TW_ROUTE_REFUSE, .cause = TW_DISMISSED_BANNED};
        tw_ban_explain(ban, &route.why);
        return route;
    }
    tw_stub stub = petition->login.stub;
    if (!stub.expires_ms) return route;
    if (stub.expires_ms < realm->time_ms - LATEST_TICKET_MS)
        return refuse(TW_DISMISSED_UNAUTHORIZED, "the ticket has expired");
    if (tw_stubs_check(&petition->standing.stubs, stub, realm->time_ms, &route.why) == TW_OK)
        return route;
    return refuse(TW_DISMISSED_UNAUTHORIZED, route.why.message);
}

static tw_login_route route_watcher(const tw_realm *realm, const tw_directory *directory,
                                    const tw_petition *petition, const tw_login *login,
                                    bool vetted) {
    const char *map = tw_realm_entrance_name(realm, login->map ? login->map : "");
    if (!map) return refuse_map(realm, login->map);
    return runs_here(realm, map) ? admit(realm, petition, login, map, vetted)
                                 : send_after(directory, map);
}

/* The database says so, since the directory may not have heard yet of a map that is in play. */
static bool belongs_nowhere(const tw_directory *directory, const tw_standing *standing) {
    if (!standing->has_lease) return true;
    const tw_lease *lease = tw_directory_lease(directory, standing->map);
    return !standing->holder && lease && lease->orphaned;
}

static tw_login_route route_player(const tw_realm *realm, const tw_directory *directory,
                                   const tw_petition *petition, const tw_login *login,
                                   bool vetted) {
    const tw_standing *standing = &petition->standing;
    if (!belongs_nowhere(directory, standing)) {
        if (standing->holder != directory->self->session)
            return send_after(directory, standing->map);
        if (!runs_here(realm, standing->map)) return (tw_login_route){TW_ROUTE_WAIT};
    }
    const tw_player *present = tw_table_get(&realm->players, standing->id);
    if (present) return admit(realm, petition, login, present->world->map->name, vetted);
    const char *map = tw_save_bound_for(realm, login, tw_buffer_bytes(&standing->body));
    /* Its login is in the row already. The game ends that, as it refuses the player. */
    if (!map && vetted) map = tw_realm_entrance_name(realm, "");
    if (!map) return refuse_map(realm, login->map);
    if (runs_here(realm, map)) return admit(realm, petition, login, map, vetted);
    if (!standing->found) return send_after(directory, map);
    if (!tw_realm_is_elsewhere(realm, map) || strcmp(map, standing->map) == 0)
        return (tw_login_route){TW_ROUTE_WAIT};
    return (tw_login_route){TW_ROUTE_GIVE, .map = map};
}

tw_login_route tw_route_decide(const tw_realm *realm, const tw_directory *directory,
                               const tw_petition *petition, bool vetted) {
    const tw_standing *standing = &petition->standing;
    if (petition->login.resumes && !(standing->found && (standing->resumable || vetted)))
        return refuse(TW_DISMISSED_UNAUTHORIZED, "there is nothing left to resume");
    if (standing->damaged)
        return refuse(TW_DISMISSED_REFUSED, "the player's saved data is damaged");
    tw_login login = tw_route_login(petition);
    return login.role == TW_ROLE_WATCHER ? route_watcher(realm, directory, petition, &login, vetted)
                                         : route_player(realm, directory, petition, &login, vetted);
}
