/* A running server's saved data. This decides when to commit, adds events and receipts to what the
 * saver has gathered, and tells the control socket, by its ledger, what is on disk. */
#pragma once
#include "app/backup.h"
#include "control/session.h"
#include "game/game.h"
#include "store/store.h"

#include <uv.h>

/* A cluster's node, which is told when the store has been polled, when a commit is about to be
 * submitted, and when that is on disk. Zeroed, there is none. */
typedef struct {
    void *context;
    void (*polled)(void *context);
    void (*take)(void *context, tw_commit *commit);
    void (*written)(void *context);
} tw_data_node;

typedef struct {
    tw_game *game;
    tw_store *store; /* NULL if nothing is saved. */
    tw_rpc_ledger ledger;
    tw_backup backup;
    tw_data_node node;
    uint64_t written_commit;  /* By the ledger's numbers, which go on from one store to the next. */
    uint64_t withheld_commit; /* The ledger is not yet told of this one, or of any later; or 0. */

    /* How far the last commit went, and the last that is on disk. */
    struct tw_data_mark {
        uint64_t tick, last_event, dropped_events;
    } taken, saved;
    uint64_t taken_ns, saved_ns; /* When each was taken. */
    uint64_t complained_ns;      /* 0 unless saving is failing. */

    size_t max_backlog_bytes;
    bool is_full; /* So much waits for a commit that the game must not step. */
} tw_data;

/* The folder or URL that the config saves to, or NULL. Show it only by tw_place_shown. */
const char *tw_data_place(const tw_config *config);

/* Loads a game that has only been initialised, as it was saved if it was. Commits nothing. `news`
 * is sent whenever tw_data_tend has work. `data` must stay in place, and be closed even if this
 * fails. */
tw_status tw_data_open(tw_data *data, tw_game *game, const tw_config *config, uv_async_t *news,
                       tw_error *err);

/* For a node, which reads its game itself, in place of that. After the first, the second opens a
 * store, and the third closes it, dropping what is not saved; calls that would change the game are
 * then refused, for the reason in `why`, which is borrowed, until there is another. */
void tw_data_init(tw_data *data, tw_game *game);
tw_status tw_data_connect(tw_data *data, const tw_config *config, uv_async_t *news, tw_error *err);
void tw_data_abandon(tw_data *data, const char *why);

/* Saves nothing. Clear the game first. */
void tw_data_close(tw_data *data);

/* Call after each step. */
void tw_data_tick(tw_data *data);

/* Call often, between ticks. It learns what has been written, and starts a commit if one is due or
 * is awaited. It never waits. */
void tw_data_tend(tw_data *data);

/* What limits.unsaved_bytes limits. There must be a store. */
size_t tw_data_backlog_bytes(const tw_data *data);

/* Saves everything, and waits until that and any backup are on disk. */
tw_status tw_data_save(tw_data *data, tw_error *err);
