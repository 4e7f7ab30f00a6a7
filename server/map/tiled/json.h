/* Reads a Tiled JSON file (map, tileset or template) of any version into the tree that the same
 * thing saved as XML would give. */
#pragma once
#include "map/tiled/node.h"

#include <stdio.h>

/* `file` is at its start. The tree belongs to `document`, and `path` must last as long. */
tw_status tw_tiled_json_read(FILE *file, const char *path, tw_document *document,
                             tw_tiled_node **root, tw_error *err);
