/* The part of a node that sees to players: logins at any node, and moves from node to node. */
#pragma once
#include "app/node/parts.h"

extern const tw_part tw_handoff_part;

/* Whether clients of players that have been sent on have yet to be told where to. */
bool tw_handoff_is_busy(const tw_server *server);
