/* What the server gives up, and in what order, when the machine cannot keep up. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TW_LOAD_NORMAL,
    TW_LOAD_LONGER_DELAY, /* Far changes wait longer, so that there are fewer frames. */
    TW_LOAD_NO_JOINS,
    TW_LOAD_SLOW_TICKS, /* Nothing is left to give up, and game time is slipping. */
} tw_load;

/* Zeroed but for its rate, a governor is at normal load. */
typedef struct {
    uint32_t rate;
    tw_load load;
    uint64_t second_ns;          /* When the second in progress began. */
    uint32_t on_time, ticks;     /* During it. */
    uint32_t strained_s, calm_s; /* Seconds in a row, at this load. */
} tw_governor;

/* Notes a tick, which is `behind` if it began late or before the last one had been sent. Returns
 * whether the load changed. */
bool tw_governor_note(tw_governor *governor, uint64_t now_ns, bool behind);

/* How long far changes may wait, given the setting. */
uint32_t tw_governor_delay_ms(const tw_governor *governor, uint32_t wanted_ms);

const char *tw_load_name(tw_load load);
