#include "http/files.h"

#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/stat.h>

tw_status tw_http_file_open(const char *root, const char *path, tw_http_file *out, tw_error *err) {
    char folder[PATH_MAX], real[PATH_MAX];
    if (!realpath(root, folder))
        return tw_fail(err, TW_ERR_SYSTEM, "%s: %s", root, strerror(errno));
    if (!realpath(path, real)) return tw_fail(err, TW_ERR_SYSTEM, "%s: %s", path, strerror(errno));
    size_t length = folder[1] ? strlen(folder) : 0;
    if (strncmp(real, folder, length) != 0 || real[length] != '/')
        return tw_fail(err, TW_ERR_BLOCKED, "%s is outside %s", real, folder);
    TW_TRY(tw_file_open(real, &out->stream, err));
    struct stat info = {0};
    fstat(fileno(out->stream), &info);
    out->size_bytes = (uint64_t)info.st_size;
    /* Unlike the time of the last write, that of the last change cannot be set back. */
    tw_text_format(out->tag, sizeof out->tag, "\"%" PRIx64 "-%" PRIx64 "-%" PRIx64 "\"",
                   out->size_bytes, (uint64_t)info.st_ctim.tv_sec, (uint64_t)info.st_ctim.tv_nsec);
    return TW_OK;
}

const char *tw_http_file_type(const char *path) {
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".mjs", "text/javascript; charset=utf-8"},
        {".txt", "text/plain; charset=utf-8"},
        {".json", "application/json"},
        {".map", "application/json"},
        {".wasm", "application/wasm"},
        {".woff2", "font/woff2"},
        {".png", "image/png"},
        {".jpg", "image/jpeg"},
        {".jpeg", "image/jpeg"},
        {".gif", "image/gif"},
        {".bmp", "image/bmp"},
        {".webp", "image/webp"},
        {".avif", "image/avif"},
        {".svg", "image/svg+xml"},
        {".ico", "image/vnd.microsoft.icon"},
    };
    for (size_t i = 0; i < TW_COUNT(types); i++)
        if (tw_path_ends_with(path, types[i][0])) return types[i][1];
    return "application/octet-stream";
}
