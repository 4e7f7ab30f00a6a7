/* What a node's game is told of the cluster's maps, and of its own instances' leases. */
#include "game/game.h"
#include "game/inputs.h"

#define NAME_PARAM(name)                                                                           \
    { name, TW_PARAM_TEXT, true, 1, TW_INSTANCE_MAX_NAME_BYTES }

static tw_status run_set(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result, (void)err;
    tw_roster_set(&((tw_game *)context)->realm.roster, json_object_get(params, "maps"));
    return TW_OK;
}

static tw_status run_numbers(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result, (void)err;
    tw_realm *realm = &((tw_game *)context)->realm;
    realm->last_instance_number = (uint64_t)tw_rpc_number(params, "after", 0);
    realm->roster.last_instance_number =
        realm->last_instance_number + (uint64_t)tw_rpc_number(params, "count", 0);
    return TW_OK;
}

static tw_status find(const tw_realm *realm, const json_t *params, bool planned, tw_instance **out,
                      tw_error *err) {
    *out = tw_instance_named(realm, tw_rpc_text(params, "name", ""));
    if (*out && !(planned && (*out)->world)) return TW_OK;
    return tw_fail(err, TW_ERR_NOT_FOUND, "there is no such instance");
}

static tw_status run_open(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_realm *realm = &((tw_game *)context)->realm;
    tw_instance *instance;
    TW_TRY(find(realm, params, true, &instance, err));
    tw_status status =
        tw_instance_open_from(realm, instance, tw_rpc_text(params, "source", ""), err);
    if (status != TW_OK) tw_instance_fail(realm, instance, err->message);
    return status;
}

static tw_status run_refuse(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_realm *realm = &((tw_game *)context)->realm;
    tw_instance *instance;
    TW_TRY(find(realm, params, true, &instance, err));
    tw_instance_fail(realm, instance, tw_rpc_text(params, "reason", ""));
    return TW_OK;
}

static tw_status run_end(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)result;
    tw_instance *instance;
    TW_TRY(find(&((tw_game *)context)->realm, params, false, &instance, err));
    instance->ending = true;
    return TW_OK;
}

const tw_method tw_roster_inputs[] = {
    {.name = "roster.set", .params = {{"maps", TW_PARAM_ANY, true}}, .run = run_set},
    {.name = "instance.numbers",
     .params = {TW_ID_PARAM("after", true, NULL), TW_ID_PARAM("count", true, NULL)},
     .run = run_numbers},
    {.name = "instance.open",
     .params = {NAME_PARAM("name"), NAME_PARAM("source")},
     .run = run_open},
    {.name = "instance.refuse",
     .params = {NAME_PARAM("name"), {"reason", TW_PARAM_TEXT, true, 0, sizeof(tw_error)}},
     .run = run_refuse},
    {.name = "instance.end", .params = {NAME_PARAM("name")}, .run = run_end},
    {0},
};
