/* For the client: the inputs that are not yet acknowledged, and what they will do to its body.
 * Zeroed, a predictor has none. */
#pragma once
#include "c/mirror.h"

enum { TW_PREDICTOR_MAX_TICKS = 1024 };

typedef struct {
    uint64_t tick;
    uint32_t sequence;
    tw_point heading;
    bool jump, routed;
    tw_point destination; /* If it is routed. */
} tw_pending_input;

typedef struct {
    TW_VEC(tw_pending_input) pending;
    tw_pending_input applied; /* The last that was acknowledged. */
    uint32_t epoch;
    bool dead, routed;
    tw_point blocked;  /* As in an Ack, */
    uint64_t ack_tick; /* of this tick. */
} tw_predictor;

void tw_predictor_clear(tw_predictor *predictor);

/* Drops the inputs that were applied, or made void. */
void tw_predictor_take(tw_predictor *predictor, const Tileward__Ack *ack, uint64_t tick);

/* Takes `body` from the mirror's tick to the end of `tick`. */
tw_body tw_predictor_run(const tw_predictor *predictor, const tw_mirror *mirror, tw_body body,
                         uint64_t tick);
