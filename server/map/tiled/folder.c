#include "map/tiled/folder.h"

#include "base/file.h"

#include <dirent.h>

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

tw_name_list tw_folder_names(tw_arena *arena, const char *holder) {
    tw_name_list names = {0};
    DIR *folder = opendir(tw_file_resolve(arena, holder, "."));
    if (!folder) return names;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.') tw_vec_push(&names, tw_arena_strdup(arena, entry->d_name));
    closedir(folder);
    tw_vec_sort(&names, compare_names);
    return names;
}
