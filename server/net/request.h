/* Checks what a player asks of the game, and makes an event of it. */
#pragma once
#include "net/event.h"
#include "wire.h"

/* Whether the message is one of those that have a sequence number. */
bool tw_request_is_for_game(const Tileward__ClientMessage *message);

/* The sequence number of such a message. */
uint32_t tw_request_sequence(const Tileward__ClientMessage *message);

/* Fills in all of the event but its seat. A failure is TW_ERR_FORMAT, and says which limit the
 * message broke. */
tw_status tw_request_read(const Tileward__ClientMessage *message, tw_event *out, tw_error *err);
