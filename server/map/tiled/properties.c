#include "map/tiled/properties.h"

#include "base/text.h"
#include "map/tiled/project.h"

#include <xxhash.h>

typedef struct {
    bool complete; /* False while its members are read, which shows a cycle. */
    tw_properties defaults;
} known_class;

static bool has_type(const tw_property *property, const char *type) {
    return strcmp(property->type, type) == 0;
}

static tw_properties read_list(tw_tiled_reader *reader, const tw_tiled_node *holder,
                               const char *name) {
    tw_arena *arena = &reader->map->arena;
    size_t count = tw_tiled_node_count(holder, name);
    if (count == 0) return (tw_properties){0};
    tw_properties list = {tw_arena_alloc(arena, count, sizeof(tw_property)), 0};
    TW_EACH_CHILD (node, holder, name) {
        tw_property property = {.name = tw_tiled_text(reader, node, "name"),
                                .type = tw_tiled_text(reader, node, "type"),
                                .type_name = tw_tiled_text(reader, node, "propertytype"),
                                .value = ""};
        if (!*property.type) property.type = "string";
        if (has_type(&property, "list"))
            property.members = read_list(reader, node, "item");
        else if (has_type(&property, "class"))
            property.members = tw_tiled_own_properties(reader, node);
        else /* Text of several lines is not in an attribute. */
            property.value = tw_arena_strdup(
                arena, tw_tiled_node_text(node, "value", node->text ? node->text : ""));
        list.items[list.count++] = property;
    }
    return list;
}

tw_properties tw_tiled_own_properties(tw_tiled_reader *reader, const tw_tiled_node *owner) {
    return read_list(reader, tw_tiled_node_child(owner, "properties"), "property");
}

/* JSON gives the members of a class no types, so they come with a guess that `model` can better. */
static void take_type(tw_property *member, const tw_property *model) {
    bool text = has_type(model, "string") || has_type(model, "color") || has_type(model, "file");
    bool number = has_type(model, "int") || has_type(model, "float") || has_type(model, "object");
    if ((text && has_type(member, "string")) || (number && has_type(member, "int"))) {
        member->type = model->type;
        member->type_name = model->type_name;
    }
}

static tw_status merge(tw_tiled_reader *reader, tw_place place, tw_properties own,
                       tw_properties inherited, bool in_class, tw_properties *out, tw_error *err);

/* Fills in the members that a value leaves out. `model` is what it overrides, or NULL. */
static tw_status complete(tw_tiled_reader *reader, tw_place place, tw_property *property,
                          const tw_property *model, tw_error *err) {
    tw_properties defaults = {0};
    if (has_type(property, "class")) {
        if (model && has_type(model, "class") &&
            (!*property->type_name || strcmp(property->type_name, model->type_name) == 0)) {
            property->type_name = model->type_name;
            defaults = model->members;
        } else if (*property->type_name) {
            TW_TRY(
                tw_tiled_class_defaults(reader, property->type_name, "property", &defaults, err));
            if (!reader->class_definitions && !reader->missed_project) {
                reader->missed_project = true;
                tw_map_warn(reader->map, place,
                            "class %s has no defaults: found no .tiled-project file",
                            property->type_name);
            }
        }
    }
    return merge(reader, place, property->members, defaults, true, &property->members, err);
}

static uint64_t name_key(const tw_property *property) {
    return XXH3_64bits(property->name, strlen(property->name));
}

static tw_status merge(tw_tiled_reader *reader, tw_place place, tw_properties own,
                       tw_properties inherited, bool in_class, tw_properties *out, tw_error *err) {
    if (own.count == 0) {
        *out = inherited;
        return TW_OK;
    }
    reader->inherited_count += inherited.count;
    if (reader->inherited_count > TW_TILED_MAX_INHERITED)
        return tw_fail_at(err, TW_ERR_LIMIT, place,
                          "the map inherits more than the limit of %d properties",
                          TW_TILED_MAX_INHERITED);
    tw_properties all = {
        tw_arena_alloc(&reader->map->arena, own.count + inherited.count, sizeof(tw_property)),
        own.count};
    memcpy(all.items, own.items, own.count * sizeof(tw_property));

    tw_table by_name = {0};
    const tw_property **models = tw_alloc(own.count, sizeof *models);
    for (size_t i = 0; inherited.count && i < own.count; i++)
        tw_table_put(&by_name, name_key(&own.items[i]), &models[i]);
    TW_EACH (property, &inherited) {
        const tw_property **model = tw_table_get(&by_name, name_key(property));
        if (model)
            *model = property;
        else
            all.items[all.count++] = *property;
    }
    tw_table_clear(&by_name);

    tw_status status = TW_OK;
    for (size_t i = 0; status == TW_OK && i < own.count; i++) {
        if (in_class && models[i]) take_type(&all.items[i], models[i]);
        status = complete(reader, place, &all.items[i], models[i], err);
    }
    free(models);
    if (status == TW_OK) *out = all;
    return status;
}

tw_status tw_tiled_override(tw_tiled_reader *reader, tw_place place, tw_properties own,
                            tw_properties inherited, tw_properties *out, tw_error *err) {
    return merge(reader, place, own, inherited, false, out, err);
}

static const char *json_text(tw_arena *arena, const json_t *json, const char *absent) {
    return json_is_string(json) ? tw_arena_strdup(arena, json_string_value(json)) : absent;
}

static tw_properties from_json_list(tw_arena *arena, const json_t *list);

static tw_property from_json_value(tw_arena *arena, const char *name, json_t *value) {
    tw_property property = {name, "string", "", json_text(arena, value, "")};
    if (json_is_boolean(value)) {
        property.type = "bool";
        property.value = json_is_true(value) ? "true" : "false";
    } else if (json_is_number(value)) {
        char text[32];
        tw_text_format(text, sizeof text, "%.15g", json_number_value(value));
        property.type = json_is_integer(value) ? "int" : "float";
        property.value = tw_arena_strdup(arena, text);
    } else if (json_is_array(value)) {
        property.type = "list";
        property.members = from_json_list(arena, value);
    } else if (json_is_object(value)) {
        property.type = "class";
        tw_properties *members = &property.members;
        members->items = tw_arena_alloc(arena, json_object_size(value), sizeof(tw_property));
        const char *key;
        json_t *member;
        json_object_foreach (value, key, member)
            members->items[members->count++] =
                from_json_value(arena, tw_arena_strdup(arena, key), member);
    }
    return property;
}

static tw_properties from_json_list(tw_arena *arena, const json_t *list) {
    size_t count = json_array_size(list);
    tw_properties properties = {tw_arena_alloc(arena, count, sizeof(tw_property)), count};
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(list, i);
        tw_property *property = &properties.items[i];
        *property = from_json_value(arena, json_text(arena, json_object_get(item, "name"), ""),
                                    json_object_get(item, "value"));
        property->type = json_text(arena, json_object_get(item, "type"), property->type);
        property->type_name =
            json_text(arena, json_object_get(item, "propertyType"),
                      json_text(arena, json_object_get(item, "propertytype"), ""));
    }
    return properties;
}

/* Shared members make a class small in memory however vast it is to walk, so this walks it once. */
static bool is_within_limits(tw_properties properties, int depth, size_t *values) {
    *values += properties.count;
    if (*values > TW_TILED_MAX_CLASS_VALUES || depth > TW_MAP_MAX_DEPTH) return false;
    TW_EACH (property, &properties)
        if (!is_within_limits(property->members, depth + 1, values)) return false;
    return true;
}

static bool allows(const json_t *definition, const char *use) {
    const json_t *uses = json_object_get(definition, "useAs");
    for (size_t i = 0; i < json_array_size(uses); i++) {
        const char *allowed = json_string_value(json_array_get(uses, i));
        if (allowed && strcmp(allowed, use) == 0) return true;
    }
    return !uses;
}

static const json_t *find_definition(const json_t *classes, const char *name, const char *use) {
    const json_t *named = json_object_get(classes, name);
    for (size_t i = 0; i < json_array_size(named); i++)
        if (allows(json_array_get(named, i), use)) return json_array_get(named, i);
    return NULL;
}

static tw_status read_class(tw_tiled_reader *reader, const json_t *definition, const char *name,
                            tw_place place, known_class *known, tw_error *err) {
    if (reader->depth < TW_MAP_MAX_DEPTH) {
        tw_properties own =
            from_json_list(&reader->map->arena, json_object_get(definition, "members"));
        size_t values = 0;
        if (is_within_limits(own, 0, &values)) {
            reader->depth++;
            tw_status status =
                merge(reader, place, own, (tw_properties){0}, false, &known->defaults, err);
            reader->depth--;
            TW_TRY(status);
            values = 0;
            known->complete = is_within_limits(known->defaults, 0, &values);
        }
    }
    if (known->complete) return TW_OK;
    return tw_fail_at(err, TW_ERR_LIMIT, place,
                      "class %s is past the limit of %d values nested %d deep", name,
                      TW_TILED_MAX_CLASS_VALUES, TW_MAP_MAX_DEPTH);
}

tw_status tw_tiled_class_defaults(tw_tiled_reader *reader, const char *class_name, const char *use,
                                  tw_properties *out, tw_error *err) {
    if (*class_name && !reader->project_sought) {
        reader->project_sought = true;
        TW_TRY(tw_project_read_classes(reader->map, &reader->class_definitions, err));
    }
    const json_t *definition =
        *class_name ? find_definition(reader->class_definitions, class_name, use) : NULL;
    if (!definition) {
        *out = (tw_properties){0};
        return TW_OK;
    }
    tw_place place = {json_string_value(json_object_get(definition, "file")), 0};
    known_class *known = tw_table_get(&reader->classes, (uintptr_t)definition);
    if (!known) {
        known = tw_tiled_scratch(reader, sizeof *known);
        tw_table_put(&reader->classes, (uintptr_t)definition, known);
        TW_TRY(read_class(reader, definition, class_name, place, known, err));
    }
    if (!known->complete)
        return tw_fail_at(err, TW_ERR_FORMAT, place, "class %s contains itself", class_name);
    *out = known->defaults;
    return TW_OK;
}

tw_status tw_tiled_classed(tw_tiled_reader *reader, const tw_tiled_node *owner, const char *use,
                           const char **class_name, tw_properties *out, tw_error *err) {
    *class_name = tw_tiled_text(reader, owner, "class");
    tw_properties defaults;
    TW_TRY(tw_tiled_class_defaults(reader, *class_name, use, &defaults, err));
    return tw_tiled_override(reader, owner->place, tw_tiled_own_properties(reader, owner), defaults,
                             out, err);
}
