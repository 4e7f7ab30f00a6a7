#include "map/tiled/node.h"

#include "base/text.h"

#include <math.h>

void tw_document_clear(tw_document *document) {
    TW_EACH (layer, &document->tile_layers) tw_tiles_destroy((*layer)->tiles);
    tw_vec_clear(&document->tile_layers);
    tw_arena_clear(&document->arena);
}

void tw_tiled_node_append(tw_tiled_node *parent, tw_tiled_node *child) {
    child->parent = parent;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
}

tw_tiled_node *tw_tiled_node_from(tw_tiled_node *sibling, const char *name) {
    while (sibling && strcmp(sibling->name, name) != 0) sibling = sibling->next;
    return sibling;
}

tw_tiled_node *tw_tiled_node_child(const tw_tiled_node *node, const char *name) {
    return node ? tw_tiled_node_from(node->first_child, name) : NULL;
}

size_t tw_tiled_node_count(const tw_tiled_node *node, const char *name) {
    size_t count = 0;
    TW_EACH_CHILD (child, node, name) count++;
    return count;
}

const char *tw_tiled_node_text(const tw_tiled_node *node, const char *name, const char *absent) {
    for (size_t i = 0; i < node->attribute_count; i++)
        if (strcmp(node->attributes[i].name, name) == 0) return node->attributes[i].value;
    return absent;
}

tw_status tw_tiled_node_number(const tw_tiled_node *node, const char *name, double *out,
                               tw_error *err) {
    const char *text = tw_tiled_node_text(node, name, NULL);
    if (!text || tw_text_to_number(text, out)) return TW_OK;
    return tw_fail_at(err, TW_ERR_FORMAT, node->place, "%s has %s \"%.40s\", which is not a number",
                      node->name, name, text);
}

static tw_status read_whole(const tw_tiled_node *node, const char *name, double low, double high,
                            double *value, tw_error *err) {
    if (!tw_tiled_node_text(node, name, NULL)) return TW_OK;
    TW_TRY(tw_tiled_node_number(node, name, value, err));
    if (*value >= low && *value <= high && *value == floor(*value)) return TW_OK;
    return tw_fail_at(err, TW_ERR_FORMAT, node->place,
                      "%s has %s %.15g; expected a whole number from %.0f to %.0f", node->name,
                      name, *value, low, high);
}

tw_status tw_tiled_node_int(const tw_tiled_node *node, const char *name, int32_t low, int32_t high,
                            int32_t *out, tw_error *err) {
    double value = *out;
    TW_TRY(read_whole(node, name, low, high, &value, err));
    *out = (int32_t)value;
    return TW_OK;
}

tw_status tw_tiled_node_gid(const tw_tiled_node *node, const char *name, uint32_t *out,
                            tw_error *err) {
    double value = *out;
    TW_TRY(read_whole(node, name, 0, UINT32_MAX, &value, err));
    *out = (uint32_t)value;
    return TW_OK;
}

tw_status tw_tiled_node_require(const tw_tiled_node *node, const char *name, tw_error *err) {
    if (tw_tiled_node_text(node, name, NULL)) return TW_OK;
    return tw_fail_at(err, TW_ERR_FORMAT, node->place, "%s has no %s", node->name, name);
}
