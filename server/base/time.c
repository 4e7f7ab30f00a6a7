#include "base/time.h"

int64_t tw_time_now_ms(void) {
    return (int64_t)(tw_time_ns(CLOCK_REALTIME) / TW_NS_PER_MS);
}
