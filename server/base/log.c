#include "base/log.h"

#include "base/text.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static bool uses_json;

void tw_log_use_json(bool json) {
    uses_json = json;
}

static void write_json(const char *stamp, const char *level, const char *text) {
    json_t *entry = json_pack("{s:s, s:s, s:s}", "time", stamp, "level", level, "message", text);
    char *line = json_dumps(entry, JSON_COMPACT);
    if (line) fprintf(stderr, "%s\n", line);
    free(line);
    json_decref(entry);
}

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
    if (uses_json) {
        write_json(stamp, names[level], text);
        return;
    }
    /* On a terminal, first wipe the line of live figures that may be showing. */
    const char *wipe = isatty(STDERR_FILENO) ? "\r\033[K" : "";
    fprintf(stderr, "%s%s %s: %s\n", wipe, stamp, names[level], text);
}

void tw_log_last_words(const char *message) {
    if (uses_json)
        tw_log(TW_LOG_ERROR, "%s", message);
    else
        fprintf(stderr, "tileward: %s\n", message);
}
