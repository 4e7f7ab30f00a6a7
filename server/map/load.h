/* From a file to a map that is ready to play. */
#pragma once
#include "map/map.h"

/* Picks the reader by what the file holds. The paths "generated" and "generated:NAME" need no file.
 * The caller owns the result. A failure names the file, the line and the cause. */
tw_status tw_map_load(const char *path, const tw_map_options *options, tw_map **out, tw_error *err);
