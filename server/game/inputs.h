/* What a cluster does to a node's game. Each is a row, as a control method is, so that a recording
 * holds it and a replay runs it; but no operator can call one. Their context is the tw_game. */
#pragma once
#include "control/rpc.h"

extern const tw_method tw_roster_inputs[], tw_handoff_inputs[];

/* All of those, and then NULL. */
extern const tw_method *const tw_input_groups[];
