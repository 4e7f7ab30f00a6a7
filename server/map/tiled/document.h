/* Reads any of Tiled's files, XML or JSON, into a tree. */
#pragma once
#include "map/tiled/node.h"

/* The tree belongs to `document`, which must be cleared whether or not this succeeds. */
tw_status tw_document_read(const char *path, tw_document *document, tw_tiled_node **root,
                           tw_error *err);
