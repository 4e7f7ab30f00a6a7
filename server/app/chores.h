/* The slow part of a control call, such as reading a map, done on another thread while the game and
 * other calls go on. The method starts a chore and returns TW_NOT_YET. When it is run again, it
 * collects the chore and checks the game afresh. One chore runs at a time, which bounds the memory
 * that they take. A call is known by its `params`. */
#pragma once
#include "control/ledger.h"

#include <uv.h>

typedef struct {
    tw_status (*work)(void *job, tw_error *err); /* It must not read the game. */
    void (*destroy)(void *job);
} tw_chore_kind;

/* Zeroed but for the first two, there are none. */
typedef struct {
    uv_loop_t *loop;
    tw_rpc_ledger *ledger;
    struct tw_chore *running, *kept;
    TW_VEC(struct tw_chore *) finished;
} tw_chores;

/* A chore that is running goes on, and the loop ends only after it. */
void tw_chores_clear(tw_chores *chores);

/* Gives the job that this call has finished, which lasts until the method returns, or fails as that
 * did. If there is none, it gives NULL once one may start, and TW_NOT_YET until then. */
tw_status tw_chores_collect(tw_chores *chores, const json_t *params, void **job, tw_error *err);

/* In a method that has just collected its job and will return TW_NOT_YET: has the same job given
 * again the next time. No other call is given one until this call has ended. */
void tw_chores_keep(tw_chores *chores, const json_t *params);

/* Takes over `job`. Call it only after tw_chores_collect has given NULL. */
void tw_chores_start(tw_chores *chores, const json_t *params, tw_chore_kind kind, void *job);

/* Destroys the jobs that were collected, or whose calls have ended. Call it outside any method. */
void tw_chores_tidy(tw_chores *chores);

/* Destroys something large on another thread, at once and whatever chore is running. The loop ends
 * only after that. */
void tw_chores_dispose(tw_chores *chores, void (*destroy_thing)(void *thing), void *thing);
