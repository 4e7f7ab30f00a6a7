#include "app/governor.h"

#include "base/alloc.h"
#include "base/time.h"

enum {
    /* One hiccup changes nothing, and recovery is slow so that the load does not flap. */
    STRAINED_S_TO_RISE = 2,
    CALM_S_TO_FALL = 10,
    LONGER_DELAY_MS = 600,
};

static void end_second(tw_governor *governor) {
    bool strained = governor->on_time * 2 < governor->ticks;
    bool slow = governor->ticks * 10 < governor->rate * 9;
    governor->strained_s = strained || slow ? governor->strained_s + 1 : 0;
    governor->calm_s = strained || slow ? 0 : governor->calm_s + 1;
    tw_load highest = slow ? TW_LOAD_SLOW_TICKS : TW_LOAD_NO_JOINS;
    if (governor->load < highest && governor->strained_s >= STRAINED_S_TO_RISE)
        governor->load++;
    else if (governor->load > highest || (governor->load && governor->calm_s >= CALM_S_TO_FALL))
        governor->load--;
    else
        return;
    governor->strained_s = governor->calm_s = 0;
}

bool tw_governor_note(tw_governor *governor, uint64_t now_ns, bool behind) {
    tw_load before = governor->load;
    /* Half a tick short, or jitter would move ticks from one second into the next. */
    if (now_ns - governor->second_ns >= TW_NS_PER_S - TW_NS_PER_S / governor->rate / 2) {
        if (governor->ticks) end_second(governor);
        governor->second_ns = now_ns;
        governor->on_time = governor->ticks = 0;
    }
    governor->ticks++;
    governor->on_time += !behind;
    return governor->load != before;
}

uint32_t tw_governor_delay_ms(const tw_governor *governor, uint32_t wanted_ms) {
    return governor->load ? TW_MAX(wanted_ms, LONGER_DELAY_MS) : wanted_ms;
}

const char *tw_load_name(tw_load load) {
    static const char *const names[] = {"normal", "longer_delay", "refusing_joins", "slow_ticks"};
    return names[load];
}
