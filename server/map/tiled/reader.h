/* What the parts of the Tiled reader share while they build one map from its files. */
#pragma once
#include "base/table.h"
#include "map/map.h"
#include "map/tiled/node.h"

typedef struct {
    tw_map *map;           /* Takes the text, the tilesets and the warnings. */
    tw_document templates; /* Its arena also holds whatever the tables point at. */
    tw_arena paths;        /* For the one being made a key. */
    tw_point cell_px;      /* For tilesets that give no size. */

    /* What is read or worked out only once. */
    tw_table tileset_files, template_files; /* By tw_tiled_file_key. */
    tw_table classes;                       /* By the address of the definition. */
    tw_table heritages;                     /* By a hash of template, tile and class. */
    tw_table tile_properties; /* From a tile's properties to those that are not from its class. */

    tw_table uncounted_tilesets, lengthened_tilesets; /* Sets of indexes into the map's. */

    int depth; /* Of classes or templates that are being read within each other. */
    bool project_sought, missed_project;
    struct json_t *class_definitions; /* NULL if there is no project. */
    size_t inherited_count;           /* To hold against the limit. */
} tw_tiled_reader;

/* Leaves the map alone. */
void tw_tiled_reader_clear(tw_tiled_reader *reader);

/* Zeroed room that lasts as long as the reader. */
void *tw_tiled_scratch(tw_tiled_reader *reader, size_t size);

/* The key of the file that the attribute `name` refers to, however that is spelt. */
uint64_t tw_tiled_file_key(tw_tiled_reader *reader, const tw_tiled_node *node, const char *name);

/* Reads the file that the attribute `name` refers to, which must hold a `kind`. */
tw_status tw_tiled_follow(const tw_tiled_node *node, const char *name, const char *kind,
                          tw_document *document, tw_tiled_node **root, tw_error *err);

/* These copy into the map's arena, and give "" for what is absent. */
const char *tw_tiled_text(tw_tiled_reader *reader, const tw_tiled_node *node, const char *name);
const char *tw_tiled_color(tw_tiled_reader *reader, const tw_tiled_node *node, const char *name);
const char *tw_tiled_class(tw_tiled_reader *reader, const tw_tiled_node *node);

/* These leave their output alone where an attribute is absent. */
tw_status tw_tiled_flag(const tw_tiled_node *node, const char *name, bool *out, tw_error *err);
tw_status tw_tiled_pixels(const tw_tiled_node *node, const char *x, const char *y, tw_pixels *out,
                          tw_error *err);
tw_status tw_tiled_point(const tw_tiled_node *node, const char *x, const char *y, int32_t low,
                         int32_t high, tw_point *out, tw_error *err);

/* Reads the <image> in `owner`, if it has one. */
tw_status tw_tiled_image(tw_tiled_reader *reader, const tw_tiled_node *owner, tw_image *out,
                         tw_error *err);

/* So that sums and products of coordinates stay finite. */
#define TW_TILED_MAX_PIXELS 1e12
enum { TW_TILED_MAX_IMAGE_PX = 1 << 24 };
