#include "map/tiled/tiled.h"

#include "base/file.h"
#include "map/tiled/document.h"

#include <inttypes.h>

typedef struct {
    tw_map *map;
    tw_document document;
} builder;

static const char *copy_text(builder *b, const tw_node *node, const char *name) {
    return tw_arena_strdup(&b->map->arena, tw_node_text(node, name, ""));
}

/* Tiled 1.9 wrote `class` where every other version writes `type`. */
static const char *copy_class(builder *b, const tw_node *node) {
    return copy_text(b, node, *tw_node_text(node, "type", "") ? "type" : "class");
}

static tw_properties read_properties(builder *b, const tw_node *owner) {
    const tw_node *list = tw_node_child(owner, "properties");
    tw_properties properties = {0};
    if (!list) return properties;
    tw_arena *arena = &b->map->arena;
    properties.items = tw_arena_alloc(arena, tw_node_count(list, "property"), sizeof(tw_property));
    TW_EACH_CHILD (node, list, "property")
        properties.items[properties.count++] =
            (tw_property){.name = copy_text(b, node, "name"),
                          .type_name = "",
                          .type = tw_arena_strdup(arena, tw_node_text(node, "type", "string")),
                          .value = tw_arena_strdup(
                              arena, tw_node_text(node, "value", node->text ? node->text : "")),
                          .members = read_properties(b, node)};
    return properties;
}

static int compare_tiles(const void *a, const void *b) {
    uint32_t left = ((const tw_tile *)a)->id, right = ((const tw_tile *)b)->id;
    return (left > right) - (left < right);
}

static int compare_tilesets(const void *a, const void *b) {
    uint32_t left = ((const tw_tileset *)a)->first_gid, right = ((const tw_tileset *)b)->first_gid;
    return (left > right) - (left < right);
}

/* Old files give no count, which then follows from the image, if they give its size. */
static tw_status count_tiles(const tw_node *node, tw_tileset *tileset, tw_error *err) {
    const tw_node *image = tw_node_child(node, "image");
    if (!image) return TW_OK; /* A collection of images has just the tiles that it lists. */
    int32_t count = 0, margin = 0, spacing = 0;
    tw_point size = {0};
    TW_TRY(tw_node_int(node, "tilecount", 0, TW_GID_TILE, &count, err));
    TW_TRY(tw_node_int(node, "margin", 0, INT16_MAX, &margin, err));
    TW_TRY(tw_node_int(node, "spacing", 0, INT16_MAX, &spacing, err));
    TW_TRY(tw_node_int(image, "width", 0, 1 << 24, &size.x, err));
    TW_TRY(tw_node_int(image, "height", 0, 1 << 24, &size.y, err));
    int64_t columns = tw_max(size.x - margin + spacing, 0) / (tileset->tile_px.x + spacing);
    int64_t rows = tw_max(size.y - margin + spacing, 0) / (tileset->tile_px.y + spacing);
    int64_t limit = TW_MAX(count, columns * rows);
    tileset->id_limit = limit > 0 && limit < TW_GID_TILE ? (uint32_t)limit : TW_GID_TILE;
    return TW_OK;
}

static tw_status read_tiles(builder *b, const tw_node *node, tw_tileset *tileset, tw_error *err) {
    tileset->tiles = tw_arena_alloc(&b->map->arena, tw_node_count(node, "tile"), sizeof(tw_tile));
    TW_EACH_CHILD (child, node, "tile") {
        int32_t id = 0;
        TW_TRY(tw_node_int(child, "id", 0, TW_GID_TILE, &id, err));
        tileset->tiles[tileset->tile_count++] = (tw_tile){
            (uint32_t)id, copy_class(b, child), read_properties(b, child), .image = TW_IMAGE_NONE};
    }
    qsort(tileset->tiles, tileset->tile_count, sizeof(tw_tile), compare_tiles);
    return TW_OK;
}

static tw_status read_tileset(builder *b, tw_node *node, tw_error *err) {
    int32_t first_gid = 0;
    TW_TRY(tw_node_require(node, "firstgid", err));
    TW_TRY(tw_node_int(node, "firstgid", 1, TW_GID_TILE, &first_gid, err));
    const char *source = tw_node_text(node, "source", NULL);
    if (source) {
        tw_place reference = node->place;
        const char *path = tw_file_resolve(&b->document.arena, reference.file, source);
        tw_status status = tw_document_read(path, &b->document, &node, err);
        if (status != TW_OK) return tw_fail_at(err, status, reference, "tileset %s", err->message);
        if (strcmp(node->name, "tileset") != 0)
            return tw_fail_at(err, TW_ERR_FORMAT, reference, "%s is not a tileset", path);
    }
    tw_tileset tileset = {.name = copy_text(b, node, "name"),
                          .class_name = "",
                          .image = TW_IMAGE_NONE,
                          .object_alignment = "",
                          .first_gid = (uint32_t)first_gid,
                          .tile_px = b->map->grid.tile_px,
                          .properties = read_properties(b, node)};
    TW_TRY(tw_node_int(node, "tilewidth", 1, INT16_MAX, &tileset.tile_px.x, err));
    TW_TRY(tw_node_int(node, "tileheight", 1, INT16_MAX, &tileset.tile_px.y, err));
    TW_TRY(count_tiles(node, &tileset, err));
    TW_TRY(read_tiles(b, node, &tileset, err));
    tw_vec_push(&b->map->tilesets, tileset);
    return TW_OK;
}

static tw_shape shape_of(const tw_node *object, uint32_t gid) {
    static const char *const names[] = {
        [TW_SHAPE_ELLIPSE] = "ellipse",   [TW_SHAPE_CAPSULE] = "capsule",
        [TW_SHAPE_POINT] = "point",       [TW_SHAPE_POLYGON] = "polygon",
        [TW_SHAPE_POLYLINE] = "polyline", [TW_SHAPE_TEXT] = "text"};
    if (gid & TW_GID_TILE) return TW_SHAPE_TILE;
    for (tw_shape shape = TW_SHAPE_ELLIPSE; shape <= TW_SHAPE_TEXT; shape++)
        if (tw_node_child(object, names[shape])) return shape;
    return TW_SHAPE_RECTANGLE;
}

static tw_status read_object(builder *b, const tw_node *node, tw_object *object, tw_error *err) {
    *object = (tw_object){.name = copy_text(b, node, "name"),
                          .class_name = copy_class(b, node),
                          .properties = read_properties(b, node)};
    TW_TRY(tw_node_number(node, "x", &object->position.x, err));
    TW_TRY(tw_node_number(node, "y", &object->position.y, err));
    TW_TRY(tw_node_number(node, "width", &object->size.x, err));
    TW_TRY(tw_node_number(node, "height", &object->size.y, err));
    TW_TRY(tw_node_gid(node, "gid", &object->gid, err));
    object->shape = shape_of(node, object->gid);
    if (object->shape != TW_SHAPE_TILE || tw_map_tileset_of(b->map, object->gid)) return TW_OK;
    return tw_fail_at(err, TW_ERR_FORMAT, node->place,
                      "object has tile %" PRIu32 ", which is in no tileset",
                      object->gid & TW_GID_TILE);
}

static tw_status read_objects(builder *b, const tw_node *node, tw_layer *layer, tw_error *err) {
    layer->objects =
        tw_arena_alloc(&b->map->arena, tw_node_count(node, "object"), sizeof(tw_object));
    TW_EACH_CHILD (child, node, "object")
        TW_TRY(read_object(b, child, &layer->objects[layer->object_count++], err));
    return TW_OK;
}

static tw_status take_tiles(builder *b, tw_node *node, tw_layer *layer, tw_error *err) {
    const tw_node *data = tw_node_child(node, "data");
    if (!data)
        return tw_fail_at(err, TW_ERR_FORMAT, node->place, "layer \"%s\" has no data", layer->name);
    if (!node->tiles) return TW_OK;
    tw_tiles_destroy(layer->tiles);
    layer->tiles = node->tiles;
    node->tiles = NULL;

    size_t count;
    const tw_gid_use *uses = tw_tiles_uses(layer->tiles, &count);
    for (const tw_gid_use *use = uses; use < uses + count; use++)
        if (!tw_map_tileset_of(b->map, use->gid))
            return tw_fail_at(err, TW_ERR_FORMAT, data->place,
                              "layer \"%s\" has tile %" PRIu32
                              " at cell %d,%d, which is in no tileset",
                              layer->name, use->gid & TW_GID_TILE, use->cell.x, use->cell.y);
    return TW_OK;
}

static tw_status read_layers(builder *b, const tw_node *holder, int32_t parent, tw_error *err) {
    static const char *const names[] = {
        [TW_LAYER_TILES] = "layer", [TW_LAYER_OBJECTS] = "objectgroup", [TW_LAYER_GROUP] = "group"};
    for (tw_node *node = holder->first_child; node; node = node->next) {
        tw_layer_kind kind = 0;
        while (kind < TW_COUNT(names) && strcmp(node->name, names[kind]) != 0) kind++;
        if (kind == TW_COUNT(names)) continue;
        if (b->map->layers.count == TW_MAP_MAX_LAYERS)
            return tw_fail_at(err, TW_ERR_LIMIT, node->place,
                              "the map has more than the limit of %d layers", TW_MAP_MAX_LAYERS);
        int32_t index = (int32_t)b->map->layers.count;
        tw_layer *layer = tw_map_add_layer(b->map, kind, tw_node_text(node, "name", ""), parent);
        tw_pixels offset = {0};
        TW_TRY(tw_node_number(node, "offsetx", &offset.x, err));
        TW_TRY(tw_node_number(node, "offsety", &offset.y, err));
        layer->offset = (tw_pixels){layer->offset.x + offset.x, layer->offset.y + offset.y};
        layer->properties = read_properties(b, node);
        TW_TRY(kind == TW_LAYER_TILES     ? take_tiles(b, node, layer, err)
               : kind == TW_LAYER_OBJECTS ? read_objects(b, node, layer, err)
                                          : read_layers(b, node, index, err));
    }
    return TW_OK;
}

static tw_status read_grid(const tw_node *root, tw_grid *grid, tw_error *err) {
    const char *orientation = tw_node_text(root, "orientation", "orthogonal");
    if (strcmp(orientation, "orthogonal") != 0)
        return tw_fail_at(err, TW_ERR_UNSUPPORTED, root->place,
                          "the map is %s, and only orthogonal maps are supported", orientation);
    TW_TRY(tw_node_require(root, "tilewidth", err));
    TW_TRY(tw_node_require(root, "tileheight", err));
    TW_TRY(tw_node_int(root, "tilewidth", 1, INT16_MAX, &grid->tile_px.x, err));
    TW_TRY(tw_node_int(root, "tileheight", 1, INT16_MAX, &grid->tile_px.y, err));
    if (tw_grid_init(grid)) return TW_OK;
    return tw_fail_at(err, TW_ERR_LIMIT, root->place,
                      "one side of a tile is more than %d times the other", TW_GRID_MAX_ASPECT);
}

/* The bounds of the tiles on a layer. */
static tw_rect drawn_cells(const tw_tiles *tiles, tw_rect drawn) {
    uint32_t gids[TW_PAGE_SIDE * TW_PAGE_SIDE];
    tw_rect page;
    for (size_t cursor = 0; tw_tiles_next_page(tiles, &cursor, &page);) {
        if (tw_rect_area(tw_rect_intersect(drawn, page)) == TW_COUNT(gids)) continue;
        tw_tiles_read(tiles, page, gids);
        for (uint32_t i = 0; i < TW_COUNT(gids); i++)
            if (gids[i]) drawn = tw_rect_union(drawn, tw_rect_at(tw_rect_cell(page, i)));
    }
    return drawn;
}

static tw_status read_bounds(const tw_node *root, tw_map *map, tw_error *err) {
    tw_rect limit = tw_grid_limit(&map->grid);
    if (strcmp(tw_node_text(root, "infinite", "0"), "1") != 0) {
        TW_TRY(tw_node_require(root, "width", err));
        TW_TRY(tw_node_require(root, "height", err));
        TW_TRY(tw_node_int(root, "width", 1, limit.right, &map->cells.right, err));
        return tw_node_int(root, "height", 1, limit.bottom, &map->cells.bottom, err);
    }
    TW_EACH (layer, &map->layers)
        if (layer->tiles) map->cells = drawn_cells(layer->tiles, map->cells);
    if (tw_rect_area(tw_rect_intersect(map->cells, limit)) == tw_rect_area(map->cells))
        return TW_OK;
    return tw_fail_at(err, TW_ERR_LIMIT, root->place,
                      "the map has tiles beyond the limit of %d,%d cells from the origin",
                      limit.right, limit.bottom);
}

static tw_status read_map(builder *b, tw_error *err) {
    tw_node *root;
    TW_TRY(tw_document_read(b->map->path, &b->document, &root, err));
    if (strcmp(root->name, "map") != 0)
        return tw_fail_at(err, TW_ERR_FORMAT, root->place, "expected a map, found a %s",
                          root->name);
    TW_TRY(read_grid(root, &b->map->grid, err));
    b->map->properties = read_properties(b, root);
    TW_EACH_CHILD (node, root, "tileset") TW_TRY(read_tileset(b, node, err));
    tw_vec_sort(&b->map->tilesets, compare_tilesets);
    TW_TRY(read_layers(b, root, -1, err));
    return read_bounds(root, b->map, err);
}

tw_status tw_tiled_read(tw_map *map, tw_error *err) {
    builder b = {.map = map};
    tw_status status = read_map(&b, err);
    tw_document_clear(&b.document);
    return status;
}
