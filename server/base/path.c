#include "base/path.h"

#include "base/text.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

char *tw_path_absolute(tw_arena *arena, const char *path) {
    char folder[PATH_MAX];
    if (path[0] == '/' || !getcwd(folder, sizeof folder) || !folder[1]) folder[0] = '\0';
    char *result = tw_arena_alloc(arena, strlen(folder) + strlen(path) + 2, 1);
    char *end = stpcpy(result, folder);
    for (size_t length; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length == 2 && memcmp(path, "..", 2) == 0) {
            while (end > result && *--end != '/') {
            }
        } else if (length > (path[0] == '.')) {
            *end++ = '/';
            end = mempcpy(end, path, length);
        }
    }
    *end = '\0';
    return result;
}

char *tw_path_from(tw_arena *arena, const char *holder, const char *path) {
    const char *from = tw_path_absolute(arena, holder), *to = tw_path_absolute(arena, path);
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/') shared = i + 1;
    size_t room = 3 * strlen(from) + strlen(to) + 1;
    char *result = tw_arena_alloc(arena, room, 1), *end = result;
    for (const char *at = from + shared; *at; at++)
        if (*at == '/') end = stpcpy(end, "../");
    tw_text_format(end, room - (size_t)(end - result), "%s", to + shared);
    return result;
}

bool tw_path_ends_with(const char *path, const char *ending) {
    size_t length = strlen(path), ending_length = strlen(ending);
    return length >= ending_length && strcasecmp(path + length - ending_length, ending) == 0;
}
