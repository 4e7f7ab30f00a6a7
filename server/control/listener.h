/* The control socket: one request a line, answered on the caller's loop. A busy client is served in
 * short turns, so that it holds up neither the tick nor other clients. */
#pragma once
#include "control/session.h"

#include <uv.h>

typedef struct tw_control tw_control;

/* Only the user who runs the server can connect. `path` is as for tw_control_address. The ledger
 * must outlive the socket, which notices by itself when that changes. */
tw_status tw_control_start(uv_loop_t *loop, const char *path, tw_rpc rpc, tw_rpc_ledger *ledger,
                           tw_control **out, tw_error *err);

/* Sends what answers it can, and removes the socket. Must not be called from a method. The loop
 * must then run once more. */
void tw_control_destroy(tw_control *control);

const char *tw_control_path(const tw_control *control);
