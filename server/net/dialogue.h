/* What a client's messages mean, how often each may come, and what it is told besides frames. */
#pragma once
#include "net/connection.h"

/* Acts on one message, and leaves any answer in the hub's reply. `context` is the tw_connection.
 * Returns whether the client is still to be listened to. */
bool tw_dialogue_take(void *context, tw_bytes bytes);

/* Counts messages against the client's rate. Past that, it drops the client and returns false. */
bool tw_dialogue_pay(tw_connection *connection, uint64_t count);

/* Sends a Result at once, unless the client has been told Goodbye or has fallen behind. */
void tw_dialogue_answer(tw_connection *connection, const tw_answer *answer);

/* Says Goodbye for a reason that the tick has found, unless it has been said. */
void tw_dialogue_dismiss(tw_connection *connection, const tw_farewell *farewell);
