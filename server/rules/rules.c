#include "rules/rules.h"

#include "base/log.h"
#include "rules/inside.h"
#include "rules/seal.h"
#include "rules/values.h"

#include <xxhash.h>

/* A veto cannot wait for the next tick, and there may be thousands in this one. So each has a
 * fraction of a call's instructions, and together they have a few calls' worth of their own. */
enum { VETOES_PER_BUDGET = 10, VETO_BUDGETS_PER_TICK = 4 };

void tw_rules_report(tw_rules *rules, const char *doing, const tw_error *err) {
    const tw_world *world = rules->caller.world;
    rules->stats.errors++;
    rules->caller.realm->scripts.errors++;
    rules->last_error = *err;
    if (tw_vm_may_log(&rules->logged, world))
        tw_log(TW_LOG_ERROR, "map %s: %s (%s)", world->map->name, err->message, doing);
}

/* What one entry into the rules takes and gives. */
typedef struct {
    const tw_program *program;
    const tw_happening *happening;
    tw_verdict *verdict;
    const char *name;
    const json_t *params;
    json_t *result;
    tw_error *refusal;
    bool refused;
} errand;

/* Runs the rules' own code, and adds to *spent. A failure is reported. */
static tw_status play(tw_rules *rules, tw_vm_phase phase, int64_t budget,
                      void (*body)(lua_State *, void *), errand *job, int64_t *spent,
                      tw_error *err) {
    tw_vm *vm = rules->program->vm;
    int64_t used = 0;
    job->program = rules->program;
    /* Else each call would collect the whole heap, only to fail. */
    tw_status status = vm->exhausted
                           ? tw_fail(err, TW_ERR_LIMIT,
                                     "tw.state has outgrown rules.memory_mb; reload with "
                                     "rules that trim it in tw.on.load, or with reset=true")
                           : tw_vm_run(vm, phase, budget, body, job, &used, err);
    *spent += used;
    if (!vm->turn) rules->stats.instructions += (uint64_t)used;
    rules->stats.calls++;
    rules->unchecked = rules->unsaved = true;
    if (status == TW_OK) return TW_OK;
    if (!tw_vm_names_a_line(err->message))
        tw_error_set(err, (tw_place){rules->program->script.path}, "%s", err->message);
    tw_rules_report(rules, job->name, err);
    return status;
}

typedef struct {
    int reference;
    void (*body)(lua_State *lua, void *context);
    void *context;
} keeping;

static void push_and_call(lua_State *lua, void *context) {
    const keeping *job = context;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->reference);
    job->body(lua, job->context);
}

static tw_status keep(tw_rules *rules, keeping job, tw_error *err) {
    return tw_vm_run(rules->program->vm, TW_VM_KEEPING, 0, push_and_call, &job, NULL, err);
}

tw_status tw_rules_with_state(tw_rules *rules, void (*body)(lua_State *lua, void *context),
                              void *context, tw_error *err) {
    return keep(rules, (keeping){rules->program->state, body, context}, err);
}

static void check_variables(lua_State *lua, void *unused) {
    (void)unused;
    tw_seal_check(lua);
}

void tw_rules_settle(tw_rules *rules) {
    tw_error err;
    if (rules->unchecked &&
        keep(rules, (keeping){rules->program->variables, check_variables}, &err) != TW_OK)
        tw_rules_report(rules, "between ticks", &err);
    rules->unchecked = false;
}

static void begin_tick(void *context) {
    tw_rules *rules = context;
    tw_rules_settle(rules);
    rules->told = rules->asked = 0;
    rules->late = false;
}

static void handle(lua_State *lua, void *context) {
    const errand *job = context;
    tw_program_handle(lua, job->program, job->happening, job->verdict);
}

static tw_status tell_now(tw_rules *rules, const tw_happening *happening, int64_t *spent,
                          tw_error *err) {
    int64_t budget = rules->config.instructions;
    if (happening->hook == TW_ON_LOAD) budget *= TW_PROGRAM_LOAD_BUDGETS;
    errand job = {.happening = happening, .name = tw_hook_rows[happening->hook].name};
    return play(rules, TW_VM_PLAYING, budget, handle, &job, spent, err);
}

static bool tell(void *context, const tw_happening *happening) {
    tw_rules *rules = context;
    if (rules->told >= rules->config.instructions) {
        rules->stats.late_ticks += !rules->late;
        rules->late = true;
        return false;
    }
    tw_error err;
    tell_now(rules, happening, &rules->told, &err);
    return true;
}

static void ask(void *context, const tw_happening *happening, tw_verdict *verdict) {
    tw_rules *rules = context;
    int64_t budget = rules->config.instructions;
    errand job = {
        .happening = happening, .verdict = verdict, .name = tw_hook_rows[happening->hook].name};
    tw_error err;
    if (rules->asked >= budget * VETO_BUDGETS_PER_TICK) {
        tw_error_set(&err, (tw_place){rules->program->script.path},
                     "vetoes have used up this tick's instructions (rules.instructions)");
        tw_rules_report(rules, job.name, &err);
    } else if (play(rules, TW_VM_ASKED, budget / VETOES_PER_BUDGET, handle, &job, &rules->asked,
                    &err) == TW_OK) {
        return;
    }
    verdict->refused = happening->hook != TW_ADJUST_DAMAGE;
}

tw_program *tw_rules_install(tw_rules *rules, tw_program *program) {
    tw_program *old = rules->program;
    rules->program = program;
    rules->unsaved = true;
    rules->caller.world->hooks.referee =
        (tw_referee){program->wanted, rules, begin_tick, tell, ask};
    return old;
}

tw_status tw_rules_start(const tw_script *script, const tw_rules_config *config, tw_caller caller,
                         const tw_bytes *state, tw_rules **out, tw_error *err) {
    tw_program *program;
    TW_TRY(tw_program_create(script, config, caller, state, &program, err));
    *out = tw_alloc(1, sizeof **out);
    **out = (tw_rules){*config, caller};
    tw_rules_install(*out, program);
    tw_prefab_adopt_catalog(caller.world, &program->catalog);
    return TW_OK;
}

tw_status tw_rules_create(const char *path, const tw_rules_config *config, tw_realm *realm,
                          tw_world *world, tw_rules **out, tw_error *err) {
    tw_script script;
    tw_script_init(&script, path);
    tw_status status = tw_rules_start(&script, config, (tw_caller){realm, world}, NULL, out, err);
    tw_script_clear(&script);
    return status;
}

static tw_happening loading(const tw_world *world, bool first, json_t *data) {
    return (tw_happening){TW_ON_LOAD, .more = json_pack("{s:b, s:s, s:O*}", "first", first, "map",
                                                        world->map->name, "data", data)};
}

tw_status tw_rules_copy(const tw_rules *original, tw_world *world, json_t *data, tw_rules **out,
                        tw_error *err) {
    TW_TRY(tw_rules_start(&original->program->script, &original->config,
                          (tw_caller){original->caller.realm, world}, NULL, out, err));
    tw_hooks_tell(&world->hooks, loading(world, true, data));
    return TW_OK;
}

void tw_rules_destroy(tw_rules *rules) {
    if (!rules) return;
    rules->caller.world->hooks.referee = (tw_referee){0};
    tw_program_destroy(rules->program);
    tw_ledger_clear(&rules->ledger);
    free(rules);
}

tw_status tw_rules_begin(tw_rules *rules, bool first, json_t *data, tw_error *err) {
    tw_happening load = loading(rules->caller.world, first, data);
    int64_t spent = 0;
    tw_status status = tell_now(rules, &load, &spent, err);
    json_decref(load.more);
    return status;
}

uint64_t tw_rules_fingerprint(const tw_rules *rules) {
    uint64_t hash = 0;
    TW_EACH (file, &rules->program->script.files)
        hash = XXH3_64bits_withSeed(file->text.items, file->text.count, hash);
    return hash;
}

tw_rules_stats tw_rules_statistics(const tw_rules *rules) {
    tw_rules_stats stats = rules->stats;
    stats.file = rules->program->script.path;
    stats.waiting = rules->caller.world->hooks.waiting.count;
    stats.dropped = rules->caller.world->hooks.dropped;
    stats.last_error = rules->last_error.message;
    stats.memory_bytes = rules->program->vm->memory_bytes;
    return stats;
}

const tw_method *tw_rules_added_methods(const tw_rules *rules) {
    return rules->program->added.rows.items;
}

static void call_method(lua_State *lua, void *context) {
    errand *job = context;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->program->methods);
    lua_getfield(lua, -1, job->name);
    lua_newtable(lua);
    tw_values_spread(lua, job->params);
    lua_call(lua, 1, 2);
    job->refused = !lua_toboolean(lua, -2) && lua_isstring(lua, -1);
    if (job->refused) tw_error_set(job->refusal, (tw_place){0}, "%s", lua_tostring(lua, -1));
    lua_pop(lua, 1);
    if (!job->refused && !lua_isnil(lua, -1)) job->result = tw_values_show(lua, "result");
}

tw_status tw_rules_call(tw_rules *rules, const tw_method *method, json_t *params, json_t **result,
                        tw_error *err) {
    TW_TRY(tw_rpc_check(method, params, err));
    errand job = {.name = method->name, .params = params, .refusal = err};
    int64_t spent = 0;
    TW_TRY(play(rules, TW_VM_PLAYING, rules->config.instructions, call_method, &job, &spent, err));
    if (job.refused) return TW_ERR_BLOCKED;
    *result = job.result;
    return TW_OK;
}
