#include "support/files.h"

#include "base/arena.h"
#include "base/file.h"
#include "support/test.h"

#include <ftw.h>
#include <sys/stat.h>

static char folder[] = "/tmp/tileward-test-XXXXXX";
static tw_arena paths;

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *where) {
    (void)info, (void)kind, (void)where;
    return remove(path);
}

static void remove_all(void) {
    nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
    tw_arena_clear(&paths);
}

const char *test_file_of_bytes(const char *name, const void *data, size_t size) {
    if (!paths.slab) require(mkdtemp(folder) && atexit(remove_all) == 0, "cannot make %s", folder);
    char joined[512];
    snprintf(joined, sizeof joined, "%s/%s", folder, name);
    mkdir(tw_file_resolve(&paths, joined, ""), S_IRWXU);
    FILE *file = fopen(joined, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, "cannot write %s",
            joined);
    return tw_arena_strdup(&paths, joined);
}

const char *test_file(const char *name, const char *format, ...) {
    char *text;
    va_list args;
    va_start(args, format);
    int size = vasprintf(&text, format, args);
    va_end(args);
    require(size >= 0, "out of memory");
    const char *path = test_file_of_bytes(name, text, (size_t)size);
    free(text);
    return path;
}
