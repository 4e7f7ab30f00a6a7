/* The files beside a file. */
#pragma once
#include "base/arena.h"
#include "base/vec.h"

typedef TW_VEC(const char *) tw_name_list;

/* The sorted names in the folder of the file at `holder`, but for hidden ones; none if it cannot
 * be listed. The caller clears the list. */
tw_name_list tw_folder_names(tw_arena *arena, const char *holder);
