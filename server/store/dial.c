#include "store/dial.h"

#include "base/text.h"

#include <errno.h>
#include <openssl/crypto.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { MIN_TIMEOUT_S = 3 };

typedef struct {
    char *url, timeout_s[16];
    _Atomic(PGconn *) handle;
    int finished; /* An eventfd. */
    atomic_int owners;
} attempt;

static void let_go(attempt *it) {
    if (--it->owners) return;
    PQfinish(it->handle);
    if (it->finished >= 0) close(it->finished);
    free(it->url);
    free(it);
}

/* The URL overrides what comes before it here, and is overridden by what comes after. */
static void *connect_aside(void *context) {
    attempt *it = context;
    const char *const settings[][2] = {
        {"connect_timeout", it->timeout_s},
        {"keepalives_idle", "2"},
        {"keepalives_interval", "1"},
        {"tcp_user_timeout", "10000"},
        {"target_session_attrs", "read-write"},
        {"dbname", it->url},
        {"client_encoding", "UTF8"},
    };
    const char *keys[TW_COUNT(settings) + 1] = {0}, *values[TW_COUNT(settings) + 1] = {0};
    for (size_t i = 0; i < TW_COUNT(settings); i++) {
        keys[i] = settings[i][0];
        values[i] = settings[i][1];
    }
    it->handle = tw_allocated(PQconnectdbParams(keys, values, true));
    eventfd_write(it->finished, 1);
    let_go(it);
    return NULL;
}

static void exit_at_once(int status, void *unused) {
    (void)unused;
    fflush(NULL);
    _exit(status);
}

/* A thread that is left to itself may be in libpq, OpenSSL or Kerberos when the program exits, and
 * would crash if they were torn down around it. Exit handlers run latest first, and libraries'
 * destructors after them; OpenSSL is kept from adding a later one. */
static void forgo_teardown(void) {
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
    if (on_exit(exit_at_once, NULL) != 0) abort();
}

static tw_status abandon(tw_pipeline *line, pthread_t thread, tw_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, forgo_teardown);
    pthread_detach(thread);
    return tw_pipeline_fail(line, "the work was abandoned", err);
}

static tw_status see_through(tw_pipeline *line, attempt *it, tw_error *err) {
    pthread_t thread;
    if (it->finished < 0 || pthread_create(&thread, NULL, connect_aside, it) != 0) {
        it->owners = 1;
        return tw_pipeline_fail(line, "cannot connect: out of files or threads", err);
    }
    struct pollfd watched[] = {{it->finished, POLLIN}, {line->interruption, POLLIN}};
    while (poll(watched, TW_COUNT(watched), -1) < 0 && errno == EINTR) continue;
    PGconn *handle = atomic_exchange(&it->handle, NULL);
    if (!handle) return abandon(line, thread, err);
    pthread_join(thread, NULL);
    tw_pipeline_begin(line, handle);
    if (PQstatus(handle) == CONNECTION_OK) return TW_OK;
    return tw_pipeline_break_off(line, NULL, err);
}

tw_status tw_dial(tw_pipeline *line, const char *url, tw_error *err) {
    attempt *it = tw_alloc(1, sizeof *it);
    it->url = tw_strdup(url);
    it->owners = 2;
    tw_text_format(it->timeout_s, sizeof it->timeout_s, "%d",
                   TW_MAX(line->base.patience_ms / 1000, MIN_TIMEOUT_S));
    it->finished = eventfd(0, EFD_CLOEXEC);
    tw_status status = see_through(line, it, err);
    let_go(it);
    return status;
}
