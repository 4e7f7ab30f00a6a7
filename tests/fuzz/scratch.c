#include "scratch.h"

#include "base/file.h"
#include "base/log.h"
#include "base/output.h"
#include "base/text.h"
#include "fuzz.h"

#include <ctype.h>
#include <dirent.h>
#include <ftw.h>
#include <stdarg.h>
#include <unistd.h>

enum { MAX_FILES = 16, MAX_NAME_BYTES = 40 };

static char folder[] = "/tmp/tileward-fuzz-XXXXXX";
static bool entered;

void fuzz_scratch_empty(void) {
    DIR *listing = opendir(folder);
    fuzz_require(listing, "cannot list %s", folder);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_type != DT_DIR) unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
}

static int remove_one(const char *path, const struct stat *info, int kind, struct FTW *where) {
    (void)info, (void)kind, (void)where;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

void fuzz_scratch_enter(void) {
    if (entered) return;
    entered = mkdtemp(folder) && chdir(folder) == 0 && atexit(remove_folder) == 0;
    fuzz_require(entered, "cannot make %s", folder);
}

static fuzz_path name_of(tw_bytes line) {
    fuzz_path name = {"_"};
    for (size_t i = 0; i < TW_MIN(line.size, MAX_NAME_BYTES); i++)
        name.text[i] = isalnum(line.data[i]) || (i && strchr(".-", line.data[i]) && line.data[i])
                           ? (char)line.data[i]
                           : '_';
    return name;
}

fuzz_path fuzz_scratch_unpack(tw_bytes bundle) {
    fuzz_path first = {""};
    fuzz_cut(&bundle, "-- ");
    for (int i = 0; i < MAX_FILES && bundle.size; i++) {
        tw_bytes content = fuzz_cut(&bundle, "\n-- ");
        fuzz_path name = name_of(fuzz_cut(&content, "\n"));
        FILE *file = fopen(name.text, "wbe");
        fuzz_require(file, "cannot write %s", name.text);
        if (content.size) fwrite(content.data, 1, content.size, file);
        fclose(file);
        if (i == 0) first = name;
    }
    return first;
}

/* The folder has no links, so a path is in it if only a name follows the way there. */
static tw_status check_inside(const char *path, tw_error *err) {
    const char *name = path ? path : "/";
    if (tw_text_starts_with(name, folder) && name[strlen(folder)] == '/')
        name += strlen(folder) + 1;
    if (!entered || !strchr(name, '/')) return TW_OK;
    return tw_fail(err, TW_ERR_SYSTEM, "the path is outside the scratch folder");
}

FUZZ_WRAP(tw_file_open);
tw_status wrapped_tw_file_open(const char *path, FILE **out, tw_error *err) {
    TW_TRY(check_inside(path, err));
    return real_tw_file_open(path, out, err);
}

FUZZ_WRAP(tw_file_read);
tw_status wrapped_tw_file_read(const char *path, size_t limit_bytes, tw_buffer *out,
                               tw_error *err) {
    TW_TRY(check_inside(path, err));
    return real_tw_file_read(path, limit_bytes, out, err);
}

FUZZ_WRAP(tw_output_write);
tw_status wrapped_tw_output_write(const char *path, void (*write)(FILE *file, void *context),
                                  void *context, tw_error *err) {
    TW_TRY(check_inside(path, err));
    return real_tw_output_write(path, write, context, err);
}

/* The line is still made, so that the sanitizers see what its arguments point to. */
FUZZ_WRAP(tw_log);
void wrapped_tw_log(tw_log_level level, const char *format, ...) {
    (void)level;
    char line[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
}
