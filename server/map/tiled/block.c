#include "map/tiled/block.h"

#include "map/map.h"

enum {
    REACH = TW_WORLD_UNITS / TW_TILE_UNITS,
    MAX_DOCUMENT_CELLS = 1 << 29,
    LEAST_SIDE = 16, /* A thinner block costs as much as this one, since it fills whole pages. */
};

/* Layers have had no position of their own since Tiled 0.9, but it still honours one. Their size
 * defaults to the map's. */
static tw_status read_cells(const tw_tiled_node *layer, const tw_tiled_node *chunk, tw_rect *cells,
                            tw_error *err) {
    tw_point origin = {0}, at = {0}, size = {0};
    TW_TRY(tw_tiled_node_int(layer, "x", -REACH, REACH, &origin.x, err));
    TW_TRY(tw_tiled_node_int(layer, "y", -REACH, REACH, &origin.y, err));
    const tw_tiled_node *sized = chunk ? chunk : layer;
    if (chunk) {
        TW_TRY(tw_tiled_node_int(chunk, "x", -REACH, REACH, &at.x, err));
        TW_TRY(tw_tiled_node_int(chunk, "y", -REACH, REACH, &at.y, err));
    } else if (!tw_tiled_node_text(layer, "width", NULL)) {
        while (sized->parent && strcmp(sized->name, "map") != 0) sized = sized->parent;
    }
    TW_TRY(tw_tiled_node_int(sized, "width", 0, TW_MAP_MAX_WIDTH, &size.x, err));
    TW_TRY(tw_tiled_node_int(sized, "height", 0, REACH, &size.y, err));
    at = (tw_point){origin.x + at.x, origin.y + at.y};
    *cells = (tw_rect){at.x, at.y, at.x + size.x, at.y + size.y};
    return TW_OK;
}

static tw_status count_cells(tw_document *document, const tw_tile_source *block, tw_error *err) {
    int32_t width = tw_rect_width(block->cells), height = tw_rect_height(block->cells);
    uint64_t count = (uint64_t)tw_max(width, LEAST_SIDE) * (uint64_t)tw_max(height, LEAST_SIDE);
    if (count > TW_MAP_MAX_BLOCK_CELLS)
        return tw_fail_at(err, TW_ERR_LIMIT, block->place,
                          "layer \"%s\" is %d x %d, over the limit of %d cells", block->layer_name,
                          width, height, TW_MAP_MAX_BLOCK_CELLS);
    document->cells += count;
    if (document->cells <= MAX_DOCUMENT_CELLS) return TW_OK;
    return tw_fail_at(err, TW_ERR_LIMIT, block->place,
                      "the map's layers have more than the limit of %d cells", MAX_DOCUMENT_CELLS);
}

tw_status tw_block_declare(tw_document *document, const tw_tiled_node *holder, tw_tile_source *out,
                           tw_error *err) {
    const tw_tiled_node *chunk = strcmp(holder->name, "chunk") == 0 ? holder : NULL;
    const tw_tiled_node *data = chunk ? chunk->parent : holder;
    tw_tiled_node *layer = data->parent;
    if (!layer->tiles) {
        if (document->tile_layers.count == TW_MAP_MAX_LAYERS)
            return tw_fail_at(err, TW_ERR_LIMIT, layer->place,
                              "the map has more than the limit of %d layers", TW_MAP_MAX_LAYERS);
        layer->tiles = tw_tiles_create();
        tw_vec_push(&document->tile_layers, layer);
    }
    tw_tile_source block = {.place = holder->place,
                            .layer_name = tw_tiled_node_text(layer, "name", ""),
                            .encoding = tw_tiled_node_text(data, "encoding", ""),
                            .compression = tw_tiled_node_text(data, "compression", ""),
                            .tiles = layer->tiles};
    TW_TRY(read_cells(layer, chunk, &block.cells, err));
    TW_TRY(count_cells(document, &block, err));
    *out = block;
    return TW_OK;
}
