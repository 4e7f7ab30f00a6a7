/* The control socket's broker on a node, which makes the cluster answer as one server would.
 *
 * A call first waits until the node has learnt all that was saved before it was sent. One for a map
 * or a player that is elsewhere then goes there as a letter on the feed. Its answer comes back in
 * the commit that holds its changes, so if that node dies first, nothing has happened and the call
 * goes to the next. One with an idempotency key runs only once that is reserved. One that creates
 * an instance is answered only once that has opened, since its name may turn out to be another's.
 */
#pragma once
#include "app/node/parts.h"

typedef struct tw_relay tw_relay;

/* Becomes the ledger's broker. */
tw_status tw_relay_create(tw_server *server, int64_t session, tw_relay **out, tw_error *err);

/* Fails the calls in hand. Until there is another relay, calls about the game are refused. The
 * store must not be polled again, and the loop must run once more. Accepts NULL. */
void tw_relay_destroy(tw_relay *relay);

/* Takes in a letter from another node's relay. */
void tw_relay_hear(tw_relay *relay, int64_t sender, json_t *letter);

/* The instance of that number, which was planned here, will not open. */
void tw_relay_note_failure(tw_relay *relay, uint64_t instance, tw_status status,
                           const tw_error *why);

/* Has its calls looked at again, on the loop, since the node has learnt more. The last two also try
 * again those that have been put off: one is for each tick, and one for each new directory. */
void tw_relay_wake(tw_relay *relay);
void tw_relay_retry(tw_relay *relay);
void tw_relay_note_survey(tw_relay *relay);
