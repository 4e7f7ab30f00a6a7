/* The log: one line per call on standard error, from any thread. Whatever the arguments hold,
 * a call writes one line of plain text. */
#pragma once

typedef enum { TW_LOG_INFO, TW_LOG_WARNING, TW_LOG_ERROR } tw_log_level;

__attribute__((format(printf, 2, 3))) void tw_log(tw_log_level level, const char *format, ...);
