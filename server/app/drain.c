#include "app/drain.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/time.h"

#include <inttypes.h>

tw_drain tw_drain_begin(uint64_t now_ns, uint32_t seconds, const char *text) {
    tw_drain drain = {.active = true,
                      .start_ns = now_ns,
                      .end_ns = now_ns + seconds * TW_NS_PER_S,
                      .warning_s = UINT32_MAX};
    tw_text_format(drain.text, sizeof drain.text, "%s", text);
    return drain;
}

uint32_t tw_drain_left_s(const tw_drain *drain, uint64_t now_ns) {
    return (uint32_t)((TW_MAX(drain->end_ns, now_ns) - now_ns + TW_NS_PER_S - 1) / TW_NS_PER_S);
}

static uint32_t warning_after(uint32_t left_s) {
    static const uint32_t times_s[] = {3600, 1800, 900, 300, 60, 30, 10};
    for (size_t i = 0; i < TW_COUNT(times_s); i++)
        if (times_s[i] < left_s) return times_s[i];
    return 0;
}

bool tw_drain_warn(tw_drain *drain, uint64_t now_ns, char notice[TW_DRAIN_NOTICE_BYTES]) {
    uint32_t left_s = tw_drain_left_s(drain, now_ns);
    if (!drain->warning_s || left_s > drain->warning_s) return false;
    drain->warning_s = warning_after(left_s);
    char when[32] = "now";
    bool in_minutes = left_s % 60 == 0;
    uint32_t count = in_minutes ? left_s / 60 : left_s;
    if (count)
        tw_text_format(when, sizeof when, "in %" PRIu32 " %s%s", count,
                       in_minutes ? "minute" : "second", count == 1 ? "" : "s");
    tw_text_format(notice, TW_DRAIN_NOTICE_BYTES, "The server stops %s.%s%s", when,
                   *drain->text ? " " : "", drain->text);
    return true;
}

bool tw_drain_is_over(const tw_drain *drain, uint64_t now_ns, size_t players) {
    return drain->active && (!players || now_ns >= drain->end_ns);
}
