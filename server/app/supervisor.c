#include "app/supervisor.h"

#include "base/log.h"

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* Returns an errno, or 0. */
static int send_datagram(const char *path, const char *text) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = strlen(path);
    if (length >= sizeof address.sun_path) return ENAMETOOLONG;
    memcpy(address.sun_path, path, length + 1);
    if (*path == '@') *address.sun_path = '\0'; /* The abstract namespace. */
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0) return errno;
    ssize_t sent = sendto(fd, text, strlen(text), MSG_DONTWAIT, (struct sockaddr *)&address,
                          (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length));
    int failure = sent < 0 ? errno : 0;
    close(fd);
    return failure;
}

void tw_supervisor_tell(const char *state) {
    const char *path = getenv("NOTIFY_SOCKET");
    int failure = path && *path ? send_datagram(path, state) : 0;
    if (failure) tw_log(TW_LOG_WARNING, "cannot send %s to %s: %s", state, path, strerror(failure));
}

tw_watchdog tw_watchdog_from_environment(void) {
    /* Four times as often as it must be fed, so that one lost datagram does no harm. */
    const char *limit_us = getenv("WATCHDOG_USEC");
    return (tw_watchdog){.every_ns = limit_us ? strtoull(limit_us, NULL, 10) * 1000 / 4 : 0};
}

void tw_watchdog_feed(tw_watchdog *watchdog, uint64_t now_ns) {
    if (!watchdog->every_ns || now_ns < watchdog->due_ns) return;
    watchdog->due_ns = now_ns + watchdog->every_ns;
    tw_supervisor_tell("WATCHDOG=1");
}
