/* A Tiled document as a light tree, in the vocabulary of TMX. Tile data is not in it: that is
 * decoded as it is read. Everything but `tiles` lives in the document's arena. */
#pragma once
#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"
#include "map/tiles.h"

typedef struct {
    const char *name, *value;
} tw_attribute;

typedef struct tw_tiled_node tw_tiled_node;
struct tw_tiled_node {
    const char *name;
    const char *text; /* NULL if it has none. */
    tw_place place;
    tw_attribute *attributes;
    size_t attribute_count;
    tw_tiled_node *parent, *first_child, *last_child, *next;
    tw_tiles *tiles; /* Of a layer. The document destroys them unless this is set to NULL. */
};

/* A map file and the files that it refers to. A zeroed document is empty. */
typedef struct {
    tw_arena arena;
    TW_VEC(tw_tiled_node *) tile_layers;
    uint64_t cells; /* Declared so far, to hold against the limit. */
    size_t file_count;
    bool is_json; /* Whether the first file read was. */
} tw_document;

void tw_document_clear(tw_document *document);

void tw_tiled_node_append(tw_tiled_node *parent, tw_tiled_node *child);

/* Visits the children of `node` that have this name. */
#define TW_EACH_CHILD(child, node, name)                                                           \
    for (tw_tiled_node *child = tw_tiled_node_child(node, name); child;                            \
         child = tw_tiled_node_from(child->next, name))

/* Each gives the first with that name, or NULL. `node` may be NULL. */
tw_tiled_node *tw_tiled_node_child(const tw_tiled_node *node, const char *name);
tw_tiled_node *tw_tiled_node_from(tw_tiled_node *sibling, const char *name);

size_t tw_tiled_node_count(const tw_tiled_node *node, const char *name);

/* An attribute, or `absent` if there is none. */
const char *tw_tiled_node_text(const tw_tiled_node *node, const char *name, const char *absent);

/* These leave *out alone if the attribute is absent, and fail if it is not such a number. */
tw_status tw_tiled_node_number(const tw_tiled_node *node, const char *name, double *out,
                               tw_error *err);
tw_status tw_tiled_node_int(const tw_tiled_node *node, const char *name, int32_t low, int32_t high,
                            int32_t *out, tw_error *err);
tw_status tw_tiled_node_gid(const tw_tiled_node *node, const char *name, uint32_t *out,
                            tw_error *err);

/* Fails if the attribute is absent. */
tw_status tw_tiled_node_require(const tw_tiled_node *node, const char *name, tw_error *err);
