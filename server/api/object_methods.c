#include "api/api.h"
#include "api/objects.h"

enum { WORK_PER_DESCRIPTION = 300, MAX_FOUND = 2000 };

static bool fits(const json_t *params, const char *name, const char *text) {
    return strcmp(tw_rpc_text(params, name, text), text) == 0;
}

static tw_status run_find(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_caller *caller = context;
    tw_world *world;
    TW_TRY(tw_api_world(caller, params, &world, err));
    const char *name = tw_rpc_text(params, "name", NULL),
               *class = tw_rpc_text(params, "class", NULL);
    size_t skip = (size_t)tw_rpc_number(params, "skip", 0), seen = 0;
    *result = json_array();
    TW_EACH (layer, &world->map->layers) {
        if (!fits(params, "layer", layer->name) && !fits(params, "layer", layer->path)) continue;
        caller->work += layer->object_count;
        for (size_t i = 0; i < layer->object_count && json_array_size(*result) < MAX_FOUND; i++) {
            const tw_object *object = &layer->objects[i];
            if ((name && strcmp(name, object->name) != 0) ||
                (class && strcmp(class, object->class_name) != 0) || seen++ < skip)
                continue;
            json_array_append_new(*result, tw_objects_describe(world->map, layer, object));
            caller->work += WORK_PER_DESCRIPTION;
        }
    }
    return TW_OK;
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    json_t *found;
    TW_TRY(run_find(context, params, &found, err));
    json_t *first = json_incref(json_array_get(found, 0));
    json_decref(found);
    if (!first)
        return tw_fail(err, TW_ERR_NOT_FOUND, "the map has no object named \"%s\"",
                       tw_rpc_text(params, "name", ""));
    *result = first;
    return TW_OK;
}

static tw_status run_info(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    TW_TRY(tw_api_world(context, params, &world, err));
    const tw_map *map = world->map;
    *result =
        json_pack("{s:s, s:i, s:i, s:i, s:i, s:o}", "name", map->name, "x", map->cells.left, "y",
                  map->cells.top, "width", tw_rect_width(map->cells), "height",
                  tw_rect_height(map->cells), "properties", tw_objects_properties(map->properties));
    return TW_OK;
}

const tw_method tw_object_methods[] = {
    {.name = "object.find",
     .summary = "Up to 2,000 of the objects drawn on the map. `x` and `y` are the middle of each.",
     .example = "class=player_spawn",
     .returns = TW_OBJECT_TYPE "[]",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM,
                {"name", TW_PARAM_TEXT, false, 0, 255, "Only those with this name."},
                {"class", TW_PARAM_TEXT, false, 0, 255, "Only those of this class."},
                {"layer", TW_PARAM_TEXT, false, 0, 1000, "Only those on this layer."},
                {"skip", TW_PARAM_INTEGER, false, 0, INT32_MAX, "How many to pass over."}},
     .run = run_find},
    {.name = "object.get",
     .summary = "The first object with a name.",
     .example = "name=spawn",
     .returns = TW_OBJECT_TYPE "?",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, {"name", TW_PARAM_TEXT, true, 1, 255, "Its name."}},
     .run = run_get},
    {.name = "map.info",
     .summary = "A map's name, its cells and its properties.",
     .example = "",
     .returns = "{name: string, x: integer, y: integer, width: integer, height: integer, "
                "properties: table<string, any>}",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM},
     .run = run_info},
    {0},
};
