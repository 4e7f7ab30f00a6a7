#include "map/tiled/map_file.h"

#include "map/drawn.h"
#include "map/tiled/document.h"
#include "map/tiled/names.h"
#include "map/tiled/objects.h"
#include "map/tiled/properties.h"
#include "map/tiled/rooms.h"

#include <inttypes.h>

static tw_status take_tiles(tw_tiled_reader *reader, tw_gid_scheme scheme, tw_tiled_node *node,
                            tw_layer *layer, tw_error *err) {
    const tw_tiled_node *data = tw_tiled_node_child(node, "data");
    if (!data)
        return tw_fail_at(err, TW_ERR_FORMAT, node->place, "layer \"%s\" has no data", layer->name);
    if (!node->tiles) return TW_OK;
    tw_tiles_destroy(layer->tiles);
    layer->tiles = node->tiles;
    node->tiles = NULL;

    size_t count;
    const tw_gid_use *uses = tw_tiles_uses(layer->tiles, &count);
    for (size_t i = 0; i < count; i++)
        if (!tw_tiled_admit_gid(reader, data->place, scheme, uses[i].gid, false))
            return tw_fail_at(
                err, TW_ERR_FORMAT, data->place,
                "layer \"%s\" has tile %" PRIu32 " at cell %d,%d, which is in no tileset",
                layer->name, uses[i].gid & TW_GID_TILE, uses[i].cell.x, uses[i].cell.y);
    return TW_OK;
}

static tw_status read_looks(tw_tiled_reader *reader, const tw_tiled_node *node, tw_layer *layer,
                            tw_error *err) {
    tw_pixels offset = {0};
    bool visible = true;
    /* Before layers had offsets, an image layer had a position. */
    if (layer->kind == TW_LAYER_IMAGE) TW_TRY(tw_tiled_pixels(node, "x", "y", &offset, err));
    TW_TRY(tw_tiled_pixels(node, "offsetx", "offsety", &offset, err));
    TW_TRY(tw_tiled_pixels(node, "parallaxx", "parallaxy", &layer->parallax, err));
    TW_TRY(tw_tiled_flag(node, "visible", &visible, err));
    TW_TRY(tw_tiled_node_number(node, "opacity", &layer->opacity, err));
    layer->offset = (tw_pixels){layer->offset.x + offset.x, layer->offset.y + offset.y};
    layer->hidden = !visible;
    layer->opacity = TW_CLAMP(layer->opacity, 0, 1);
    layer->tint_color = tw_tiled_color(reader, node, "tintcolor");
    return TW_OK;
}

static tw_status read_layers(tw_tiled_reader *reader, tw_map_file *file,
                             const tw_tiled_node *holder, int32_t parent, tw_error *err);

static tw_status read_layer(tw_tiled_reader *reader, tw_map_file *file, tw_tiled_node *node,
                            tw_layer *layer, tw_error *err) {
    layer->id = strtoull(tw_tiled_node_text(node, "id", "0"), NULL, 10); /* A bad one is as none. */
    TW_TRY(read_looks(reader, node, layer, err));
    TW_TRY(tw_tiled_classed(reader, node, "layer", &layer->class_name, &layer->properties, err));
    if (layer->kind == TW_LAYER_TILES) return take_tiles(reader, file->scheme, node, layer, err);
    if (layer->kind == TW_LAYER_GROUP)
        return read_layers(reader, file, node, (int32_t)(layer - file->map->layers.items), err);
    if (layer->kind == TW_LAYER_OBJECTS) {
        layer->objects_in_order = strcmp(tw_tiled_node_text(node, "draworder", ""), "index") == 0;
        return tw_tiled_objects(reader, node, &file->scheme, &layer->objects, &layer->object_count,
                                err);
    }
    TW_TRY(tw_tiled_flag(node, "repeatx", &layer->repeat_x, err));
    TW_TRY(tw_tiled_flag(node, "repeaty", &layer->repeat_y, err));
    return tw_tiled_image(reader, node, &layer->image, err);
}

static tw_status read_layers(tw_tiled_reader *reader, tw_map_file *file,
                             const tw_tiled_node *holder, int32_t parent, tw_error *err) {
    static const char *const names[] = {[TW_LAYER_TILES] = "layer",
                                        [TW_LAYER_OBJECTS] = "objectgroup",
                                        [TW_LAYER_GROUP] = "group",
                                        [TW_LAYER_IMAGE] = "imagelayer"};
    for (tw_tiled_node *node = holder->first_child; node; node = node->next) {
        size_t kind = tw_tiled_name_index(names, TW_COUNT(names), node->name);
        if (kind == TW_COUNT(names)) continue;
        if (file->map->layers.count == TW_MAP_MAX_LAYERS)
            return tw_fail_at(err, TW_ERR_LIMIT, node->place,
                              "the map has more than the limit of %d layers", TW_MAP_MAX_LAYERS);
        tw_layer *layer = tw_map_add_layer(file->map, (tw_layer_kind)kind,
                                           tw_tiled_node_text(node, "name", ""), parent);
        TW_TRY(read_layer(reader, file, node, layer, err));
    }
    return TW_OK;
}

static tw_status read_choice(const tw_tiled_node *root, const char *name, const char *usual,
                             const char *other, bool *is_other, tw_error *err) {
    const char *text = tw_tiled_node_text(root, name, usual);
    *is_other = strcmp(text, other) == 0;
    if (*is_other || strcmp(text, usual) == 0) return TW_OK;
    return tw_fail_at(err, TW_ERR_FORMAT, root->place, "map has %s \"%.40s\"; expected %s or %s",
                      name, text, usual, other);
}

static tw_status read_grid(const tw_tiled_node *root, tw_map *map, tw_error *err) {
    tw_grid *grid = &map->grid;
    const char *name = tw_tiled_node_text(root, "orientation", "orthogonal");
    size_t index =
        tw_tiled_name_index(tw_tiled_orientations, TW_COUNT(tw_tiled_orientations), name);
    if (index == TW_COUNT(tw_tiled_orientations))
        return tw_fail_at(err, TW_ERR_UNSUPPORTED, root->place,
                          "the map has the unknown orientation \"%.40s\"", name);
    grid->orientation = (tw_orientation)index;
    TW_TRY(tw_tiled_node_require(root, "tilewidth", err));
    TW_TRY(tw_tiled_node_require(root, "tileheight", err));
    TW_TRY(tw_tiled_point(root, "tilewidth", "tileheight", 1, INT16_MAX, &grid->tile_px, err));
    if (index == TW_STAGGERED || index == TW_HEXAGONAL) {
        TW_TRY(read_choice(root, "staggeraxis", "y", "x", &grid->stagger_x, err));
        TW_TRY(read_choice(root, "staggerindex", "odd", "even", &grid->stagger_even, err));
    }
    if (index == TW_HEXAGONAL)
        TW_TRY(tw_tiled_node_int(root, "hexsidelength", 0, INT16_MAX, &grid->hex_side_px, err));
    if (index == TW_OBLIQUE)
        TW_TRY(tw_tiled_point(root, "skewx", "skewy", INT16_MIN, INT16_MAX, &map->skew_px, err));
    if (tw_grid_init(grid)) return TW_OK;
    return tw_fail_at(err, TW_ERR_LIMIT, root->place,
                      "tiles of %dx%d pixels make no %s grid: one side of a cell may be at most %d "
                      "times the other",
                      grid->tile_px.x, grid->tile_px.y, name, TW_GRID_MAX_ASPECT);
}

static tw_status read_bounds(const tw_tiled_node *root, tw_map_file *file, tw_error *err) {
    tw_map *map = file->map;
    tw_rect limit = tw_grid_limit(&map->grid);
    TW_TRY(tw_tiled_flag(root, "infinite", &map->infinite, err));
    if (!map->infinite) {
        TW_TRY(tw_tiled_node_require(root, "width", err));
        TW_TRY(tw_tiled_node_require(root, "height", err));
        TW_TRY(tw_tiled_node_int(root, "width", 1, limit.right, &map->cells.right, err));
        TW_TRY(tw_tiled_node_int(root, "height", 1, limit.bottom, &map->cells.bottom, err));
    } else {
        map->cells = tw_map_drawn_cells(map, (tw_rect){0});
        TW_TRY(tw_rooms_read(map, root->place, err));
    }
    if (tw_rect_area(tw_rect_intersect(map->cells, limit)) == tw_rect_area(map->cells))
        return tw_tiled_node_int(root, "height", 0, INT32_MAX, &file->height, err);
    return tw_fail_at(err, TW_ERR_LIMIT, root->place,
                      "the map has tiles beyond the limit of %d,%d cells from the origin",
                      limit.right, limit.bottom);
}

static tw_status read_map(tw_tiled_reader *reader, tw_map_file *file, tw_document *document,
                          tw_error *err) {
    tw_map *map = file->map;
    tw_tiled_node *root;
    TW_TRY(tw_document_read(map->path, document, &root, err));
    if (strcmp(root->name, "map") != 0)
        return tw_fail_at(err, TW_ERR_FORMAT, root->place, "expected a map, found a %s",
                          root->name);
    map->format = document->is_json ? "Tiled JSON" : "Tiled XML";
    TW_TRY(read_grid(root, map, err));
    reader->cell_px = map->grid.tile_px;
    map->background_color = tw_tiled_color(reader, root, "backgroundcolor");
    map->render_order = tw_tiled_text(reader, root, "renderorder");
    TW_TRY(tw_tiled_pixels(root, "parallaxoriginx", "parallaxoriginy", &map->parallax_origin, err));
    TW_TRY(tw_tiled_classed(reader, root, "map", &map->class_name, &map->properties, err));
    TW_TRY(tw_tiled_tilesets(reader, root, map == reader->map, &file->scheme, err));
    TW_TRY(read_layers(reader, file, root, -1, err));
    return read_bounds(root, file, err);
}

tw_status tw_tiled_map_file(tw_tiled_reader *reader, tw_map_file *file, tw_error *err) {
    tw_document document = {.cells = file->cells};
    tw_status status = read_map(reader, file, &document, err);
    file->cells = document.cells;
    tw_document_clear(&document);
    return status;
}
