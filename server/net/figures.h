/* The figures that clients may ask for: the tick's thread notes them, and any thread sends them. */
#pragma once
#include "wire.h"

#include <stdatomic.h>

/* Zeroed, it has no figures yet. */
typedef struct {
    atomic_uint tick_us, longest_tick_us, players;
    uint64_t sum_us, most_us; /* Of the second that is under way. */
    uint32_t ticks;
} tw_figures;

void tw_figures_note(tw_figures *figures, uint64_t took_us, uint32_t players, uint32_t tick_rate);
Tileward__Figures tw_figures_read(const tw_figures *figures);
