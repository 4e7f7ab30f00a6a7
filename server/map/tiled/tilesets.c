#include "map/tiled/tilesets.h"

#include "map/tiled/objects.h"
#include "map/tiled/properties.h"

enum {
    UNCOUNTED_TILES = 1 << 20, /* Set aside for a tileset with no count and no image size. */
    SPARE_GIDS = 1 << 12,      /* Left after a tileset, for tw_tiled_admit_gid. */
};

typedef struct {
    const tw_tiled_node *node;
    int32_t first_gid;
    size_t order;
} reference;

/* An empty tileset shares its first gid with the next, which must stay after it. */
static int compare_references(const void *left, const void *right) {
    const reference *a = left, *b = right;
    if (a->first_gid != b->first_gid) return TW_ORDER(a->first_gid, b->first_gid);
    return TW_ORDER(a->order, b->order);
}

static tw_status read_frames(tw_tiled_reader *reader, const tw_tiled_node *animation, tw_tile *tile,
                             tw_error *err) {
    if (!animation) return TW_OK;
    tile->frames = tw_arena_alloc(&reader->map->arena, tw_tiled_node_count(animation, "frame"),
                                  sizeof(tw_frame));
    TW_EACH_CHILD (node, animation, "frame") {
        int32_t id = 0, duration = 0;
        TW_TRY(tw_tiled_node_int(node, "tileid", 0, TW_GID_TILE, &id, err));
        TW_TRY(tw_tiled_node_int(node, "duration", 0, INT32_MAX, &duration, err));
        tile->frames[tile->frame_count++] = (tw_frame){(uint32_t)id, (uint32_t)duration};
    }
    return TW_OK;
}

static tw_status read_tile(tw_tiled_reader *reader, const tw_tiled_node *node, tw_tile *tile,
                           tw_error *err) {
    *tile = TW_TILE_BLANK;
    int32_t id = 0;
    TW_TRY(tw_tiled_node_int(node, "id", 0, TW_GID_TILE, &id, err));
    tile->id = (uint32_t)id;

    tile->class_name = tw_tiled_class(reader, node);
    tw_properties *own = tw_tiled_scratch(reader, sizeof *own), defaults;
    *own = tw_tiled_own_properties(reader, node);
    TW_TRY(tw_tiled_class_defaults(reader, tile->class_name, "tile", &defaults, err));
    TW_TRY(tw_tiled_override(reader, node->place, *own, defaults, &tile->properties, err));
    if (own->count) tw_table_put(&reader->tile_properties, (uintptr_t)tile->properties.items, own);

    TW_TRY(tw_tiled_image(reader, node, &tile->image, err));
    tw_point at = {0}, size = {0};
    TW_TRY(tw_tiled_point(node, "x", "y", 0, TW_TILED_MAX_IMAGE_PX, &at, err));
    TW_TRY(tw_tiled_point(node, "width", "height", 0, TW_TILED_MAX_IMAGE_PX, &size, err));
    tile->image_part = tw_rect_move((tw_rect){0, 0, size.x, size.y}, at);

    TW_TRY(read_frames(reader, tw_tiled_node_child(node, "animation"), tile, err));
    return tw_tiled_objects(reader, tw_tiled_node_child(node, "objectgroup"), NULL, &tile->shapes,
                            &tile->shape_count, err);
}

/* Old files give no count, which then follows from the image, if they give its size. */
static tw_status count_tiles(const tw_tiled_node *node, tw_tileset *tileset, tw_error *err) {
    int32_t count = 0;
    TW_TRY(tw_tiled_node_int(node, "tilecount", 0, TW_GID_TILE, &count, err));
    if (!tw_tiled_node_child(node, "image")) {
        /* A collection of images has just the tiles that it lists. */
        tileset->id_limit = (uint32_t)count;
        for (size_t i = 0; i < tileset->tile_count; i++)
            if (*tileset->tiles[i].image.path) tileset->id_limit = 0;
        return TW_OK;
    }
    int32_t spacing = tileset->spacing_px, spare = spacing - tileset->margin_px;
    tw_point size = tileset->image.size_px;
    int32_t columns = size.x ? tw_max(size.x + spare, 0) / (tileset->tile_px.x + spacing) : 0;
    int32_t rows = size.y ? tw_max(size.y + spare, 0) / (tileset->tile_px.y + spacing) : 0;
    int64_t limit = TW_MAX(count, (int64_t)columns * rows);
    tileset->id_limit = limit > 0 && limit < TW_GID_TILE ? (uint32_t)limit : TW_GID_TILE;
    if (tileset->columns == 0) tileset->columns = columns;
    return TW_OK;
}

static bool says(const tw_tiled_node *node, const char *name, const char *value) {
    return node && strcmp(tw_tiled_node_text(node, name, ""), value) == 0;
}

static tw_status read_layout(tw_tiled_reader *reader, const tw_tiled_node *node,
                             tw_tileset *tileset, tw_error *err) {
    /* A collection whose images were all missing is saved with a size of 0. */
    tw_point size = {0}, cell = reader->cell_px;
    TW_TRY(tw_tiled_point(node, "tilewidth", "tileheight", 0, INT16_MAX, &size, err));
    tileset->tile_px = (tw_point){size.x ? size.x : cell.x, size.y ? size.y : cell.y};
    TW_TRY(tw_tiled_node_int(node, "columns", 0, TW_GID_TILE, &tileset->columns, err));
    TW_TRY(tw_tiled_node_int(node, "margin", 0, INT16_MAX, &tileset->margin_px, err));
    TW_TRY(tw_tiled_node_int(node, "spacing", 0, INT16_MAX, &tileset->spacing_px, err));
    tileset->object_alignment = tw_tiled_text(reader, node, "objectalignment");
    tileset->fits_grid = says(node, "tilerendersize", "grid");
    tileset->keeps_aspect = says(node, "fillmode", "preserve-aspect-fit");

    const tw_tiled_node *offset = tw_tiled_node_child(node, "tileoffset"),
                        *grid = tw_tiled_node_child(node, "grid");
    if (offset)
        TW_TRY(tw_tiled_point(offset, "x", "y", INT16_MIN, INT16_MAX, &tileset->offset_px, err));
    tileset->isometric_shapes = says(grid, "orientation", "isometric");
    if (!tileset->isometric_shapes) return TW_OK;
    tileset->shape_grid_px = tileset->tile_px;
    return tw_tiled_point(grid, "width", "height", 1, INT16_MAX, &tileset->shape_grid_px, err);
}

static tw_status read_tileset(tw_tiled_reader *reader, const tw_tiled_node *node,
                              uint32_t first_gid, tw_error *err) {
    tw_tileset tileset = TW_TILESET_BLANK;
    tileset.name = tw_tiled_text(reader, node, "name");
    tileset.first_gid = first_gid;
    TW_TRY(read_layout(reader, node, &tileset, err));
    TW_TRY(tw_tiled_image(reader, node, &tileset.image, err));
    TW_TRY(
        tw_tiled_classed(reader, node, "tileset", &tileset.class_name, &tileset.properties, err));
    tileset.tiles =
        tw_arena_alloc(&reader->map->arena, tw_tiled_node_count(node, "tile"), sizeof(tw_tile));
    TW_EACH_CHILD (child, node, "tile")
        TW_TRY(read_tile(reader, child, &tileset.tiles[tileset.tile_count++], err));
    qsort(tileset.tiles, tileset.tile_count, sizeof(tw_tile), tw_tile_compare);
    TW_TRY(count_tiles(node, &tileset, err));
    if (!tw_tiled_node_text(node, "tilecount", NULL))
        tw_table_put_number(&reader->uncounted_tilesets, reader->map->tilesets.count, 1);
    tw_vec_push(&reader->map->tilesets, tileset);
    return TW_OK;
}

static uint32_t span_of(const tw_tileset *tileset) {
    uint32_t span = tileset->id_limit == TW_GID_TILE ? UNCOUNTED_TILES : tileset->id_limit;
    if (tileset->tile_count == 0) return span;
    return TW_MAX(span, tileset->tiles[tileset->tile_count - 1].id + 1);
}

static uint32_t next_first_gid(const tw_map *map) {
    if (map->tilesets.count == 0) return 1;
    const tw_tileset *last = &map->tilesets.items[map->tilesets.count - 1];
    return last->first_gid + span_of(last) + SPARE_GIDS;
}

static tw_status add_tileset(tw_tiled_reader *reader, const reference *from, bool keep_gids,
                             size_t *index, tw_error *err) {
    const tw_tiled_node *node = from->node;
    bool external = tw_tiled_node_text(node, "source", NULL);
    uint64_t key = external ? tw_tiled_file_key(reader, node, "source") : 0;
    uint32_t known = external ? tw_table_get_number(&reader->tileset_files, key) : 0;
    *index = known && !keep_gids ? known - 1 : reader->map->tilesets.count;
    if (*index < reader->map->tilesets.count) return TW_OK;

    uint32_t first_gid = keep_gids ? (uint32_t)from->first_gid : next_first_gid(reader->map);
    if (*index == TW_TILED_MAX_TILESETS || first_gid > TW_GID_TILE)
        return tw_fail_at(err, TW_ERR_LIMIT, node->place,
                          "the map has more than the limit of %d tilesets or %u tiles in them",
                          TW_TILED_MAX_TILESETS, TW_GID_TILE);
    if (!external) return read_tileset(reader, node, first_gid, err);
    if (known) {
        tw_tileset again = reader->map->tilesets.items[known - 1];
        again.first_gid = first_gid;
        tw_vec_push(&reader->map->tilesets, again);
        return TW_OK;
    }
    tw_table_put_number(&reader->tileset_files, key, (uint32_t)*index + 1);
    tw_document document = {0};
    tw_tiled_node *root;
    tw_status status = tw_tiled_follow(node, "source", "tileset", &document, &root, err);
    if (status == TW_OK) status = read_tileset(reader, root, first_gid, err);
    tw_document_clear(&document);
    return status;
}

tw_status tw_tiled_tilesets(tw_tiled_reader *reader, const tw_tiled_node *holder, bool keep_gids,
                            tw_gid_scheme *out, tw_error *err) {
    size_t count = tw_tiled_node_count(holder, "tileset"), order = 0;
    reference *references = tw_tiled_scratch(reader, count * sizeof *references);
    TW_EACH_CHILD (node, holder, "tileset") {
        references[order] = (reference){.node = node, .order = order};
        TW_TRY(tw_tiled_node_require(node, "firstgid", err));
        TW_TRY(tw_tiled_node_int(node, "firstgid", 1, TW_GID_TILE, &references[order++].first_gid,
                                 err));
    }
    qsort(references, count, sizeof *references, compare_references);
    tw_gid_range *ranges = tw_tiled_scratch(reader, count * sizeof *ranges);
    for (size_t i = 0; i < count; i++) {
        ranges[i].first_gid = (uint32_t)references[i].first_gid;
        TW_TRY(add_tileset(reader, &references[i], keep_gids, &ranges[i].tileset, err));
    }
    *out = (tw_gid_scheme){ranges, count};
    return TW_OK;
}

static const tw_gid_range *range_of(tw_gid_scheme scheme, uint32_t tile) {
    const tw_gid_range *range = scheme.items;
    for (size_t count = scheme.count; count > 1; count -= count / 2)
        if (range[count / 2].first_gid <= tile) range += count / 2;
    return scheme.count && tile >= range->first_gid ? range : NULL;
}

uint32_t tw_tiled_gid(const tw_map *map, tw_gid_scheme scheme, uint32_t gid) {
    uint32_t tile = gid & TW_GID_TILE;
    const tw_gid_range *range = range_of(scheme, tile);
    if (!range) return 0;
    const tw_tileset *tileset = &map->tilesets.items[range->tileset];
    tile += tileset->first_gid - range->first_gid;
    if (tile > TW_GID_TILE || tw_map_tileset_of(map, tile) != tileset) return 0;
    return tile | (gid & ~TW_GID_TILE);
}

uint32_t tw_tiled_admit_gid(tw_tiled_reader *reader, tw_place place, tw_gid_scheme scheme,
                            uint32_t gid, bool on_object) {
    const tw_gid_range *range = range_of(scheme, gid & TW_GID_TILE);
    uint32_t known = tw_tiled_gid(reader->map, scheme, gid);
    if (known || !range) return known;

    tw_tileset *tileset = &reader->map->tilesets.items[range->tileset];
    uint32_t id = (gid & TW_GID_TILE) - range->first_gid;
    /* The next tileset's first gid shows how many tiles Tiled saw when it saved the map. */
    bool has_next = range != &scheme.items[scheme.count - 1];
    bool uncounted = tw_table_get(&reader->uncounted_tilesets, range->tileset);
    if (!on_object && !(*tileset->image.path && (has_next || uncounted))) return 0;
    if (!has_next && id >= span_of(tileset) + SPARE_GIDS) return 0;

    tileset->id_limit = TW_MAX(tileset->id_limit, id + 1);
    if (!tw_table_get(&reader->lengthened_tilesets, range->tileset))
        tw_map_warn(reader->map, place, "tile %u is used, but tileset \"%s\" does not have it", id,
                    tileset->name);
    tw_table_put_number(&reader->lengthened_tilesets, range->tileset, 1);
    return tw_tiled_gid(reader->map, scheme, gid);
}
