/* When ticks are due. Each deadline is counted from a fixed start, so lateness never adds up. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t start_ns;
    uint32_t rate;   /* Ticks a second. */
    uint32_t taken;  /* Since the start, which moves on each whole second. */
    uint64_t missed; /* Ticks given up, in all. */
    bool keeps_time; /* It gives up none, since other servers go by the same clock. */
} tw_pace;

/* After a longer stall, game time slips rather than running fast until it has caught up. */
enum { TW_PACE_CATCH_UP_MS = 250 };

uint64_t tw_pace_due_ns(const tw_pace *pace);

/* Notes that the tick which was due began at `now_ns`. */
void tw_pace_take(tw_pace *pace, uint64_t now_ns);

/* Moves the next deadline towards `due_ns`, by too little for a player to notice. */
void tw_pace_steer(tw_pace *pace, uint64_t due_ns);
