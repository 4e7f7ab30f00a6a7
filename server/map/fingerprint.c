#include "map/fingerprint.h"

#include <xxhash.h>

static void add_bytes(uint64_t *hash, const void *data, size_t size) {
    *hash = XXH3_64bits_withSeed(data, size, *hash);
}

/* For values that have no padding. */
#define ADD(hash, value) add_bytes(hash, &(value), sizeof(value))

static void add_text(uint64_t *hash, const char *text) {
    add_bytes(hash, text, strlen(text));
}

static void add_properties(uint64_t *hash, tw_properties properties) {
    TW_EACH (property, &properties) {
        add_text(hash, property->name);
        add_text(hash, property->type);
        if (strcmp(property->type, "file") != 0) add_text(hash, property->value);
        add_properties(hash, property->members);
    }
}

static void add_objects(uint64_t *hash, const tw_object *objects, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const tw_object *object = &objects[i];
        ADD(hash, object->id);
        add_text(hash, object->name);
        add_text(hash, object->class_name);
        ADD(hash, object->shape);
        ADD(hash, object->position);
        ADD(hash, object->size);
        ADD(hash, object->rotation);
        ADD(hash, object->hidden);
        ADD(hash, object->gid);
        add_bytes(hash, object->points, object->point_count * sizeof *object->points);
        add_properties(hash, object->properties);
    }
}

static void add_tileset(uint64_t *hash, const tw_tileset *tileset) {
    add_text(hash, tileset->name);
    ADD(hash, tileset->first_gid);
    ADD(hash, tileset->tile_px);
    ADD(hash, tileset->offset_px);
    add_text(hash, tileset->object_alignment);
    add_properties(hash, tileset->properties);
    for (size_t i = 0; i < tileset->tile_count; i++) {
        const tw_tile *tile = &tileset->tiles[i];
        ADD(hash, tile->id);
        add_text(hash, tile->class_name);
        add_properties(hash, tile->properties);
        add_objects(hash, tile->shapes, tile->shape_count);
    }
}

static void add_layer(uint64_t *hash, const tw_layer *layer) {
    add_text(hash, layer->path);
    add_text(hash, layer->class_name);
    ADD(hash, layer->offset);
    ADD(hash, layer->hidden);
    ADD(hash, layer->solid);
    add_properties(hash, layer->properties);
}

static uint64_t hash_all_but_layers(const tw_map *map) {
    uint64_t hash = map->grid.orientation;
    ADD(&hash, map->grid.tile_px);
    ADD(&hash, map->grid.hex_side_px);
    ADD(&hash, map->grid.stagger_x);
    ADD(&hash, map->grid.stagger_even);
    ADD(&hash, map->cells);
    ADD(&hash, map->generator_hash);
    TW_EACH (room, &map->rooms) ADD(&hash, *room);
    add_properties(&hash, map->properties);
    TW_EACH (tileset, &map->tilesets) add_tileset(&hash, tileset);
    return hash;
}

uint64_t tw_map_fingerprint(const tw_map *map) {
    uint64_t hash = hash_all_but_layers(map);
    TW_EACH (layer, &map->layers) {
        add_layer(&hash, layer);
        add_objects(&hash, layer->objects, layer->object_count);
        if (layer->tiles) hash ^= tw_tiles_hash(layer->tiles);
    }
    return hash;
}

/* What places a tile's shapes in its cell, and colours it in a summary. */
static void add_tile_images(uint64_t *hash, const tw_tileset *tileset) {
    ADD(hash, tileset->id_limit);
    ADD(hash, tileset->fits_grid);
    ADD(hash, tileset->keeps_aspect);
    ADD(hash, tileset->isometric_shapes);
    ADD(hash, tileset->shape_grid_px);
    for (size_t i = 0; i < tileset->tile_count; i++) {
        ADD(hash, tileset->tiles[i].image.size_px);
        ADD(hash, tileset->tiles[i].image_part);
        ADD(hash, tileset->tiles[i].color);
    }
}

uint64_t tw_map_layout_hash(const tw_map *map) {
    uint64_t hash = hash_all_but_layers(map);
    ADD(&hash, map->skew_px);
    ADD(&hash, map->infinite);
    TW_EACH (tileset, &map->tilesets) add_tile_images(&hash, tileset);
    TW_EACH (layer, &map->layers) {
        add_layer(&hash, layer);
        ADD(&hash, layer->kind);
        ADD(&hash, layer->id);
        ADD(&hash, layer->parent);
    }
    return hash;
}

uint64_t tw_object_fingerprint(const tw_object *object) {
    uint64_t hash = 0;
    add_objects(&hash, object, 1);
    return hash;
}
