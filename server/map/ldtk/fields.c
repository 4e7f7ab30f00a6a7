#include "map/ldtk/fields.h"

#include "base/text.h"

#include <math.h>
#include <strings.h>

static tw_property number_property(tw_ldtk *r, const char *name, double number) {
    char text[32];
    tw_text_format(text, sizeof text, "%.15g", number);
    if (strtod(text, NULL) != number) tw_text_format(text, sizeof text, "%.17g", number);
    bool whole = number == floor(number) && fabs(number) <= INT32_MAX;
    return tw_property_of(name, whole ? "int" : "float", tw_arena_strdup(&r->map->arena, text));
}

void tw_ldtk_add_number(tw_ldtk *r, tw_properties *properties, const char *name, double number) {
    tw_properties_add(&r->map->arena, properties, number_property(r, name, number));
}

static tw_property convert(tw_ldtk *r, const char *name, const json_t *value, int depth) {
    tw_arena *arena = &r->map->arena;
    tw_property made = tw_property_of(name, "string", "");
    if (depth > TW_MAP_MAX_DEPTH) {
        tw_ldtk_fail(r, TW_ERR_LIMIT, "a value nests deeper than %d", TW_MAP_MAX_DEPTH);
    } else if (json_is_string(value)) {
        made.value = tw_arena_strdup(arena, json_string_value(value));
    } else if (json_is_boolean(value)) {
        made = tw_property_of(name, "bool", json_is_true(value) ? "true" : "false");
    } else if (json_is_number(value)) {
        made = number_property(r, name, json_number_value(value));
    } else if (json_is_array(value)) {
        made.type = "list";
        for (size_t i = 0; i < json_array_size(value); i++)
            tw_properties_add(arena, &made.members,
                              convert(r, "", json_array_get(value, i), depth + 1));
    } else if (json_is_object(value)) {
        made.type = "class";
        const char *key;
        json_t *member;
        json_object_foreach ((json_t *)value, key, member) {
            tw_properties_add(arena, &made.members,
                              convert(r, tw_arena_strdup(arena, key), member, depth + 1));
        }
    }
    return made;
}

tw_property tw_ldtk_property(tw_ldtk *r, const char *name, const json_t *value) {
    return convert(r, name, value, 0);
}

/* Adds what JSON's own types cannot say. `type` is LDtk's, such as "Color" or "LocalEnum.Item". */
static void refine(tw_ldtk *r, tw_property *property, const json_t *value, const char *type,
                   tw_ldtk_frame frame) {
    const char *enum_name = strstr(type, "Enum.");
    if (json_is_number(value) && strcmp(type, "Float") == 0) property->type = "float";
    if (json_is_string(value) && strcmp(type, "FilePath") == 0) property->type = "file";
    if (json_is_string(value) && enum_name) property->type_name = enum_name + strlen("Enum.");
    if (json_string_length(value) == 7 && strcmp(type, "Color") == 0 && *property->value == '#') {
        char color[10];
        tw_text_format(color, sizeof color, "#ff%s", property->value + 1);
        *property = tw_property_of(property->name, "color", tw_arena_strdup(&r->map->arena, color));
    }
    if (!json_is_object(value)) return;
    property->type_name = type;
    if (strcmp(type, "Point") != 0) return;
    tw_point cell = tw_ldtk_point(r, value, "cx", "cy");
    tw_ldtk_add_number(r, &property->members, "x", frame.origin.x + (cell.x + 0.5) * frame.grid_px);
    tw_ldtk_add_number(r, &property->members, "y", frame.origin.y + (cell.y + 0.5) * frame.grid_px);
}

void tw_ldtk_add_fields(tw_ldtk *r, tw_properties *properties, const json_t *owner,
                        tw_ldtk_frame frame) {
    tw_arena *arena = &r->map->arena;
    const json_t *field;
    TW_LDTK_EACH(r, field, owner, "fieldInstances") {
        const json_t *value = json_object_get(field, "__value");
        const char *type = tw_ldtk_text(r, field, "__type");
        tw_property property = tw_ldtk_property(r, tw_ldtk_text(r, field, "__identifier"), value);
        if (strncmp(type, "Array<", 6) == 0)
            type = tw_arena_text(arena, type + 6, strcspn(type + 6, ">"));
        refine(r, &property, value, type, frame);
        for (size_t i = 0; i < json_array_size(value) && i < property.members.count; i++)
            refine(r, &property.members.items[i], json_array_get(value, i), type, frame);
        tw_properties_add(arena, properties, property);
    }
}

/* Keeps what the editor knows of an entity, under names that no field is likely to have. */
static void add_extras(tw_ldtk *r, tw_properties *properties, const json_t *entity) {
    static const char *const extras[][2] = {
        {"iid", "__iid"}, {"__tags", "__tags"}, {"__tile", "__tile"}};
    tw_arena *arena = &r->map->arena;
    for (size_t i = 0; i < TW_COUNT(extras); i++) {
        tw_property extra =
            tw_ldtk_property(r, extras[i][1], json_object_get(entity, extras[i][0]));
        if (*extra.value || extra.members.count) tw_properties_add(arena, properties, extra);
    }
    const json_t *tag;
    TW_LDTK_EACH(r, tag, entity, "__tags")
    if (json_is_string(tag) && strcasecmp(json_string_value(tag), "solid") == 0 &&
        !tw_properties_find(*properties, "solid"))
        tw_properties_add(arena, properties, tw_property_of("solid", "bool", "true"));
}

tw_object tw_ldtk_entity(tw_ldtk *r, const json_t *entity, const tw_table *definitions,
                         tw_ldtk_frame frame) {
    /* Old projects have the size and pivot only in the definition. */
    const json_t *kind = tw_table_get(definitions, tw_ldtk_uid(r, entity, "defUid"));
    const json_t *sized = tw_ldtk_has(entity, "width") ? entity : kind;
    tw_pixels pivot = tw_ldtk_has(entity, "__pivot")
                          ? tw_ldtk_pair(r, entity, "__pivot")
                          : (tw_pixels){tw_ldtk_number(r, kind, "pivotX", 0),
                                        tw_ldtk_number(r, kind, "pivotY", 0)};
    tw_pixels at = tw_ldtk_pair(r, entity, "px");

    tw_object object = TW_OBJECT_BLANK;
    object.class_name = tw_ldtk_text(r, entity, "__identifier");
    if (!sized)
        tw_ldtk_fail(r, TW_ERR_FORMAT, "entity \"%s\" has no definition", object.class_name);
    object.size = (tw_pixels){tw_ldtk_int(r, sized, "width", 0, TW_LDTK_MAX_PX),
                              tw_ldtk_int(r, sized, "height", 0, TW_LDTK_MAX_PX)};
    object.position = (tw_pixels){frame.origin.x + at.x - pivot.x * object.size.x,
                                  frame.origin.y + at.y - pivot.y * object.size.y};
    tw_ldtk_add_fields(r, &object.properties, entity, frame);
    add_extras(r, &object.properties, entity);
    return object;
}
