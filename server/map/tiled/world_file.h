/* What a .world file says: which maps it has, and where. */
#pragma once
#include "map/map.h"

enum { TW_WORLD_FILE_MAX_MAPS = 1 << 16 };

typedef struct {
    const char *path;
    tw_point at_px; /* Its origin on the screen. */
} tw_world_member;

typedef TW_VEC(tw_world_member) tw_world_members;

/* Adds the maps that are listed, then those that the patterns match, by name. The paths go in
 * `arena`. The caller clears `members` whether or not this succeeds. */
tw_status tw_world_file_read(const char *path, tw_arena *arena, tw_world_members *members,
                             tw_error *err);
