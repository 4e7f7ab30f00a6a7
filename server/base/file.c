#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

static tw_status fail_with_errno(const char *path, tw_error *err) {
    return tw_fail_at(err, TW_ERR_SYSTEM, ((tw_place){path, 0}), "%s", strerror(errno));
}

tw_status tw_file_open(const char *path, FILE **out, tw_error *err) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return fail_with_errno(path, err);
    struct stat info;
    if (fstat(descriptor, &info) != 0 || !S_ISREG(info.st_mode)) {
        close(descriptor);
        return tw_fail_at(err, TW_ERR_SYSTEM, ((tw_place){path, 0}), "is not a regular file");
    }
    *out = tw_allocated(fdopen(descriptor, "rb"));
    return TW_OK;
}

tw_status tw_file_read(const char *path, size_t limit_bytes, tw_buffer *out, tw_error *err) {
    enum { STEP_BYTES = 1 << 16 };
    FILE *file;
    TW_TRY(tw_file_open(path, &file, err));
    size_t start = out->count, got = STEP_BYTES;
    while (got == STEP_BYTES && out->count - start <= limit_bytes) {
        got = fread(tw_buffer_add(out, STEP_BYTES), 1, STEP_BYTES, file);
        out->count -= STEP_BYTES - got;
    }
    tw_status status = ferror(file) ? fail_with_errno(path, err) : TW_OK;
    fclose(file);
    if (out->count - start > limit_bytes)
        status = tw_fail_at(err, TW_ERR_LIMIT, ((tw_place){path, 0}),
                            "is longer than the limit of %zu bytes", limit_bytes);
    if (status != TW_OK) out->count = start;
    return status;
}

static const char *name_of(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *tw_file_resolve(tw_arena *arena, const char *holder, const char *reference) {
    size_t folder = reference[0] == '/' ? 0 : (size_t)(name_of(holder) - holder);
    size_t room = folder + strlen(reference) + 1;
    char *path = tw_arena_alloc(arena, room, 1);
    snprintf(path, room, "%.*s%s", (int)folder, holder, reference);
    /* Tools on Windows write their own separator. */
    for (char *at = path + folder; (at = strchr(at, '\\'));) *at = '/';
    return path;
}

char *tw_file_stem(tw_arena *arena, const char *path) {
    const char *name = name_of(path), *dot = strrchr(name, '.');
    return tw_arena_text(arena, name, dot && dot != name ? (size_t)(dot - name) : strlen(name));
}
