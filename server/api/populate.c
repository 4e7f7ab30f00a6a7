#include "api/objects.h"
#include "api/prefab_methods.h"
#include "base/text.h"
#include "map/parts.h"
#include "map/projection.h"

#include <inttypes.h>
#include <strings.h>

/* A world remembers each object that it has made an entity of by a hash of all that the map says of
 * it. So when the map or the rules are read again, an object that is as it was keeps its entity, or
 * stays without one if that has been removed; and one that has changed gets a new one. */

typedef struct {
    const tw_layer *layer;
    const tw_object *object;
    tw_point centre;
    uint64_t key, variant;
} candidate;

static uint64_t add_number(uint64_t hash, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return tw_mix(hash + bits);
}

/* Only the items of a list, which have no names, have an order. */
static uint64_t hash_properties(tw_properties properties) {
    uint64_t sum = 0;
    for (size_t i = 0; i < properties.count; i++) {
        const tw_property *it = &properties.items[i];
        uint64_t hash = tw_mix(tw_mix(*it->name ? tw_name_of(it->name) : i) + tw_name_of(it->type));
        double number;
        bool is_number = strcmp(it->type, "float") == 0 && tw_text_to_number(it->value, &number);
        hash = is_number ? add_number(hash, number) : tw_mix(hash + tw_name_of(it->value));
        sum += tw_mix(hash + hash_properties(it->members));
    }
    return sum;
}

/* Objects that have the same vary their prefab alike. */
static uint64_t variant_of(const tw_object *object, tw_rect box) {
    uint64_t hash = tw_mix(tw_name_of(object->class_name) + hash_properties(object->properties));
    return add_number(add_number(hash, (double)box.right - box.left), (double)box.bottom - box.top);
}

static candidate candidate_of(const tw_map *map, const tw_layer *layer, const tw_object *object) {
    tw_rect box = tw_map_object_box(map, layer, object);
    uint64_t variant = variant_of(object, box);
    tw_pixels at = tw_map_to_tiles(map, tw_parts_middle(box));
    uint64_t key = add_number(add_number(add_number(variant, at.x), at.y), object->rotation);
    const uint64_t parts[] = {object->id, object->shape, tw_name_of(object->name),
                              tw_name_of(layer->path)};
    for (size_t i = 0; i < TW_COUNT(parts); i++) key = tw_mix(key + parts[i]);
    for (size_t i = 0; i < object->point_count; i++) {
        tw_point corner = tw_nearest_position(object->points[i]);
        key = tw_mix(key) ^ tw_table_key(corner.x, corner.y);
    }
    return (candidate){layer, object, tw_parts_middle(box), key, variant};
}

/* Letter case is ignored, as in every property that the server reads. */
static const tw_param *param_named(const char *name) {
    /* The first two are the map and the prefab's own name. */
    for (const tw_param *param = TW_PREFAB_ROW->params + 2; param->name; param++)
        if (strcasecmp(param->name, name) == 0) return param;
    return NULL;
}

/* Editors make a property text unless they are told otherwise, so "500" will do for a number. */
static json_t *value_for(const tw_param *param, const tw_property *property) {
    double number;
    bool numeric = param->type == TW_PARAM_NUMBER || param->type == TW_PARAM_INTEGER;
    if (numeric && tw_text_to_number(property->value, &number)) return json_real(number);
    if (param->type == TW_PARAM_BOOL && strcasecmp(property->value, "true") == 0)
        return json_true();
    if (param->type == TW_PARAM_BOOL && strcasecmp(property->value, "false") == 0)
        return json_false();
    if (param->type == TW_PARAM_TEXT && !property->members.count)
        return json_string(property->value);
    return tw_objects_value(property);
}

static double body_side(int64_t units) {
    return (double)TW_CLAMP(units, TW_BIT_UNITS, TW_BODY_MAX_SIZE) / TW_TILE_UNITS;
}

static json_t *overrides_of(const tw_map *map, const candidate *each) {
    json_t *overrides = json_object(), *fields = json_object();
    tw_properties properties = each->object->properties;
    tw_rect box = tw_map_object_box(map, each->layer, each->object);
    if (!tw_rect_is_empty(box) && !tw_properties_find(properties, "size")) {
        json_object_set_new(overrides, "width",
                            json_real(body_side((int64_t)box.right - box.left)));
        json_object_set_new(overrides, "height",
                            json_real(body_side((int64_t)box.bottom - box.top)));
    }
    for (const tw_property *it = properties.items; it && it < properties.items + properties.count;
         it++) {
        const tw_param *param = param_named(it->name);
        /* A class in an editor gives each of its objects every property, filled in or not. */
        if (param && !*it->value && !it->members.count) continue;
        if (param && param->type != TW_PARAM_OBJECT)
            json_object_set_new(overrides, param->name, value_for(param, it));
        else if (strcasecmp(it->name, "guild") != 0)
            json_object_set_new(fields, it->name, tw_objects_value(it));
    }
    if (json_object_size(fields)) json_object_set(overrides, "fields", fields);
    json_decref(fields);
    return overrides;
}

/* A prefab as objects vary it. That takes far longer than spawning one, and most are alike. */
typedef struct {
    uint64_t variant;
    tw_prefab prefab; /* Its source is NULL until it is made. */
} varied;

enum { VARIED_KEPT = 64 };

typedef struct {
    const tw_map *map;
    const candidate *each;
} site;

static void name_the_object(void *context, tw_error *err) {
    const site *at = context;
    const tw_object *object = at->each->object;
    tw_error_set(err, (tw_place){at->map->path},
                 "object %" PRIu32 " (%.64s \"%.64s\" on layer %.64s): %s", object->id,
                 object->class_name, object->name, at->each->layer->path, err->message);
}

static tw_status vary(tw_realm *realm, const tw_world *world, const candidate *each, varied *kept,
                      tw_error *err) {
    if (kept->prefab.head.source && kept->variant == each->variant) return TW_OK;
    json_t *overrides = overrides_of(world->map, each);
    tw_prefab prefab;
    tw_caller caller = {realm, .locate = name_the_object, .site = &(site){world->map, each}};
    tw_status status =
        tw_api_vary_prefab(&caller, world, tw_prefab_kind_of(world, each->object->class_name),
                           overrides, &prefab, err);
    json_decref(overrides);
    if (status != TW_OK) return status;
    const tw_property *footprint = tw_properties_find(each->object->properties, "footprint");
    prefab.building.ignores_object = footprint && *footprint->value;
    json_decref(kept->prefab.head.source);
    *kept = (varied){each->variant, prefab};
    return TW_OK;
}

static tw_status place(tw_realm *realm, tw_world *world, const candidate *each, varied *kept,
                       tw_entity **out, tw_error *err) {
    const tw_object *object = each->object;
    char name[256];
    tw_text_format(name, sizeof name, "%s", object->name);
    tw_text_make_plain(name);
    tw_placement placement = {
        .position = each->centre, .name = name, .layer = each->layer, .object = object};
    const tw_property *guild = tw_properties_find(object->properties, "guild");
    if (guild && *guild->value)
        TW_TRY(tw_realm_found_guild(realm, guild->value, &placement.guild, err));
    TW_TRY(vary(realm, world, each, kept, err));
    if (!kept->prefab.fixed) tw_entity_find_room(world, kept->prefab.size, &placement.position);
    return tw_prefab_spawn(world, &kept->prefab, &placement, out, err);
}

static void *as_value(tw_entity_id id) {
    return (void *)(uintptr_t)id; // NOLINT(performance-no-int-to-ptr)
}

/* Removes the entities of objects that are not among `present`. */
static void remove_absent(tw_world *world, const tw_table *present) {
    tw_table kept = {0};
    void *id;
    for (size_t cursor = 0; (id = tw_table_next(&world->placed, &cursor));) {
        uint64_t key = world->placed.rows[cursor - 1].key;
        tw_entity *entity = tw_entity_get(world, (uintptr_t)id & ~TW_PLACED_FLEETING);
        if (tw_table_get(present, key))
            tw_table_put(&kept, key, id);
        else if (entity)
            tw_entity_remove(world, entity);
    }
    tw_table_clear(&world->placed);
    world->placed = kept;
}

tw_status tw_api_populate(tw_realm *realm, tw_world *world, tw_error *err) {
    TW_VEC(candidate) fresh = {0};
    tw_table present = {0};
    TW_EACH (layer, &world->map->layers) {
        for (size_t i = 0; i < layer->object_count; i++) {
            const tw_object *object = &layer->objects[i];
            if (!tw_prefab_kind_of(world, object->class_name)) continue;
            candidate each = candidate_of(world->map, layer, object);
            uint32_t twins = tw_table_get_number(&present, each.key);
            tw_table_put_number(&present, each.key, twins + 1);
            if (twins) tw_table_put_number(&present, each.key += twins, 1);
            if (!tw_table_get(&world->placed, each.key)) tw_vec_push(&fresh, each);
        }
    }
    size_t count = world->placed.count;
    remove_absent(world, &present);
    world->unsaved.placed |= fresh.count || world->placed.count != count;
    tw_status status = TW_OK;
    tw_vec_reserve(&world->entities, 1 + world->entity_count + fresh.count);
    varied *kept = tw_alloc(VARIED_KEPT, sizeof *kept);
    TW_EACH (each, &fresh) {
        tw_entity *entity;
        if (place(realm, world, each, &kept[each->variant % VARIED_KEPT], &entity, err) == TW_OK) {
            tw_table_put(&world->placed, each->key,
                         as_value(entity->id | (entity->lasting ? 0 : TW_PLACED_FLEETING)));
            continue;
        }
        name_the_object(&(site){world->map, each}, err);
        status = TW_ERR_FORMAT;
        break;
    }
    for (size_t i = 0; i < VARIED_KEPT; i++) json_decref(kept[i].prefab.head.source);
    free(kept);
    tw_vec_clear(&fresh);
    tw_table_clear(&present);
    return status;
}
