/* Streams a Tiled XML file (map, tileset or template) into a tree. It reads no other file and
 * expands no entity that the file declares. */
#pragma once
#include "map/tiled/node.h"

#include <stdio.h>

/* The tree belongs to `document`, and `path` must last as long. */
tw_status tw_xml_read(FILE *file, const char *path, tw_document *document, tw_tiled_node **root,
                      tw_error *err);
