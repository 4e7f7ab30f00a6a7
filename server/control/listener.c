#include "control/listener.h"

#include "base/outbox.h"
#include "base/time.h"
#include "control/path.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_CLIENTS = 64,
    MAX_LINE_BYTES = 1 << 20,
    MAX_BACKLOG_BYTES = 1 << 20, /* Past this, a client's requests wait for it to read. */
    MAX_FEED_BYTES = 1 << 16,    /* And past this, so do the events that it follows. */
    ROUND_NS = 2 * TW_NS_PER_MS, /* For the turns of all clients, between which no tick comes. */
};

typedef struct {
    uv_pipe_t pipe;
    tw_control *control;
    tw_outbox outbox;
    tw_session session;
    tw_buffer input;
    size_t answered; /* How much of `input` is done with. */
    bool ended;      /* It will send no more. */
} client;

struct tw_control {
    uv_pipe_t listener;
    uv_idle_t turns;      /* Runs while any client has a line waiting. */
    uv_prepare_t lookout; /* Starts those when the ledger has news for a client. */
    int open_handles;
    tw_rpc rpc;
    tw_rpc_ledger *ledger;
    struct sockaddr_un address;
    TW_VEC(client *) clients;
    tw_buffer output;
    char read_buffer[1 << 16];
};

static void on_client_closed(uv_handle_t *handle) {
    client *gone = handle->data;
    tw_outbox_clear(&gone->outbox);
    tw_vec_clear(&gone->input);
    tw_session_clear(&gone->session);
    free(gone);
}

static void close_client(tw_control *control, size_t index) {
    client *closed = control->clients.items[index], *last = tw_vec_pop(&control->clients);
    control->clients.items[index] = last;
    uv_close((uv_handle_t *)&closed->pipe, on_client_closed);
}

/* False if no whole line is waiting. */
static bool next_line(client *from, tw_bytes *line) {
    size_t left = from->input.count - from->answered;
    if (left == 0) return false;
    const uint8_t *start = from->input.items + from->answered, *end = memchr(start, '\n', left);
    if (!end && !from->ended) return false;
    *line = (tw_bytes){start, end ? (size_t)(end - start) : left};
    from->answered += line->size + (end != NULL);
    return true;
}

/* Some stream writers start with a byte order mark. Of a blank line, nothing is left. */
static tw_bytes without_lead(tw_bytes line) {
    size_t at = line.size >= 3 && memcmp(line.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0, end = at;
    while (end < line.size && isspace(line.data[end])) end++;
    return (tw_bytes){line.data + at, end == line.size ? 0 : line.size - at};
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    tw_control *control = ((client *)handle->data)->control;
    *buffer = uv_buf_init(control->read_buffer, sizeof control->read_buffer);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer);

static size_t backlog(const client *to) {
    return tw_session_backlog(&to->session) +
           (to->outbox.failed ? 0 : tw_outbox_backlog(&to->outbox));
}

static bool is_due_events(const client *to) {
    return !to->ended && backlog(to) < MAX_FEED_BYTES && tw_session_is_behind(&to->session);
}

static void send_answers(tw_control *control, client *to) {
    while (is_due_events(to)) tw_session_follow(&to->session);
    control->output.count = 0;
    tw_session_take(&to->session, &control->output);
    tw_outbox_send(&to->outbox, tw_buffer_bytes(&control->output));
}

/* Answers for a while. Returns true if the client has run out of lines. */
static bool answer_lines(client *from, uint64_t turn_ns) {
    uint64_t end_ns = uv_hrtime() + turn_ns;
    bool more = true;
    for (tw_bytes line; more && uv_hrtime() < end_ns && backlog(from) <= MAX_BACKLOG_BYTES;) {
        if (tw_session_is_waiting(&from->session)) break;
        if (tw_session_continue(&from->session)) continue;
        more = next_line(from, &line);
        if (more) line = without_lead(line);
        if (more && line.size) tw_session_hear(&from->session, line);
    }
    if (!more && from->input.count - from->answered > MAX_LINE_BYTES) {
        tw_session_refuse(&from->session, "the line is longer than the limit of 1 MiB");
        from->answered = from->input.count;
        from->ended = true;
    }
    return !more;
}

static size_t count_waiting(const tw_control *control) {
    size_t count = 0;
    TW_EACH (each, &control->clients)
        count +=
            (*each)->answered < (*each)->input.count || tw_session_is_midway(&(*each)->session);
    return count;
}

static void on_turns(uv_idle_t *turns) {
    tw_control *control = turns->data;
    bool again = false;
    size_t waiting = count_waiting(control);
    uint64_t turn_ns = ROUND_NS / TW_MAX(waiting, 1);
    for (size_t i = control->clients.count; i--;) {
        client *each = control->clients.items[i];
        bool done = answer_lines(each, turn_ns);
        send_answers(control, each);
        if (tw_session_is_waiting(&each->session)) {
            /* What has been read can then share one wait. */
            uv_read_stop(each->outbox.stream);
        } else if (!done) {
            again |= backlog(each) <= MAX_BACKLOG_BYTES;
        } else if (!each->ended) {
            tw_vec_shift(&each->input, each->answered);
            each->answered = 0;
            uv_read_start(each->outbox.stream, on_allocate, on_read);
        } else if (!tw_outbox_is_busy(&each->outbox) && !tw_session_backlog(&each->session)) {
            close_client(control, i);
        }
    }
    if (!again) uv_idle_stop(turns);
}

/* Runs just before the loop sleeps. */
static void on_lookout(uv_prepare_t *lookout) {
    tw_control *control = lookout->data;
    TW_EACH (each, &control->clients)
        if (tw_session_has_answers(&(*each)->session) || is_due_events(*each) ||
            (tw_session_may_go_on(&(*each)->session) && backlog(*each) <= MAX_BACKLOG_BYTES))
            uv_idle_start(&control->turns, on_turns);
}

static void give_turn(uv_stream_t *stream) {
    uv_idle_start(&((client *)stream->data)->control->turns, on_turns);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    client *from = stream->data;
    if (size > 0) tw_buffer_append(&from->input, buffer->base, (size_t)size);
    from->session.heard_ns = uv_hrtime();
    from->ended = size < 0;
    /* After a full buffer there may be any amount more, which must wait for this to be answered. */
    if (from->ended || from->input.count >= buffer->len) uv_read_stop(stream);
    give_turn(stream);
}

static void on_connection(uv_stream_t *listener, int status) {
    if (status < 0) return;
    tw_control *control = listener->data;
    client *made = tw_alloc(1, sizeof *made);
    made->control = control;
    made->session = (tw_session){.rpc = &control->rpc, .ledger = control->ledger};
    made->outbox = (tw_outbox){.stream = (uv_stream_t *)&made->pipe, .on_progress = give_turn};
    uv_pipe_init(listener->loop, &made->pipe, false);
    made->pipe.data = made;
    made->ended = uv_accept(listener, made->outbox.stream) != 0;
    if (!made->ended && control->clients.count >= MAX_CLIENTS) {
        tw_session_refuse(&made->session, "the control socket has its limit of 64 clients");
        made->ended = true;
    }
    tw_vec_push(&control->clients, made);
    give_turn(made->outbox.stream);
}

/* A socket that refuses connections was left by a server that died. Nothing else is removed. */
static tw_status clear_the_way(const struct sockaddr_un *address, tw_error *err) {
    struct stat info;
    if (lstat(address->sun_path, &info) != 0) return TW_OK;
    if (!S_ISSOCK(info.st_mode))
        return tw_fail(err, TW_ERR_SYSTEM, "%s exists, and is not a socket", address->sun_path);
    int other = tw_control_connect(address);
    if (other < 0) {
        if (errno == ECONNREFUSED) unlink(address->sun_path);
        return TW_OK;
    }
    close(other);
    return tw_fail(err, TW_ERR_SYSTEM, "another server has the control socket %s; pass --control",
                   address->sun_path);
}

static tw_status open_socket(tw_control *control, const char *wanted, tw_error *err) {
    TW_TRY(tw_control_address(wanted, &control->address, err));
    TW_TRY(clear_the_way(&control->address, err));
    const char *path = control->address.sun_path;
    int failure = uv_pipe_bind(&control->listener, path);
    if (failure == UV_EACCES && errno == ENOENT) failure = UV_ENOENT; /* libuv merges the two. */
    /* Nobody can connect before it listens, so there is no moment at which it is open to others. */
    if (!failure && chmod(path, S_IRUSR | S_IWUSR) != 0) failure = uv_translate_sys_error(errno);
    if (!failure) failure = uv_listen((uv_stream_t *)&control->listener, SOMAXCONN, on_connection);
    if (!failure) return TW_OK;
    return tw_fail(err, TW_ERR_SYSTEM, "cannot make the control socket %s: %s", path,
                   uv_strerror(failure));
}

tw_status tw_control_start(uv_loop_t *loop, const char *path, tw_rpc rpc, tw_rpc_ledger *ledger,
                           tw_control **out, tw_error *err) {
    tw_control *control = tw_alloc(1, sizeof *control);
    control->rpc = rpc;
    control->ledger = ledger;
    uv_pipe_init(loop, &control->listener, false);
    uv_idle_init(loop, &control->turns);
    uv_prepare_init(loop, &control->lookout);
    uv_prepare_start(&control->lookout, on_lookout);
    control->listener.data = control->turns.data = control->lookout.data = control;
    control->open_handles = 3;
    tw_status status = open_socket(control, path, err);
    if (status == TW_OK)
        *out = control;
    else
        tw_control_destroy(control);
    return status;
}

static void on_closed(uv_handle_t *handle) {
    tw_control *control = handle->data;
    if (--control->open_handles == 0) free(control);
}

void tw_control_destroy(tw_control *control) {
    if (!control) return;
    TW_EACH (each, &control->clients) send_answers(control, *each);
    while (control->clients.count) close_client(control, 0);
    tw_vec_clear(&control->clients);
    tw_vec_clear(&control->output);
    uv_close((uv_handle_t *)&control->listener, on_closed); /* This unlinks what it bound. */
    uv_close((uv_handle_t *)&control->turns, on_closed);
    uv_close((uv_handle_t *)&control->lookout, on_closed);
}

const char *tw_control_path(const tw_control *control) {
    return control->address.sun_path;
}
