/* The log: one line per call on standard error, from any thread. Whatever the arguments hold,
 * a call writes one line of plain text. */
#pragma once
#include <stdbool.h>

typedef enum { TW_LOG_INFO, TW_LOG_WARNING, TW_LOG_ERROR } tw_log_level;

/* Makes each line a JSON object. Like standard error, this is the whole process's: call it before
 * there are other threads. */
void tw_log_use_json(bool json);

__attribute__((format(printf, 2, 3))) void tw_log(tw_log_level level, const char *format, ...);

/* Says why the program is ending: as commands do, or as one more line of a JSON log. */
void tw_log_last_words(const char *message);
