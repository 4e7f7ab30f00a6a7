/* Between the game port and the game. It passes on what clients do, but holds a login that has a
 * ticket until the spending of that is on disk, so that no crash lets the ticket be used again. */
#pragma once
#include "game/game.h"
#include "net/net.h"

/* In a cluster, this is offered each event first. It takes all joins, and whatever else comes from
 * the clients that it is holding. */
typedef struct {
    void *context;
    bool (*take)(void *context, const tw_event *event);
} tw_detour;

typedef struct {
    tw_door *door;
    tw_game *game;
    TW_VEC(struct tw_held_login *) held; /* Oldest first. */
    tw_table held_by_id;                 /* Those whose clients are still there. */
    uint32_t patience_ticks;
    tw_detour detour;
} tw_admission;

/* Their context is the tw_server. */
extern const tw_method tw_auth_methods[];

/* Reads the secrets, and makes the door. Fails if the settings are useless or unsafe together. */
tw_status tw_admission_open(tw_admission *admission, const tw_config *config,
                            const tw_address *address, tw_game *game, tw_error *err);

/* The net must have been destroyed. */
void tw_admission_close(tw_admission *admission);

/* Reads the secrets again. On failure, the old ones stay. */
tw_status tw_admission_reload(tw_admission *admission, const tw_config *config, tw_error *err);

/* Gives an event to the game, at once. */
typedef void tw_admission_apply(void *context, const tw_event *event);

/* Before each step: applies what clients have done, and says Goodbye to those whom the realm has
 * dismissed. `saved_tick` is that of the last commit on disk, or UINT64_MAX if nothing is saved. */
void tw_admission_run(tw_admission *admission, tw_net *net, uint64_t saved_tick,
                      tw_admission_apply *apply, void *context);

/* Whether a login is waiting for a later commit than that. */
bool tw_admission_awaits_commit(const tw_admission *admission, uint64_t saved_tick);
