/* From a socket's bytes to a client's messages, through any PROXY header or WebSocket frames. */
#pragma once
#include "net/connection.h"

/* Opens a connection, as tw_connection_open does, and starts reading it. */
tw_seat tw_intake_open(tw_hub *hub, const tw_newcomer *newcomer);

/* Acts on an unusually large read that was put aside, and goes on reading. Call it once a tick's
 * frames have gone, so that a flood makes nobody else's inputs miss their tick. */
void tw_intake_take_bulk(tw_connection *connection);
