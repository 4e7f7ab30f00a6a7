/* The log: one line per call on standard error, from any thread. Whatever the arguments hold,
 * a call writes one line of plain text. Like standard error, all this is the whole process's. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef enum { TW_LOG_INFO, TW_LOG_WARNING, TW_LOG_ERROR } tw_log_level;

enum { TW_LOG_MAX_BACKLOG_BYTES = 1 << 20 };

/* Makes each line a JSON object. Call it before there are other threads. */
void tw_log_use_json(bool json);

/* From now on no call waits for whoever reads the log. Lines that cannot be written are kept, up to
 * the limit above; later ones are dropped, and a line in their place says how many. Call it before
 * there are other threads, then tw_log_tend often, and one of the last two below at the end. */
void tw_log_never_wait(void);
void tw_log_tend(void);
uint64_t tw_log_dropped_lines(void);

__attribute__((format(printf, 2, 3))) void tw_log(tw_log_level level, const char *format, ...);

/* For a terminal: shows a line that the next replaces, unless the terminal is behind. */
__attribute__((format(printf, 1, 2))) void tw_log_show_live(const char *format, ...);

/* Writes the lines that have been kept, unless their reader takes none for five seconds. */
void tw_log_finish(void);

/* The same, with half a minute's patience, and then says why the program is ending: as commands do,
 * or as one more line of a JSON log. That line is never dropped for lack of room. */
void tw_log_last_words(const char *message);
