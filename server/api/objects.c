#include "api/objects.h"

#include "base/text.h"
#include "map/parts.h"
#include "map/projection.h"

#include <math.h>

json_t *tw_objects_value(const tw_property *property) {
    const char *type = property->type;
    if (strcmp(type, "class") == 0) return tw_objects_properties(property->members);
    if (strcmp(type, "list") == 0) {
        json_t *items = json_array();
        for (size_t i = 0; i < property->members.count; i++)
            json_array_append_new(items, tw_objects_value(&property->members.items[i]));
        return items;
    }
    if (strcmp(type, "bool") == 0)
        return json_boolean(
            tw_properties_flag((tw_properties){(tw_property *)property, 1}, property->name));
    bool whole = strcmp(type, "int") == 0 || strcmp(type, "object") == 0;
    double number;
    if ((!whole && strcmp(type, "float") != 0) || !tw_text_to_number(property->value, &number))
        return json_string(property->value);
    return whole && fabs(number) <= 0x1p53 ? json_integer((json_int_t)number) : json_real(number);
}

json_t *tw_objects_properties(tw_properties properties) {
    json_t *all = json_object();
    for (size_t i = 0; i < properties.count; i++)
        json_object_set_new(all, properties.items[i].name, tw_objects_value(&properties.items[i]));
    return all;
}

json_t *tw_objects_describe(const tw_map *map, const tw_layer *layer, const tw_object *object) {
    tw_rect box = tw_map_object_box(map, layer, object);
    tw_pixels at = tw_map_to_tiles(map, tw_parts_middle(box));
    return json_pack("{s:I, s:s, s:s, s:s, s:f, s:f, s:f, s:f, s:o}", "id", (json_int_t)object->id,
                     "name", object->name, "class", object->class_name, "layer", layer->path, "x",
                     at.x, "y", at.y, "width", ((double)box.right - box.left) / TW_TILE_UNITS,
                     "height", ((double)box.bottom - box.top) / TW_TILE_UNITS, "properties",
                     tw_objects_properties(object->properties));
}
