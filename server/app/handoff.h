/* The part of a node that sees to players: logins at any node, and moves from node to node. */
#pragma once
#include "app/parts.h"
#include "control/rpc.h"

extern const tw_part tw_handoff_part;

/* For app/inputs.h. */
extern const tw_method tw_handoff_inputs[];

/* Whether clients of players that have been sent on have yet to be told where to. */
bool tw_handoff_is_busy(const tw_server *server);
