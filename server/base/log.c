#include "base/log.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

void tw_log(tw_log_level level, const char *format, ...) {
    static const char *const names[] = {"info", "warning", "error"};
    char text[1200];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    tw_text_make_plain(text);

    char stamp[32];
    time_t now = time(NULL);
    struct tm utc;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    /* On a terminal, first wipe the line of live figures that may be showing. */
    const char *wipe = isatty(STDERR_FILENO) ? "\r\033[K" : "";
    fprintf(stderr, "%s%s %s: %s\n", wipe, stamp, names[level], text);
}
