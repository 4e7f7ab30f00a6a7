#include "base/output.h"

#include "base/alloc.h"
#include "base/text.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static tw_status fail_to_write(const char *path, tw_error *err) {
    return tw_fail_at(err, TW_ERR_SYSTEM, ((tw_place){path, 0}), "cannot be written: %s",
                      strerror(errno));
}

static bool flush(FILE *file) {
    return fflush(file) == 0 && !ferror(file);
}

tw_status tw_output_write(const char *path, void (*write)(FILE *file, void *context), void *context,
                          tw_error *err) {
    if (!path) {
        write(stdout, context);
        return flush(stdout) ? TW_OK : fail_to_write("standard output", err);
    }
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return tw_fail_at(err, TW_ERR_SYSTEM, ((tw_place){path, 0}), "is not a regular file");

    /* A link stays a link, and the file that it names is replaced. */
    char resolved[PATH_MAX], temporary[PATH_MAX + 32];
    const char *target = exists ? realpath(path, resolved) : path;
    if (!target || (exists && access(target, W_OK) != 0)) return fail_to_write(path, err);
    tw_text_format(temporary, sizeof temporary, "%s.%d.part", target, gettid());
    unlink(temporary); /* Left by a process that was killed. */
    FILE *file = fopen(temporary, "wbxe");
    if (!file) return fail_to_write(path, err);
    if (exists) fchmod(fileno(file), old.st_mode & ACCESSPERMS);

    write(file, context);
    tw_status status = TW_OK;
    if (!flush(file) || fsync(fileno(file)) != 0 || rename(temporary, target) != 0) {
        status = fail_to_write(path, err);
        unlink(temporary);
    }
    fclose(file);
    return status;
}
