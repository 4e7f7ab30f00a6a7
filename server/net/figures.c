#include "net/figures.h"

void tw_figures_note(tw_figures *figures, uint64_t took_us, uint32_t players, uint32_t tick_rate) {
    took_us = TW_MIN(took_us, UINT32_MAX);
    figures->players = players;
    figures->sum_us += took_us;
    figures->most_us = TW_MAX(figures->most_us, took_us);
    if (++figures->ticks < tick_rate) return;
    figures->tick_us = (uint32_t)(figures->sum_us / figures->ticks);
    figures->longest_tick_us = (uint32_t)figures->most_us;
    figures->sum_us = figures->most_us = figures->ticks = 0;
}

Tileward__Figures tw_figures_read(const tw_figures *figures) {
    Tileward__Figures message = TILEWARD__FIGURES__INIT;
    message.tick_us = figures->tick_us;
    message.longest_tick_us = figures->longest_tick_us;
    message.players = figures->players;
    return message;
}
