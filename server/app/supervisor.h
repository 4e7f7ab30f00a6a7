/* Tells systemd how the server is, as sd_notify(3) describes. Without $NOTIFY_SOCKET, no call does
 * anything. None waits. */
#pragma once
#include <stdint.h>

typedef struct {
    uint64_t every_ns; /* 0 if there is no watchdog. */
    uint64_t due_ns;
} tw_watchdog;

/* `state` is such as "READY=1". A failure is logged. */
void tw_supervisor_tell(const char *state);

/* The one that $WATCHDOG_USEC asks for. */
tw_watchdog tw_watchdog_from_environment(void);

/* Call after each tick. */
void tw_watchdog_feed(tw_watchdog *watchdog, uint64_t now_ns);
