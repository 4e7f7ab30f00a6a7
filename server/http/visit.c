#include "http/visit.h"

#include <fcntl.h>

enum {
    PIECE_BYTES = 64 * 1024, /* Of a file. No more than one is held for a client. */
    PIECE_MS = 10 * 1000,    /* For a client to take one. */
    PARTING_MS = 1000,
    CROWDED_MS = 1000,
    MIN_VISITS_PER_ADDRESS = 64,
};

struct tw_visit {
    tw_visits *lobby;
    uv_tcp_t tcp;
    tw_outbox outbox;
    tw_peer peer;
    enum {
        OPENING, /* A PROXY header may yet come. */
        ASKING,
        ANSWERING,
        PARTING, /* Closing with its bytes unread would reset the socket, and lose the answer. */
        CLOSING,
        CLOSED, /* But the pool still has it. */
    } state;
    uint64_t since_ms;
    tw_buffer input;
    tw_http_scan scan;
    tw_http_head request;
    tw_http_answer answer;
    bool last; /* No request after this one will be read. */

    /* While `fetching`, these and the answer belong to the pool. */
    bool fetching;
    uv_work_t work;
    tw_http_file file;
    uint64_t unsent_bytes;
    tw_buffer piece;
};

static void take_requests(tw_visit *visit);
static void proceed(tw_visit *visit);

static void enter(tw_visit *visit, unsigned state) {
    visit->state = state;
    visit->since_ms = uv_now(&visit->lobby->loop);
}

static void forget_request(tw_visit *visit) {
    tw_http_head_clear(&visit->request);
    tw_http_answer_clear(&visit->answer);
    if (visit->file.stream) fclose(visit->file.stream);
    visit->file = (tw_http_file){0};
    tw_vec_clear(&visit->piece);
}

static void free_visit(tw_visit *visit) {
    tw_visits *lobby = visit->lobby;
    tw_visit **place = lobby->visits.items;
    while (*place != visit) place++;
    *place = tw_vec_pop(&lobby->visits);
    forget_request(visit);
    tw_outbox_clear(&visit->outbox);
    tw_vec_clear(&visit->input);
    free(visit);
    lobby->on_vacancy(&lobby->loop);
}

static void on_closed(uv_handle_t *handle) {
    tw_visit *visit = handle->data;
    visit->state = CLOSED;
    if (!visit->fetching) free_visit(visit);
}

void tw_visit_close(tw_visit *visit) {
    if (visit->state >= CLOSING) return;
    visit->state = CLOSING;
    /* A reset, so that the kernel does not go on holding what the client will not read. */
    if (!tw_outbox_is_busy(&visit->outbox) || uv_tcp_close_reset(&visit->tcp, on_closed) != 0)
        uv_close((uv_handle_t *)&visit->tcp, on_closed);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    tw_visits *lobby = ((tw_visit *)handle->data)->lobby;
    *buffer = uv_buf_init(lobby->read_buffer, sizeof lobby->read_buffer);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    tw_visit *visit = stream->data;
    if (size < 0) {
        tw_visit_close(visit);
    } else if (visit->state != PARTING) {
        tw_buffer_append(&visit->input, buffer->base, (size_t)size);
        take_requests(visit);
    }
}

static bool wants_body(const tw_visit *visit) {
    return !visit->request.method || strcmp(visit->request.method, "HEAD") != 0;
}

/* `body` is all of it, or the first piece of `body_bytes`. */
static void send_answer(tw_visit *visit, uint64_t body_bytes, tw_bytes body) {
    tw_buffer bytes = {0};
    tw_http_answer_add_head(&visit->answer, body_bytes, visit->last, &bytes);
    if (wants_body(visit)) tw_buffer_append(&bytes, body.data, body.size);
    tw_outbox_send(&visit->outbox, tw_buffer_bytes(&bytes));
    tw_vec_clear(&bytes);
}

static void send_text(tw_visit *visit) {
    send_answer(visit, visit->answer.body.count, tw_buffer_bytes(&visit->answer.body));
}

static void open_file(uv_work_t *work) {
    tw_visit *visit = work->data;
    tw_http_answer *answer = &visit->answer;
    if (tw_http_file_open(answer->root, answer->file, &visit->file, &(tw_error){0}) != TW_OK) {
        tw_http_answer_text(answer, 404, "there is no such file");
        return;
    }
    tw_http_answer_header(answer, "ETag", visit->file.tag);
    const char *cached = tw_http_header(&visit->request, "If-None-Match");
    if (cached && strstr(cached, visit->file.tag))
        answer->status = 304;
    else if (wants_body(visit))
        visit->unsent_bytes = visit->file.size_bytes;
}

static void read_piece(uv_work_t *work) {
    tw_visit *visit = work->data;
    size_t size = (size_t)TW_MIN(visit->unsent_bytes, PIECE_BYTES);
    tw_vec_reserve(&visit->piece, size);
    visit->piece.count = fread(visit->piece.items, 1, size, visit->file.stream);
    visit->unsent_bytes -= visit->piece.count;
}

/* Whether the visit goes on, now that the pool has handed it back. */
static bool take_back(tw_visit *visit) {
    visit->fetching = false;
    if (visit->state == ANSWERING) return true;
    if (visit->state == CLOSED) free_visit(visit);
    return false;
}

static void on_progress(uv_stream_t *stream) {
    proceed(stream->data);
    take_requests(stream->data);
}

static void on_opened(uv_work_t *work, int status) {
    (void)status;
    tw_visit *visit = work->data;
    if (!take_back(visit)) return;
    if (visit->file.stream)
        send_answer(visit, visit->file.size_bytes, (tw_bytes){0});
    else
        send_text(visit);
    on_progress(visit->outbox.stream);
}

static void on_piece(uv_work_t *work, int status) {
    (void)status;
    tw_visit *visit = work->data;
    if (!take_back(visit)) return;
    /* If the file has shrunk, only closing can tell the client so. */
    if (!visit->piece.count) tw_visit_close(visit);
    enter(visit, visit->state);
    tw_outbox_send(&visit->outbox, tw_buffer_bytes(&visit->piece));
    on_progress(visit->outbox.stream);
}

static void fetch(tw_visit *visit, uv_work_cb work, uv_after_work_cb then) {
    visit->fetching = true;
    uv_queue_work(&visit->lobby->loop, &visit->work, work, then);
}

/* A libuv handle cannot move to another loop, but a copy of its descriptor can. */
static void hand_over(tw_visit *visit, uv_os_fd_t socket) {
    const tw_http_config *config = &visit->lobby->config;
    uv_os_fd_t copy = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    tw_visit_close(visit);
    if (copy >= 0)
        config->adopt(config->context, copy,
                      tw_proxy_client(config->proxies, visit->peer, &visit->request),
                      tw_buffer_bytes(&visit->input));
}

/* Takes an answer's next step, if the last is done. */
static void proceed(tw_visit *visit) {
    if (visit->outbox.failed) tw_visit_close(visit);
    if (visit->state != ANSWERING || visit->fetching || tw_outbox_is_busy(&visit->outbox)) return;
    uv_os_fd_t socket = -1;
    uv_fileno((uv_handle_t *)&visit->tcp, &socket);
    if (visit->unsent_bytes) {
        fetch(visit, read_piece, on_piece);
    } else if (visit->answer.status == 101) {
        hand_over(visit, socket);
    } else {
        forget_request(visit);
        if (visit->last) shutdown(socket, SHUT_WR);
        enter(visit, visit->last ? PARTING : ASKING);
        uv_read_start(visit->outbox.stream, on_allocate, on_read);
    }
}

/* Nothing more is read until the answer has gone, so a client cannot make answers pile up. */
static void start_answer(tw_visit *visit) {
    uv_read_stop(visit->outbox.stream);
    enter(visit, ANSWERING);
    if (visit->answer.file) {
        fetch(visit, open_file, on_opened);
    } else {
        send_text(visit);
        proceed(visit);
    }
}

static void refuse(tw_visit *visit, int status, const char *why) {
    visit->last = true;
    tw_http_answer_text(&visit->answer, status, "%s", why);
    start_answer(visit);
}

static void answer_request(tw_visit *visit) {
    const tw_http_config *config = &visit->lobby->config;
    const tw_http_head *request = &visit->request;
    if (request->status || (strcmp(request->method, "GET") != 0 && wants_body(visit))) {
        tw_http_answer_header(&visit->answer, "Allow", "GET, HEAD");
        refuse(visit, 405, "only GET and HEAD are served");
    } else if (request->has_body) {
        refuse(visit, 413, "a request may have no body");
    } else {
        visit->last = !request->keeps_alive;
        visit->answer.status = 200;
        config->answer(config->context, request, &visit->answer);
        start_answer(visit);
    }
}

static bool is_one_too_many(const tw_visit *visit) {
    if (tw_peer_is_local(visit->peer) || visit->peer.is_proxy) return false;
    tw_range household = tw_host_household(visit->peer.host);
    size_t count = 0;
    TW_EACH (other, &visit->lobby->visits)
        count += tw_range_contains(household, (*other)->peer.host);
    return count > TW_MAX(visit->lobby->config.per_address, MIN_VISITS_PER_ADDRESS);
}

static void take_opening(tw_visit *visit) {
    tw_proxy_header header;
    tw_error err;
    if (tw_proxy_read(visit->peer, tw_buffer_bytes(&visit->input), &header, &err) != TW_OK) {
        refuse(visit, 400, err.message);
    } else if (header.decided) {
        tw_vec_shift(&visit->input, header.size);
        visit->peer = header.peer;
        visit->state = ASKING;
        if (is_one_too_many(visit)) refuse(visit, 429, "this address has its limit of connections");
    }
}

static void take_requests(tw_visit *visit) {
    if (visit->state == OPENING) take_opening(visit);
    while (visit->state == ASKING) {
        size_t size;
        tw_error err;
        tw_status status = tw_http_head_read(&visit->scan, tw_buffer_bytes(&visit->input),
                                             &visit->request, &size, &err);
        if (status != TW_OK) {
            refuse(visit, status == TW_ERR_LIMIT ? 431 : 400, err.message);
        } else if (size) {
            tw_vec_shift(&visit->input, size);
            answer_request(visit);
        } else {
            return;
        }
    }
}

void tw_visit_open(tw_visits *lobby, uv_stream_t *listener) {
    tw_visit *visit = tw_alloc(1, sizeof *visit);
    visit->lobby = lobby;
    visit->outbox = (tw_outbox){.stream = (uv_stream_t *)&visit->tcp, .on_progress = on_progress};
    enter(visit, OPENING);
    tw_vec_push(&lobby->visits, visit);
    uv_tcp_init(&lobby->loop, &visit->tcp);
    visit->tcp.data = visit->work.data = visit;
    struct sockaddr_storage address = {0};
    bool open =
        uv_accept(listener, visit->outbox.stream) == 0 &&
        uv_tcp_getpeername(&visit->tcp, (struct sockaddr *)&address, &(int){sizeof address}) == 0;
    visit->peer = tw_peer_at(lobby->config.proxies, tw_host_of_socket(&address));
    if (!open || is_one_too_many(visit)) {
        tw_visit_close(visit);
        return;
    }
    uv_tcp_nodelay(&visit->tcp, true);
    uv_send_buffer_size((uv_handle_t *)&visit->tcp, &(int){2 * PIECE_BYTES});
    uv_read_start(visit->outbox.stream, on_allocate, on_read);
}

void tw_visit_check_time(tw_visit *visit, bool crowded) {
    uint64_t allowed_ms = visit->state == ANSWERING ? PIECE_MS
                          : visit->state == PARTING ? PARTING_MS
                                                    : visit->lobby->config.request_ms;
    if (crowded) allowed_ms = TW_MIN(allowed_ms, CROWDED_MS);
    if (uv_now(&visit->lobby->loop) - visit->since_ms < allowed_ms) return;
    if (visit->state <= ASKING && visit->input.count && !crowded)
        refuse(visit, 408, "the request took too long to come");
    else
        tw_visit_close(visit);
}
