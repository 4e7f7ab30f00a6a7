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

static tw_property convert(tw_ldtk *r, const char *name, const tw_json_value *value, int depth) {
    tw_arena *arena = &r->map->arena;
    tw_property made = tw_property_of(name, "string", "");
    if (depth > TW_MAP_MAX_DEPTH) {
        tw_ldtk_fail(r, TW_ERR_LIMIT, "a value nests deeper than %d", TW_MAP_MAX_DEPTH);
    } else if (tw_json_is(value, TW_JSON_STRING)) {
        made.value = tw_arena_strdup(arena, value->text);
    } else if (tw_json_is(value, TW_JSON_BOOL)) {
        made = tw_property_of(name, "bool", *value->text == 't' ? "true" : "false");
    } else if (tw_json_is(value, TW_JSON_NUMBER)) {
        made = number_property(r, name, value->number);
    } else if (tw_json_is(value, TW_JSON_ARRAY) || tw_json_is(value, TW_JSON_OBJECT)) {
        made.type = value->kind == TW_JSON_ARRAY ? "list" : "class";
        TW_EACH_VALUE (member, value) {
            const char *key = *member->key ? tw_arena_strdup(arena, member->key) : "";
            tw_properties_add(arena, &made.members, convert(r, key, member, depth + 1));
        }
    }
    return made;
}

tw_property tw_ldtk_property(tw_ldtk *r, const char *name, const tw_json_value *value) {
    return convert(r, name, value, 0);
}

/* Adds what JSON's own types cannot say. `type` is LDtk's, such as "Color" or "LocalEnum.Item". */
static void refine(tw_ldtk *r, tw_property *property, const tw_json_value *value, const char *type,
                   tw_ldtk_frame frame) {
    const char *enum_name = strstr(type, "Enum.");
    bool is_text = tw_json_is(value, TW_JSON_STRING);
    if (tw_json_is(value, TW_JSON_NUMBER) && strcmp(type, "Float") == 0) property->type = "float";
    if (is_text && strcmp(type, "FilePath") == 0) property->type = "file";
    if (is_text && enum_name) property->type_name = enum_name + strlen("Enum.");
    if (is_text && strcmp(type, "Color") == 0 && *value->text == '#' && strlen(value->text) == 7) {
        char color[10];
        tw_text_format(color, sizeof color, "#ff%s", property->value + 1);
        *property = tw_property_of(property->name, "color", tw_arena_strdup(&r->map->arena, color));
    }
    if (!tw_json_is(value, TW_JSON_OBJECT)) return;
    property->type_name = type;
    if (strcmp(type, "Point") != 0) return;
    tw_point cell = tw_ldtk_point(r, value, "cx", "cy");
    tw_ldtk_add_number(r, &property->members, "x", frame.origin.x + (cell.x + 0.5) * frame.grid_px);
    tw_ldtk_add_number(r, &property->members, "y", frame.origin.y + (cell.y + 0.5) * frame.grid_px);
}

void tw_ldtk_add_fields(tw_ldtk *r, tw_properties *properties, const tw_json_value *owner,
                        tw_ldtk_frame frame) {
    tw_arena *arena = &r->map->arena;
    TW_LDTK_EACH (r, field, owner, "fieldInstances") {
        const tw_json_value *value = tw_json_member(field, "__value");
        const char *type = tw_ldtk_text(r, field, "__type");
        tw_property property = tw_ldtk_property(r, tw_ldtk_text(r, field, "__identifier"), value);
        if (strncmp(type, "Array<", 6) == 0)
            type = tw_arena_text(arena, type + 6, strcspn(type + 6, ">"));
        refine(r, &property, value, type, frame);
        const tw_json_value *item = tw_json_is(value, TW_JSON_ARRAY) ? value->first : NULL;
        for (size_t i = 0; item && i < property.members.count; i++, item = item->next)
            refine(r, &property.members.items[i], item, type, frame);
        tw_properties_add(arena, properties, property);
    }
}

/* Keeps what the editor knows of an entity, under names that no field is likely to have. */
static void add_extras(tw_ldtk *r, tw_properties *properties, const tw_json_value *entity) {
    static const char *const extras[][2] = {
        {"iid", "__iid"}, {"__tags", "__tags"}, {"__tile", "__tile"}};
    tw_arena *arena = &r->map->arena;
    for (size_t i = 0; i < TW_COUNT(extras); i++) {
        tw_property extra = tw_ldtk_property(r, extras[i][1], tw_json_member(entity, extras[i][0]));
        if (*extra.value || extra.members.count) tw_properties_add(arena, properties, extra);
    }
    bool solid = false;
    TW_LDTK_EACH (r, tag, entity, "__tags")
        solid |= tag->kind == TW_JSON_STRING && strcasecmp(tag->text, "solid") == 0;
    if (solid && !tw_properties_find(*properties, "solid"))
        tw_properties_add(arena, properties, tw_property_of("solid", "bool", "true"));
}

/* What old projects have only in the definition of an entity. */
typedef struct {
    tw_pixels size, pivot;
} shape;

static tw_pixels size_of(tw_ldtk *r, const tw_json_value *entity) {
    int32_t width = tw_ldtk_int(r, entity, "width", 0, TW_LDTK_MAX_PX);
    return (tw_pixels){width, tw_ldtk_int(r, entity, "height", 0, TW_LDTK_MAX_PX)};
}

void tw_ldtk_define_entity(tw_ldtk *r, const tw_json_value *definition, tw_table *definitions) {
    shape *kind = tw_arena_alloc(&r->scratch, 1, sizeof *kind);
    kind->size = size_of(r, definition);
    kind->pivot.x = tw_ldtk_number(r, definition, "pivotX", 0);
    kind->pivot.y = tw_ldtk_number(r, definition, "pivotY", 0);
    tw_table_put(definitions, tw_ldtk_uid(r, definition, "uid"), kind);
}

tw_object tw_ldtk_entity(tw_ldtk *r, const tw_json_value *entity, const tw_table *definitions,
                         tw_ldtk_frame frame) {
    const shape *kind = tw_table_get(definitions, tw_ldtk_uid(r, entity, "defUid"));
    tw_pixels pivot = tw_json_member(entity, "__pivot") ? tw_ldtk_pair(r, entity, "__pivot")
                      : kind                            ? kind->pivot
                                                        : (tw_pixels){0};
    tw_pixels at = tw_ldtk_pair(r, entity, "px");

    tw_object object = TW_OBJECT_BLANK;
    object.class_name = tw_ldtk_text(r, entity, "__identifier");
    if (tw_json_member(entity, "width"))
        object.size = size_of(r, entity);
    else if (kind)
        object.size = kind->size;
    else
        tw_ldtk_fail(r, TW_ERR_FORMAT, "entity \"%s\" has no definition", object.class_name);
    object.position = (tw_pixels){frame.origin.x + at.x - pivot.x * object.size.x,
                                  frame.origin.y + at.y - pivot.y * object.size.y};
    tw_ldtk_add_fields(r, &object.properties, entity, frame);
    add_extras(r, &object.properties, entity);
    return object;
}
