/* The one model that every map format is read into. Text and arrays live in the map's arena.
 * No text is NULL: what a file leaves out is "". */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"
#include "map/tiles.h"
#include "motion/grid.h"

/* Limits on one map, all far above what editors are used to make. */
enum {
    TW_MAP_MAX_LAYERS = 1024,
    TW_MAP_MAX_WIDTH = 1 << 16, /* Cells in a row of one block of tile data. */
    TW_MAP_MAX_CELLS = 1 << 30, /* Summed over the layers. */
    TW_MAP_MAX_DEPTH = 64,      /* Of anything that nests. */
};

typedef struct tw_property tw_property;

typedef struct {
    tw_property *items;
    size_t count;
} tw_properties;

struct tw_property {
    const char *name;
    const char *type;  /* As Tiled spells it: string, int, float, bool, color, file, ... */
    const char *value; /* As text. */
    tw_properties members;
};

/* What a tileset says of one of its tiles. Most tiles have no entry. */
typedef struct {
    uint32_t id;
    const char *class_name;
    tw_properties properties;
} tw_tile;

typedef struct {
    const char *name;
    uint32_t first_gid;
    uint32_t id_limit; /* Ids below this exist, as do those in `tiles`. */
    tw_point tile_px;
    tw_tile *tiles; /* By ascending id. */
    size_t tile_count;
    tw_properties properties;
} tw_tileset;

typedef enum {
    TW_SHAPE_RECTANGLE,
    TW_SHAPE_ELLIPSE,
    TW_SHAPE_CAPSULE,
    TW_SHAPE_POINT,
    TW_SHAPE_POLYGON,
    TW_SHAPE_POLYLINE,
    TW_SHAPE_TEXT,
    TW_SHAPE_TILE,
} tw_shape;

/* A position or size in the map's pixels. */
typedef struct {
    double x, y;
} tw_pixels;

typedef struct {
    const char *name, *class_name;
    tw_shape shape;
    tw_pixels position, size; /* As Tiled stores them, without the layer's offset. */
    uint32_t gid;
    tw_properties properties;
} tw_object;

typedef enum { TW_LAYER_TILES, TW_LAYER_OBJECTS, TW_LAYER_GROUP } tw_layer_kind;

typedef struct {
    tw_layer_kind kind;
    const char *name;
    const char *path; /* Its groups' names and its own, joined with '/'. */
    int32_t parent;   /* The index of its group, or -1. */
    tw_pixels offset; /* Its own and its groups'. */
    tw_properties properties;
    tw_tiles *tiles; /* Only a tile layer has any. The map owns them. */
    tw_object *objects;
    size_t object_count;
    bool solid; /* Set by tw_solidity_decide. */
} tw_layer;

typedef struct {
    tw_arena arena;
    const char *name, *path;
    tw_grid grid;
    tw_rect cells; /* Of an infinite map, the bounds of what is drawn. */
    tw_properties properties;
    TW_VEC(tw_tileset) tilesets; /* By ascending first gid. */
    TW_VEC(tw_layer) layers;     /* From the bottom up, each group before its members. */
} tw_map;

/* A map with no layers, named after the file at `path`. */
tw_map *tw_map_create(const char *path);
void tw_map_destroy(tw_map *map);

/* Adds an empty layer on top, in the group `parent` or -1. The result lasts until the next call. */
tw_layer *tw_map_add_layer(tw_map *map, tw_layer_kind kind, const char *name, int32_t parent);

/* Finds a tile layer by its name, its path, or "#N" for the Nth tile layer from 0. `name` may be
 * NULL if the map has only one. Fails if no layer fits, or several do. */
tw_status tw_map_find_layer(const tw_map *map, const char *name, size_t *index, tw_error *err);

/* The tileset that has this tile, whatever its flips; NULL if none does. */
const tw_tileset *tw_map_tileset_of(const tw_map *map, uint32_t gid);

/* NULL if the tileset says nothing of that tile. */
const tw_tile *tw_tileset_tile(const tw_tileset *tileset, uint32_t id);

/* Ignores letter case. NULL if there is none. */
const tw_property *tw_properties_find(tw_properties properties, const char *name);

/* Where a point in the map's pixels is in the world, held within the limit of the coordinates. */
tw_point tw_map_position(const tw_map *map, tw_pixels pixels);

/* Positions as people give them: a cell, and the fraction of the way across it. */
tw_pixels tw_map_to_tiles(const tw_map *map, tw_point position);
tw_point tw_map_from_tiles(const tw_map *map, tw_pixels tiles);
