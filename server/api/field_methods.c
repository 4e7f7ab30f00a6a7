#include "api/api.h"

#define VISIBILITIES "everyone|guild|owner|nobody"
#define FIELD_PARAM TW_NAME_PARAM("name", true, "The field.")

static tw_status run_define(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_caller *caller = context;
    tw_world *world;
    TW_TRY(tw_api_world(caller, params, &world, err));
    tw_field_rule field = {
        .visibility = (tw_visibility)tw_rpc_choice(VISIBILITIES, tw_rpc_text(params, "to", ""))};
    const char *name = tw_rpc_text(params, "name", "");
    tw_visibility before = tw_fields_visibility(&world->catalog, tw_name_of(name));
    TW_TRY(tw_api_define(caller, world, TW_FIELDS, params, &field, sizeof field, err));
    if (!caller->catalog) tw_fields_note_change(world, tw_fields_compare(before, field.visibility));
    return TW_OK;
}

static tw_status run_get(void *context, const json_t *params, json_t **result, tw_error *err) {
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    json_t *value = json_object_get(entity->fields.values, tw_rpc_text(params, "name", ""));
    *result = value ? json_incref(value) : json_null();
    return TW_OK;
}

static tw_status run_set(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_world *world;
    tw_entity *entity;
    TW_TRY(tw_api_entity(context, params, &world, &entity, err));
    json_t *change =
        json_pack("{s:O?}", tw_rpc_text(params, "name", ""), json_object_get(params, "value"));
    tw_status status = tw_fields_update(world, entity, change, err);
    ((tw_caller *)context)->work += entity->fields.bytes;
    json_decref(change);
    return status;
}

const tw_method tw_field_methods[] = {
    {.name = "field.define",
     .summary = "Say who is sent a field. One that is not defined is sent to nobody.",
     .example = "name=load to=everyone",
     .effect = TW_DEFINES,
     .params = {TW_MAP_PARAM,
                FIELD_PARAM,
                {"to", TW_PARAM_TEXT, true, 0, 16,
                 "Who is sent it. The owner of an entity that is in no guild stands for its guild.",
                 VISIBILITIES}},
     .run = run_define},
    {.name = "field.set",
     .summary = "Set a field of an entity.",
     .example = "id=1 name=load value=7",
     .params = {TW_MAP_PARAM,
                TW_ENTITY_PARAM,
                FIELD_PARAM,
                {"value", TW_PARAM_ANY, true, 0, 0,
                 "Any plain data. Null, or `nil`, removes the field.", .nullable = true}},
     .run = run_set},
    {.name = "field.get",
     .summary = "A field of an entity, or null.",
     .example = "id=1 name=load",
     .returns = "any",
     .effect = TW_READS,
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM, FIELD_PARAM},
     .run = run_get},
    {.name = "field.remove",
     .summary = "Remove a field from an entity, if it has it.",
     .example = "id=1 name=load",
     .params = {TW_MAP_PARAM, TW_ENTITY_PARAM, FIELD_PARAM},
     .run = run_set},
    {0},
};
