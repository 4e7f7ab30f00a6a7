#include "map/privacy.h"

#include <strings.h>

/* Any value but a plain no counts, since a secret that is sent cannot be taken back. */
static bool is_marked_private(const char *name, const char *class_name, tw_properties properties) {
    if (tw_properties_find(properties, "private")) return tw_properties_flag(properties, "private");
    return strcasecmp(name, "private") == 0 || strcasecmp(class_name, "private") == 0;
}

bool tw_layer_is_private(const tw_map *map, const tw_layer *layer) {
    return is_marked_private(layer->name, layer->class_name, layer->properties) ||
           (layer->parent >= 0 && tw_layer_is_private(map, &map->layers.items[layer->parent]));
}

static bool drives_the_server(const char *name) {
    return strcasestr(name, "spawn") || strcasestr(name, "trigger");
}

static bool layer_drives_the_server(const tw_map *map, const tw_layer *layer) {
    return drives_the_server(layer->name) || drives_the_server(layer->class_name) ||
           (layer->parent >= 0 && layer_drives_the_server(map, &map->layers.items[layer->parent]));
}

bool tw_object_is_decoration(const tw_map *map, const tw_layer *layer, const tw_object *object) {
    return (object->shape == TW_SHAPE_TILE || object->shape == TW_SHAPE_TEXT) && !object->hidden &&
           !is_marked_private(object->name, object->class_name, object->properties) &&
           !drives_the_server(object->name) && !drives_the_server(object->class_name) &&
           !layer_drives_the_server(map, layer);
}
