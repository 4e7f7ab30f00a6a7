#include "app/health.h"
#include "base/text.h"
#include "cli/command.h"
#include "net/address.h"

#include <errno.h>
#include <unistd.h>

enum { PATIENCE_S = 3, ANSWER_BYTES = 2048, OPTION_READY = 'r' };

/* Reads until the server closes, or there is no more room. False with errno set on failure. */
static bool exchange(int fd, const tw_address *address, const char *request, uint8_t *answer,
                     size_t *size) {
    struct timeval patience = {.tv_sec = PATIENCE_S};
    if (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
        connect(fd, (const struct sockaddr *)&address->socket, sizeof address->socket) != 0 ||
        send(fd, request, strlen(request), MSG_NOSIGNAL) < 0)
        return false;
    ssize_t got = recv(fd, answer, ANSWER_BYTES, MSG_WAITALL);
    if (got >= 0) *size = (size_t)got;
    return got >= 0;
}

static tw_status judge(const char *where, tw_bytes answer, tw_error *err) {
    tw_http_head head = {0};
    size_t size = 0;
    tw_status status = tw_http_head_read(&(tw_http_scan){0}, answer, &head, &size, err);
    int code = status == TW_OK && size ? head.status : 0;
    tw_http_head_clear(&head);
    if (code == 200) return TW_OK;
    if (code != 503)
        return tw_fail(err, TW_ERR_FORMAT, "%s is not a server's --metrics port", where);
    const char *cause = (const char *)answer.data + size;
    return tw_fail(err, TW_ERR_BLOCKED, "%s: %.*s", where, (int)strcspn(cause, "\n"), cause);
}

static tw_status ask(const char *where, const char *path, tw_error *err) {
    if (strcmp(where, "none") == 0)
        return tw_fail(err, TW_ERR_UNSUPPORTED, "metrics is none, so there is nothing to ask");
    tw_address address;
    TW_TRY(tw_address_parse(where, &address, err));
    char request[512];
    tw_text_format(request, sizeof request,
                   "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: close\r\n\r\n", path, where);
    uint8_t answer[ANSWER_BYTES + 1] = {0};
    size_t size = 0;
    int fd = socket(address.socket.ss_family, SOCK_STREAM, 0);
    bool answered = fd >= 0 && exchange(fd, &address, request, answer, &size);
    int cause = errno == EAGAIN || errno == EINPROGRESS ? ETIMEDOUT : errno;
    if (fd >= 0) close(fd);
    if (answered) return judge(where, (tw_bytes){answer, size}, err);
    return tw_fail(err, TW_ERR_SYSTEM, "no answer from %s: %s", where, strerror(cause));
}

static tw_status take_path(void *path, int option, const char *value, tw_error *err) {
    (void)value, (void)err;
    if (option == OPTION_READY) *(const char **)path = "/readyz";
    return TW_OK;
}

tw_status tw_command_health(int argc, char **argv, tw_error *err) {
    static const struct option options[] = {
        TW_CONFIG_OPTIONS,
        {"metrics", required_argument, NULL, TW_OPTION_KEY + TW_KEY_METRICS},
        {"ready", no_argument, NULL, OPTION_READY},
        {0}};
    const char *path = "/healthz";
    TW_TRY(tw_command_options(argc, argv, options, take_path, (void *)&path, err));
    if (optind < argc)
        return tw_fail(err, TW_ERR_ARGUMENT, "unexpected \"%s\"; give an address with --metrics",
                       argv[optind]);
    tw_config config;
    tw_config_init(&config);
    tw_status status = tw_command_config(argc, argv, options, &config, err);
    const char *where = tw_config_text(&config, TW_KEY_METRICS);
    if (status == TW_OK) status = ask(*where ? where : TW_HEALTH_USUAL_ADDRESS, path, err);
    if (status == TW_OK) puts("ok");
    tw_config_clear(&config);
    return status;
}
