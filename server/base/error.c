#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void tw_error_set(tw_error *err, tw_place place, const char *format, ...) {
    char cause[sizeof err->message];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);

    size_t room = sizeof err->message;
    if (!place.file)
        tw_text_format(err->message, room, "%s", cause);
    else if (place.line == 0)
        tw_text_format(err->message, room, "%s: %s", place.file, cause);
    else
        tw_text_format(err->message, room, "%s:%ld: %s", place.file, place.line, cause);
    tw_text_make_plain(err->message);
}
