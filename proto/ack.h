/* A body's whole movement state, into an Ack and out again. */
#pragma once
#include "motion/body.h"
#include "wire.h"

void tw_ack_write_body(Tileward__Ack *ack, const tw_body *body, tw_arena *scratch);

/* False, changing nothing, if no body could be in that state. */
bool tw_ack_read_body(const Tileward__Ack *ack, tw_body *out);
