/* Where a block of tile data belongs: what the XML and JSON readers both work out from the tree. */
#pragma once
#include "map/tiled/node.h"
#include "map/tiled/tile_data.h"

/* Describes the block that `holder`, a layer's data or a chunk of that, stands for, and gives the
 * layer its tiles. Counts the block against the document's limits, so call it once for each. */
tw_status tw_block_declare(tw_document *document, const tw_tiled_node *holder, tw_tile_source *out,
                           tw_error *err);
