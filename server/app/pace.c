#include "app/pace.h"

#include "base/alloc.h"
#include "base/time.h"

uint64_t tw_pace_due_ns(const tw_pace *pace) {
    return pace->start_ns + pace->taken * TW_NS_PER_S / pace->rate;
}

void tw_pace_take(tw_pace *pace, uint64_t now_ns) {
    uint64_t due_ns = tw_pace_due_ns(pace);
    if (!pace->keeps_time && now_ns > due_ns + TW_PACE_CATCH_UP_MS * TW_NS_PER_MS) {
        pace->missed += (now_ns - due_ns) * pace->rate / TW_NS_PER_S;
        pace->start_ns = now_ns;
        pace->taken = 0;
    }
    if (++pace->taken < pace->rate) return;
    pace->start_ns += TW_NS_PER_S;
    pace->taken = 0;
}

void tw_pace_steer(tw_pace *pace, uint64_t due_ns) {
    const int64_t most_ns = 2000000;
    int64_t early_ns = (int64_t)(due_ns - tw_pace_due_ns(pace));
    pace->start_ns += (uint64_t)TW_CLAMP(early_ns, -most_ns, most_ns);
}
