/* Between the game port and the game, for orders. They are let in a few milliseconds' worth at a
 * time, so that no rush of them holds a tick; and one that is obeyed is confirmed once it is on
 * disk. Neither wait is the game's business, so a replay has no need of them. Zeroed, it is ready.
 */
#pragma once
#include "net/net.h"

typedef struct {
    tw_events waiting; /* Oldest first, as are the next. */
    TW_VEC(struct tw_obeyed_order) obeyed;
} tw_dispatch;

void tw_dispatch_clear(tw_dispatch *dispatch);

/* Copies an order, or refuses it if too many are waiting for their turn or for the disk. */
void tw_dispatch_add(tw_dispatch *dispatch, tw_net *net, const tw_event *order);

/* Gives an order to the game, and returns whether it was obeyed. */
typedef bool tw_dispatch_give(void *context, const tw_event *order);

/* Before the step of `tick`. */
void tw_dispatch_run(tw_dispatch *dispatch, uint64_t tick, tw_dispatch_give *give, void *context);

/* Whether an order has been obeyed after that tick, and is yet to be confirmed. */
bool tw_dispatch_awaits_commit(const tw_dispatch *dispatch, uint64_t tick);

/* Between ticks. `saved_tick` is that of the last commit on disk, or UINT64_MAX if nothing is
 * saved.
 */
void tw_dispatch_confirm(tw_dispatch *dispatch, tw_net *net, uint64_t saved_tick);
