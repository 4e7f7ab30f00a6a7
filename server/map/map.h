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
    TW_MAP_MAX_WIDTH = 1 << 16,       /* Cells in a row of one block of tile data. */
    TW_MAP_MAX_BLOCK_CELLS = 1 << 27, /* In all of that block. Writers keep to it too. */
    TW_MAP_MAX_DEPTH = 64,            /* Of anything that nests. */
};

/* For readers: fails if the tree that a file is parsed into has grown past its limit. */
tw_status tw_map_check_tree_size(size_t tree_bytes, tw_place place, tw_error *err);

typedef struct tw_property tw_property;

typedef struct {
    tw_property *items;
    size_t count;
} tw_properties;

struct tw_property {
    const char *name;
    const char
        *type; /* As Tiled spells it: string, int, float, bool, color, file, object, class, list. */
    const char *type_name; /* Of a custom class or enum. */
    const char *value;     /* As TMX spells it. */
    tw_properties members; /* Of a class; or the items of a list, which have no names. */
};

/* A position or size in the map's pixels. */
typedef struct {
    double x, y;
} tw_pixels;

typedef struct {
    const char *path; /* Absolute, or from the working directory. "" if there is no image. */
    tw_point size_px; /* Zero if the file does not say. */
    const char *transparent_color;
} tw_image;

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

/* With all that it takes from its template, tile and class already filled in. */
typedef struct {
    uint32_t id;
    const char *name, *class_name;
    tw_shape shape;
    tw_pixels position, size; /* As Tiled stores them, without the layer's offset. */
    double rotation;          /* Degrees clockwise about `position`. */
    bool hidden;
    uint32_t gid;
    tw_pixels *points; /* From `position`. */
    size_t point_count;
    const char *text;         /* Of a text object; NULL on any other. */
    tw_properties text_style; /* The attributes of TMX's text element. */
    tw_properties properties;
} tw_object;

typedef struct {
    uint32_t tile_id, duration_ms;
} tw_frame;

/* What a tileset says of one of its tiles. Most tiles have no entry. */
typedef struct {
    uint32_t id;
    const char *class_name;
    tw_properties properties;
    tw_image image;     /* In a collection of images. */
    tw_rect image_part; /* Empty for all of it. */
    tw_object *shapes;  /* From Tiled's collision editor. */
    size_t shape_count;
    tw_frame *frames;
    size_t frame_count;
    uint32_t color; /* 0xAARRGGBB, to stand in for its image; 0 if none is known. */
} tw_tile;

typedef struct {
    const char *name, *class_name;
    uint32_t first_gid;
    uint32_t id_limit; /* Ids below this exist, as do those in `tiles`. */
    tw_point tile_px;
    tw_image image;
    int32_t columns, margin_px, spacing_px;
    tw_point offset_px;
    const char *object_alignment; /* As Tiled spells it. */
    bool fits_grid;               /* Its tiles are drawn at the size of the map's cells. */
    bool keeps_aspect;            /* When they are drawn at another size. */
    bool isometric_shapes;        /* Its tiles' shapes are on an isometric grid of this size: */
    tw_point shape_grid_px;
    tw_tile *tiles; /* By ascending id. */
    size_t tile_count;
    tw_properties properties;
} tw_tileset;

typedef enum { TW_LAYER_TILES, TW_LAYER_OBJECTS, TW_LAYER_GROUP, TW_LAYER_IMAGE } tw_layer_kind;

typedef struct {
    tw_layer_kind kind;
    uint64_t id; /* What the file knows it by, however it is renamed or moved; or 0. */
    const char *name, *class_name;
    const char *path; /* Its groups' names and its own, joined with '/'. */
    int32_t parent;   /* The index of its group, or -1. */
    tw_pixels offset; /* Its own and its groups'. The next four are its own alone. */
    bool hidden;
    double opacity;
    tw_pixels parallax;
    const char *tint_color;
    tw_properties properties;

    tw_tiles *tiles; /* Only a tile layer has any. The map owns them. */
    tw_object *objects;
    size_t object_count;
    bool objects_in_order; /* They are drawn as listed, not sorted by y. */
    tw_image image;
    bool repeat_x, repeat_y;

    bool solid; /* Set by tw_solidity_decide. */
} tw_layer;

typedef struct tw_map {
    tw_arena arena;
    const char *name, *path, *class_name;
    const char *format;      /* For people, such as "Tiled XML". */
    uint64_t generator_hash; /* Of the seed and settings of a generated world. Otherwise 0. */
    tw_grid grid;
    tw_point skew_px; /* Of an oblique map. */
    bool infinite;
    tw_rect cells; /* Of an infinite map, the bounds of what is drawn. */
    /* If there are any, only the cells in these are on the map: the rooms of a world. */
    TW_VEC(tw_rect) rooms;
    const char *background_color, *render_order;
    tw_pixels parallax_origin;
    tw_properties properties;
    TW_VEC(tw_tileset) tilesets;   /* By ascending first gid. */
    TW_VEC(tw_layer) layers;       /* From the bottom up, each group before its members. */
    TW_VEC(const char *) warnings; /* What a reader had to guess or leave out. */

    const struct tw_solidity *solidity;   /* Set by tw_solidity_decide, in the arena. */
    const struct tw_kept_area *kept_area; /* NULL, or set by tw_spawns_prepare, in the arena. */

    struct tw_map *original;        /* Of a copy: the map as its file had it. Otherwise NULL. */
    struct tw_map_holders *holders; /* An original is kept until it and its copies are destroyed. */
} tw_map;

/* What the config says of how to read a map. Zeroed, it has the defaults. Readers borrow it. */
typedef struct {
    const char *level;              /* Of an LDtk project. NULL or "" for all of them. */
    const char *collision_property; /* NULL or "" for none. */
    bool for_export;                /* The map is to be written out, not played. */
    uint64_t seed;
    /* Each is NULL, or the value of the config key with that name. */
    const struct json_t *collision_layers, *collision_tiles, *grid_legend;
    const struct json_t *generate_size, *generate_scale, *generate_biomes;
    bool empty_is_solid;
} tw_map_options;

/* What to start from, so that no text is NULL. */
#define TW_IMAGE_NONE                                                                              \
    { .path = "", .transparent_color = "" }
#define TW_OBJECT_BLANK ((tw_object){.name = "", .class_name = ""})
#define TW_TILE_BLANK ((tw_tile){.class_name = "", .image = TW_IMAGE_NONE})
#define TW_TILESET_BLANK                                                                           \
    ((tw_tileset){.name = "", .class_name = "", .image = TW_IMAGE_NONE, .object_alignment = ""})

/* Whether `path` names no file, but a generated world: "generated", or "generated:NAME". */
bool tw_map_is_generated(const char *path);

/* A map with no layers, named after the file at `path`. */
tw_map *tw_map_create(const char *path);
void tw_map_destroy(tw_map *map);

/* A copy with a name, layers and tiles that can change, which shares all else with the original.
 * That must never change again, but may be destroyed first. A copy of a copy has the same original.
 * Each of them may be on a thread of its own. */
tw_map *tw_map_copy(tw_map *map, const char *name);

/* Adds an empty layer on top, in the group `parent` or -1. The result lasts until the next call. */
tw_layer *tw_map_add_layer(tw_map *map, tw_layer_kind kind, const char *name, int32_t parent);

/* Finds a tile layer by its name, its path, or "#N" for the map's Nth layer from 0. `name` may be
 * NULL if the map has only one. Fails if no layer fits, or several do. */
tw_status tw_map_find_layer(const tw_map *map, const char *name, size_t *index, tw_error *err);

/* The same, among layers of every kind. */
tw_status tw_map_find_any_layer(const tw_map *map, const char *name, size_t *index, tw_error *err);

/* The tileset that has this tile, whatever its flips; NULL if none does. */
const tw_tileset *tw_map_tileset_of(const tw_map *map, uint32_t gid);

/* By id, for qsort. A tileset keeps its tiles so. */
int tw_tile_compare(const void *a, const void *b);

/* NULL if the tileset says nothing of that tile. */
const tw_tile *tw_tileset_tile(const tw_tileset *tileset, uint32_t id);

/* Ignores letter case. NULL if there is none. */
const tw_property *tw_properties_find(tw_properties properties, const char *name);

/* Whether the property is there with any value but false, no or 0. An empty value counts. */
bool tw_properties_flag(tw_properties properties, const char *name);

/* Adds to the map's warnings, unless it has a hundred. */
__attribute__((format(printf, 3, 4))) void tw_map_warn(tw_map *map, tw_place place,
                                                       const char *format, ...);

/* Borrows its arguments. */
static inline tw_property tw_property_of(const char *name, const char *type, const char *value) {
    return (tw_property){.name = name, .type = type, .type_name = "", .value = value};
}

/* Appends to properties that have been built by this call alone. */
void tw_properties_add(tw_arena *arena, tw_properties *properties, tw_property property);
