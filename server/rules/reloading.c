/* Putting a new program in place of the rules' own, and going back if it fails. */
#include "api/definitions.h"
#include "api/masks.h"
#include "rules/inside.h"
#include "rules/tables.h"

static tw_status build(const tw_rules *rules, const tw_script *script, const tw_bytes *state,
                       tw_program **out, tw_error *err) {
    return tw_program_create(script, &rules->config, rules->caller, state, out, err);
}

/* From text that has been in force. */
static tw_status build_again(tw_rules *rules, const tw_script *script, const tw_bytes *state,
                             tw_program **out, tw_error *err) {
    rules->caller.world->redefining = true;
    tw_status status = build(rules, script, state, out, err);
    rules->caller.world->redefining = false;
    return status;
}

/* Checks that the state can last, and sees that there is a copy of it to go back to. Rules that are
 * saved have one in their ledger, which knows what is in it; then `dump` stays empty. */
static tw_status secure_state(tw_rules *rules, tw_buffer *dump, tw_error *err) {
    if (rules->ledger.root) tw_rules_update_ledger(rules);
    if (rules->ledger.root && !rules->ledger.irregular && !rules->program->vm->exhausted)
        return TW_OK;
    tw_status status = tw_rules_dump(rules, dump, err);
    if (status != TW_OK)
        tw_error_set(err, (tw_place){0}, "%s; reset=true would drop the state", err->message);
    return status;
}

/* It takes over the state where that lies, unless constants in it must be left behind, or the
 * interpreter is full. */
static tw_status build_successor(tw_rules *rules, const char *path, bool reset, tw_buffer *dump,
                                 tw_program **out, tw_error *err) {
    if (!reset) TW_TRY(secure_state(rules, dump, err));
    tw_script script;
    tw_script_init(&script, path);
    tw_bytes state = tw_buffer_bytes(dump);
    tw_status status = reset || rules->ledger.irregular || rules->program->vm->exhausted
                           ? build(rules, &script, reset ? NULL : &state, out, err)
                           : tw_program_succeed(rules->program, &script, &rules->config, out, err);
    tw_script_clear(&script);
    return status;
}

/* Has the world take up a program's definitions, and the objects that those make entities of. */
static tw_status adopt(const tw_rules *rules, tw_program *program, tw_error *err) {
    tw_prefab_adopt_catalog(rules->caller.world, &program->catalog);
    return tw_api_populate(rules->caller.realm, rules->caller.world, err);
}

static void archive_operators_definitions(const tw_rules *rules, tw_archive archive) {
    tw_error set_aside;
    tw_api_archive_definitions(&archive, rules->caller.realm,
                               &(tw_keeping){rules->caller.world, TW_SAVING}, &set_aside);
}

typedef struct {
    const tw_ledger *ledger;
    const tw_program *predecessor;
} handing_back;

static void hand_back_state(lua_State *lua, void *context) {
    enum { NEW = 1, OLD };
    const handing_back *job = context;
    tw_ledger_revert(job->ledger, lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->predecessor->state);
    tw_tables_take_over(lua, OLD, NEW);
}

/* For a program whose state has been taken over, from the copy that secure_state has seen to. */
static void reinstate(tw_rules *rules, tw_program *old, const tw_buffer *dump) {
    tw_error never; /* The records are our own. */
    if (!dump->count)
        tw_rules_with_state(rules, hand_back_state, &(handing_back){&rules->ledger, old}, &never);
    tw_program_reinstate(old, dump->count ? &(tw_bytes){dump->items, dump->count} : NULL);
}

/* The world has let go of the old definitions, so the old text makes them again, and those of
 * operators go on top. */
static void go_back(tw_rules *rules, tw_program *old, tw_buffer *dump, tw_bytes operators) {
    if (old->vm == rules->program->vm) reinstate(rules, old, dump);
    tw_program_destroy(tw_rules_install(rules, old));
    tw_program *twin;
    tw_error ignored; /* It loaded once, and any object that does not fit was reported then. */
    if (build_again(rules, &old->script, NULL, &twin, &ignored) != TW_OK) return;
    tw_prefab_adopt_catalog(rules->caller.world, &twin->catalog);
    archive_operators_definitions(rules, tw_archive_reader(operators));
    tw_fields_finish(rules->caller.world); /* Else clients would lose some for a while. */
    tw_api_populate(rules->caller.realm, rules->caller.world, &ignored);
    tw_program_destroy(twin);
}

static tw_status try_successor(tw_rules *rules, tw_program *program, bool first, json_t *data,
                               tw_buffer *dump, tw_error *err) {
    tw_buffer operators = {0};
    archive_operators_definitions(rules, tw_archive_writer(&operators));
    tw_program *old = tw_rules_install(rules, program);
    tw_status status = adopt(rules, program, err);
    if (status == TW_OK) status = tw_rules_begin(rules, first, data, err);
    if (status == TW_OK)
        tw_program_destroy(old);
    else
        go_back(rules, old, dump, tw_buffer_bytes(&operators));
    tw_vec_clear(&operators);
    return status;
}

tw_status tw_rules_reload(tw_rules *rules, const char *path, bool reset, json_t *data,
                          tw_error *err) {
    tw_program *program;
    tw_buffer dump = {0};
    tw_status status = build_successor(rules, path, reset, &dump, &program, err);
    if (status == TW_OK) status = try_successor(rules, program, reset, data, &dump, err);
    if (status != TW_OK) tw_masks_forget_waiting(rules->caller.realm);
    tw_vec_clear(&dump);
    return status;
}

tw_status tw_rules_restore(tw_rules *rules, tw_bytes state, tw_error *err) {
    tw_program *program;
    TW_TRY(build_again(rules, &rules->program->script, &state, &program, err));
    tw_catalog_clear(&program->catalog); /* The world has its like already. */
    tw_program_destroy(tw_rules_install(rules, program));
    return TW_OK;
}

tw_status tw_rules_swap(tw_rules *rules, const char *path, tw_error *err) {
    tw_program *program;
    tw_buffer dump = {0};
    tw_status status = build_successor(rules, path, false, &dump, &program, err);
    tw_vec_clear(&dump);
    TW_TRY(status);
    tw_program_destroy(tw_rules_install(rules, program));
    tw_prefab_adopt_catalog(rules->caller.world, &program->catalog);
    return TW_OK;
}
