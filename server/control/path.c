#include "control/path.h"

#include "base/text.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* It depends on no variable, so that a shell, cron and sudo all find the same one. */
static tw_status default_path(char *path, size_t room, tw_error *err) {
    char folder[64];
    tw_text_format(folder, sizeof folder, "/tmp/tileward-%u", (unsigned)geteuid());
    struct stat info;
    if ((mkdir(folder, S_IRWXU) != 0 && errno != EEXIST) || lstat(folder, &info) != 0)
        return tw_fail(err, TW_ERR_SYSTEM, "cannot make %s: %s", folder, strerror(errno));
    if (!S_ISDIR(info.st_mode) || info.st_uid != geteuid() || info.st_mode & (S_IRWXG | S_IRWXO))
        return tw_fail(err, TW_ERR_SYSTEM,
                       "%s is not a folder private to this user; remove it, or pass --control",
                       folder);
    tw_text_format(path, room, "%s/control.sock", folder);
    return TW_OK;
}

tw_status tw_control_address(const char *path, struct sockaddr_un *out, tw_error *err) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.sun_path)
        return tw_fail(err, TW_ERR_LIMIT, "%s: a socket's path may have at most %zu bytes", path,
                       sizeof address.sun_path - 1);
    memcpy(address.sun_path, path, strlen(path));
    if (!*path) TW_TRY(default_path(address.sun_path, sizeof address.sun_path, err));
    *out = address;
    return TW_OK;
}

int tw_control_connect(const struct sockaddr_un *address) {
    int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0) return -1;
    if (connect(descriptor, (const struct sockaddr *)address, sizeof *address) == 0)
        return descriptor;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return -1;
}
