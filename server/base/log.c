#include "base/log.h"

#include "base/buffer.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* Even if all of a message is escaped, its line is under PIPE_BUF. */
enum { MESSAGE_BYTES = 1200, FOR_EVER = -1, FINISH_MS = 5000, LAST_WORDS_MS = 30000 };

#define WIPE_LINE "\r\033[K"

static struct {
    bool uses_json;
    int file, patience_ms;

    pthread_mutex_t lock; /* Guards the rest. */
    tw_buffer backlog;
    size_t written; /* Of the backlog. */
    uint64_t dropped, dropped_unsaid;
} sink = {.file = STDERR_FILENO, .patience_ms = FOR_EVER, .lock = PTHREAD_MUTEX_INITIALIZER};

void tw_log_use_json(bool json) {
    sink.uses_json = json;
}

/* Standard error is shared with other programs, and so must go on blocking. A pipe or socket that
 * polls as ready takes PIPE_BUF bytes at once. A terminal need not, but can be opened again. */
void tw_log_never_wait(void) {
    sink.patience_ms = 0;
    const char *terminal = ttyname(STDERR_FILENO);
    int own = terminal ? open(terminal, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
    if (own >= 0) sink.file = own;
}

static size_t waiting_bytes(void) {
    return sink.backlog.count - sink.written;
}

static void add_text(const char *text) {
    tw_buffer_append(&sink.backlog, text, strlen(text));
}

static void add_line(tw_log_level level, const char *text) {
    static const char *const names[] = {"info", "warning", "error"};
    char stamp[32], line[PIPE_BUF];
    time_t now = time(NULL);
    struct tm utc;
    strftime(stamp, sizeof stamp, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    if (sink.uses_json) {
        json_t *entry =
            json_pack("{s:s, s:s, s:s}", "time", stamp, "level", names[level], "message", text);
        line[json_dumpb(entry, line, sizeof line - 1, JSON_COMPACT)] = '\0';
        json_decref(entry);
    } else {
        tw_text_format(line, sizeof line, "%s%s %s: %s", isatty(sink.file) ? WIPE_LINE : "", stamp,
                       names[level], text);
    }
    add_text(line);
    add_text("\n");
}

static void say_what_was_dropped(void) {
    if (!sink.dropped_unsaid) return;
    char text[96];
    tw_text_format(text, sizeof text,
                   "%" PRIu64 " lines of the log were dropped, as its reader fell behind",
                   sink.dropped_unsaid);
    sink.dropped_unsaid = 0;
    add_line(TW_LOG_WARNING, text);
}

/* Each write ends with a line, so that another program's cannot come in the middle of one. */
static bool write_some(int patience_ms) {
    int ready = poll(&(struct pollfd){sink.file, POLLOUT}, 1, patience_ms);
    if (ready <= 0) return ready && errno == EINTR;
    const uint8_t *start = sink.backlog.items + sink.written;
    size_t size = TW_MIN(waiting_bytes(), PIPE_BUF);
    const uint8_t *last = memrchr(start, '\n', size);
    if (last) size = (size_t)(last + 1 - start);
    ssize_t sent = write(sink.file, start, size);
    if (sent < 0 && (errno == EAGAIN || errno == EINTR)) return patience_ms != 0;
    sink.written += sent > 0 ? (size_t)sent : size; /* After any other failure, waiting is vain. */
    return true;
}

/* Dropping goes on until half of the room is free, so that gaps are few. */
static void write_backlog(int patience_ms) {
    while (waiting_bytes() && write_some(patience_ms))
        if (waiting_bytes() < TW_LOG_MAX_BACKLOG_BYTES / 2) say_what_was_dropped();
    if (!sink.written || sink.written < waiting_bytes()) return; /* So each is moved only once. */
    tw_vec_shift(&sink.backlog, sink.written);
    sink.written = 0;
}

void tw_log(tw_log_level level, const char *format, ...) {
    char text[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    tw_text_make_plain(text);

    int cause = errno;
    pthread_mutex_lock(&sink.lock);
    if (sink.dropped_unsaid || waiting_bytes() >= TW_LOG_MAX_BACKLOG_BYTES) {
        sink.dropped++;
        sink.dropped_unsaid++;
    } else {
        add_line(level, text);
    }
    write_backlog(sink.patience_ms);
    pthread_mutex_unlock(&sink.lock);
    errno = cause;
}

void tw_log_show_live(const char *format, ...) {
    char text[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    pthread_mutex_lock(&sink.lock);
    if (!waiting_bytes()) {
        add_text(WIPE_LINE);
        add_text(text);
    }
    write_backlog(sink.patience_ms);
    pthread_mutex_unlock(&sink.lock);
}

static void lock_and_write(int patience_ms) {
    pthread_mutex_lock(&sink.lock);
    write_backlog(patience_ms);
    pthread_mutex_unlock(&sink.lock);
}

void tw_log_tend(void) {
    lock_and_write(0);
}

void tw_log_finish(void) {
    lock_and_write(FINISH_MS);
}

uint64_t tw_log_dropped_lines(void) {
    pthread_mutex_lock(&sink.lock);
    uint64_t dropped = sink.dropped;
    pthread_mutex_unlock(&sink.lock);
    return dropped;
}

void tw_log_last_words(const char *message) {
    char text[MESSAGE_BYTES];
    pthread_mutex_lock(&sink.lock);
    say_what_was_dropped();
    if (sink.uses_json) {
        tw_text_format(text, sizeof text, "%s", message);
        tw_text_make_plain(text);
        add_line(TW_LOG_ERROR, text);
    } else {
        add_text("tileward: ");
        add_text(message);
        add_text("\n");
    }
    write_backlog(sink.patience_ms ? FOR_EVER : LAST_WORDS_MS);
    pthread_mutex_unlock(&sink.lock);
}
