/* Streams a Tiled XML file (map or tileset) into a tree. It reads no other file and expands no
 * entity that the file declares. */
#pragma once
#include "map/tiled/node.h"

/* The tree belongs to `document`, which must be cleared whether or not this succeeds. */
tw_status tw_xml_read(const char *path, tw_document *document, tw_node **root, tw_error *err);
