/* What a node's game learns from the feed, as rows of game/inputs.h. */
#pragma once
#include "control/rpc.h"
#include "realm/facts.h"

extern const tw_method tw_share_inputs[];

/* The parameters of `share.fact`. The caller owns them. */
json_t *tw_share_fact_params(const tw_fact *fact);
