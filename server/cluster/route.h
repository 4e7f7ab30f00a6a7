/* What a node is to do with a login, going by what the database had of its player. It only decides.
 */
#pragma once
#include "cluster/directory.h"
#include "cluster/players.h"
#include "realm/realm.h"

typedef struct {
    enum {
        TW_ROUTE_WAIT,        /* Look again soon: maps are on the move. */
        TW_ROUTE_REDIRECT,    /* To `node`. */
        TW_ROUTE_UNAVAILABLE, /* No node can be named. */
        TW_ROUTE_REFUSE,      /* For `cause`. */
        TW_ROUTE_GIVE,        /* Give the player to `map`, which runs elsewhere, and look again. */
        TW_ROUTE_ADMIT,       /* To `map`, which runs here. */
    } kind;
    /* These last until the game or the directory next changes. */
    const tw_node *node;
    const char *map;
    enum tw_dismissal_cause cause;
    tw_error why; /* For the client, if it is turned away. */
} tw_login_route;

/* The login as the game is to have it, which for one that resumes is the one that it goes on with.
 * It borrows from the petition. */
tw_login tw_route_login(const tw_petition *petition);

/* The standing must be from after the player's last passage was saved. A login that is `vetted` is
 * not refused for its key, its ticket or a ban: it has no client, or has won a claim already. */
tw_login_route tw_route_decide(const tw_realm *realm, const tw_directory *directory,
                               const tw_petition *petition, bool vetted);
