#include "rules/rules.h"

#include "api/definitions.h"
#include "api/masks.h"
#include "base/log.h"
#include "rules/program.h"
#include "rules/seal.h"
#include "rules/state.h"
#include "rules/tables.h"
#include "rules/values.h"
#include "rules/weight.h"

#include <xxhash.h>

/* A veto cannot wait for the next tick, and there may be thousands in this one. So each has a
 * fraction of a call's instructions, and together they have a few calls' worth of their own. */
enum { VETOES_PER_BUDGET = 10, VETO_BUDGETS_PER_TICK = 4 };

struct tw_rules {
    tw_rules_config config;
    tw_caller caller;
    tw_program *program;
    int64_t told, asked; /* Instructions on this tick. */
    bool late;           /* This tick has been counted so. */
    bool unchecked;      /* Lua has run since its variables were last checked. */
    tw_rules_stats stats;
    tw_error last_error;
    tw_vm_quota logged;
    tw_ledger ledger;
    bool unsaved; /* Lua has run since the state was last collected. */
};

static void report(tw_rules *rules, const char *doing, const tw_error *err) {
    const tw_world *world = rules->caller.world;
    rules->stats.errors++;
    rules->caller.realm->scripts.errors++;
    rules->last_error = *err;
    if (tw_vm_may_log(&rules->logged, world))
        tw_log(TW_LOG_ERROR, "map %s: %s (%s)", world->map->name, err->message, doing);
}

/* What one entry into the rules takes and gives. */
typedef struct {
    const tw_program *program, *predecessor;
    const tw_happening *happening;
    tw_verdict *verdict;
    tw_buffer *dump;
    tw_state_walk *walk;
    tw_ledger *ledger;
    tw_ledger_notes *notes;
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
    report(rules, job->name, err);
    return status;
}

static tw_status keep(tw_rules *rules, void (*body)(lua_State *, void *), errand *job,
                      tw_error *err) {
    job->program = rules->program;
    return tw_vm_run(rules->program->vm, TW_VM_KEEPING, 0, body, job, NULL, err);
}

static void check_variables(lua_State *lua, void *context) {
    const errand *job = context;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->program->variables);
    tw_seal_check(lua);
}

static void put_variables_back(tw_rules *rules) {
    tw_error err;
    if (rules->unchecked && keep(rules, check_variables, &(errand){0}, &err) != TW_OK)
        report(rules, "between ticks", &err);
    rules->unchecked = false;
}

static void begin_tick(void *context) {
    tw_rules *rules = context;
    put_variables_back(rules);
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
        report(rules, job.name, &err);
    } else if (play(rules, TW_VM_ASKED, budget / VETOES_PER_BUDGET, handle, &job, &rules->asked,
                    &err) == TW_OK) {
        return;
    }
    verdict->refused = happening->hook != TW_ADJUST_DAMAGE;
}

static tw_status build(const tw_rules *rules, const tw_script *script, const tw_bytes *state,
                       tw_program **out, tw_error *err) {
    return tw_program_create(script, &rules->config, rules->caller, state, out, err);
}

/* Returns the program that was in place. */
static tw_program *install(tw_rules *rules, tw_program *program) {
    tw_program *old = rules->program;
    rules->program = program;
    rules->unsaved = true;
    rules->caller.world->hooks.referee =
        (tw_referee){program->wanted, rules, begin_tick, tell, ask};
    return old;
}

static tw_status create(const tw_script *script, const tw_rules_config *config, tw_caller caller,
                        const tw_bytes *state, tw_rules **out, tw_error *err) {
    tw_program *program;
    TW_TRY(tw_program_create(script, config, caller, state, &program, err));
    *out = tw_alloc(1, sizeof **out);
    **out = (tw_rules){*config, caller};
    install(*out, program);
    tw_prefab_adopt_catalog(caller.world, &program->catalog);
    return TW_OK;
}

tw_status tw_rules_create(const char *path, const tw_rules_config *config, tw_realm *realm,
                          tw_world *world, tw_rules **out, tw_error *err) {
    tw_script script;
    tw_script_init(&script, path);
    tw_status status = create(&script, config, (tw_caller){realm, world}, NULL, out, err);
    tw_script_clear(&script);
    return status;
}

static tw_happening loading(const tw_world *world, bool first, json_t *data) {
    return (tw_happening){TW_ON_LOAD, .more = json_pack("{s:b, s:s, s:O*}", "first", first, "map",
                                                        world->map->name, "data", data)};
}

tw_status tw_rules_copy(const tw_rules *original, tw_world *world, json_t *data, tw_rules **out,
                        tw_error *err) {
    TW_TRY(create(&original->program->script, &original->config,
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

/* From text that has been in force. */
static tw_status build_again(tw_rules *rules, const tw_script *script, const tw_bytes *state,
                             tw_program **out, tw_error *err) {
    rules->caller.world->redefining = true;
    tw_status status = build(rules, script, state, out, err);
    rules->caller.world->redefining = false;
    return status;
}

static void dump_state(lua_State *lua, void *context) {
    const errand *job = context;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->program->state);
    tw_state_dump(lua, job->walk, job->dump);
}

/* Appends all that can last, even on failure. */
static tw_status dump_leniently(tw_rules *rules, tw_buffer *out, tw_error *err) {
    tw_state_walk walk = {0};
    tw_status status = keep(rules, dump_state, &(errand){.dump = out, .walk = &walk}, err);
    tw_vec_clear(&walk.path);
    rules->ledger.irregular = walk.constant || *walk.fault.message;
    if (!*walk.fault.message) return status;
    *err = walk.fault;
    return TW_ERR_FORMAT;
}

tw_status tw_rules_dump(tw_rules *rules, tw_buffer *out, tw_error *err) {
    size_t start = out->count;
    tw_status status = dump_leniently(rules, out, err);
    if (status != TW_OK) out->count = start;
    return status;
}

static void collect_state(lua_State *lua, void *context) {
    const errand *job = context;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->program->state);
    tw_ledger_collect(job->ledger, lua, job->notes);
}

/* Returns what was left out, or "". */
static tw_error collect(tw_rules *rules) {
    tw_ledger_notes notes = {0};
    keep(rules, collect_state, &(errand){.ledger = &rules->ledger, .notes = &notes}, &notes.fault);
    const tw_world *world = rules->caller.world;
    if (*notes.sharing.message && tw_vm_may_log(&rules->logged, world))
        tw_log(TW_LOG_WARNING, "map %s: %s", world->map->name, notes.sharing.message);
    return notes.fault;
}

static void update_ledger(tw_rules *rules) {
    if (!rules->unsaved) return;
    rules->unsaved = false;
    tw_error fault = collect(rules);
    if (*fault.message && strcmp(fault.message, rules->last_error.message) != 0)
        report(rules, "left out of the save", &fault);
}

/* Checks that the state can last, and sees that there is a copy of it to go back to. Rules that are
 * saved have one in their ledger, which knows what is in it; then `dump` stays empty. */
static tw_status secure_state(tw_rules *rules, tw_buffer *dump, tw_error *err) {
    if (rules->ledger.root) update_ledger(rules);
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

static void hand_back_state(lua_State *lua, void *context) {
    enum { OLD = 1, NEW };
    const errand *job = context;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->predecessor->state);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->program->state);
    tw_ledger_revert(job->ledger, lua);
    tw_tables_take_over(lua, OLD, NEW);
}

/* For a program whose state has been taken over, from the copy that secure_state has seen to. */
static void reinstate(tw_rules *rules, tw_program *old, const tw_buffer *dump) {
    tw_error never; /* The records are our own. */
    if (!dump->count)
        keep(rules, hand_back_state, &(errand){.predecessor = old, .ledger = &rules->ledger},
             &never);
    tw_program_reinstate(old, dump->count ? &(tw_bytes){dump->items, dump->count} : NULL);
}

/* The world has let go of the old definitions, so the old text makes them again, and those of
 * operators go on top. */
static void go_back(tw_rules *rules, tw_program *old, tw_buffer *dump, tw_bytes operators) {
    if (old->vm == rules->program->vm) reinstate(rules, old, dump);
    tw_program_destroy(install(rules, old));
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
    tw_program *old = install(rules, program);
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
    tw_program_destroy(install(rules, program));
    return TW_OK;
}

void tw_rules_collect(tw_rules *rules, tw_record_sink sink) {
    update_ledger(rules);
    tw_ledger_send(&rules->ledger, sink);
}

void tw_rules_recall(tw_rules *rules, tw_bytes key, tw_bytes value) {
    tw_ledger_recall(&rules->ledger, key, value);
}

static void restore_state(lua_State *lua, void *context) {
    const errand *job = context;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->program->state);
    tw_state_restore(lua, -1, tw_buffer_bytes(job->dump));
}

tw_status tw_rules_resume(tw_rules *rules, tw_error *err) {
    tw_buffer dump = {0};
    tw_ledger_join(&rules->ledger, &dump);
    if (!dump.count) return TW_OK;
    tw_vm *vm = rules->program->vm;
    vm->apart = true;
    tw_status status = keep(rules, restore_state, &(errand){.dump = &dump}, err);
    if (status == TW_OK) collect(rules); /* The first collection looks at everything. */
    vm->apart = false;
    tw_vm_allow_growth(vm, 0); /* So that a load hook can trim a state that is too large. */
    tw_vec_clear(&dump);
    return status;
}

/* Vetoes that are asked between steps count towards the tick before. */
static void archive_budgets(tw_archive *archive, tw_rules *rules) {
    TW_ARCHIVE_WITHIN(archive, 3, rules->asked, 0, INT64_MAX / 2);
    TW_ARCHIVE(archive, 4, rules->program->vm->exhausted);
}

void tw_rules_settle(tw_rules *rules) {
    put_variables_back(rules);
}

void tw_rules_write(tw_rules *rules, tw_archive *archive) {
    put_variables_back(rules);
    TW_ARCHIVE_PART (part, archive, 1, true) tw_script_archive(part, &rules->program->script);
    tw_error left_out;
    TW_ARCHIVE_PART (part, archive, 2, true) dump_leniently(rules, part->out, &left_out);
    archive_budgets(archive, rules);
}

tw_status tw_rules_read(tw_archive *archive, const tw_rules_config *config, tw_realm *realm,
                        tw_world *world, tw_rules **out, tw_error *err) {
    tw_script script = {0};
    TW_ARCHIVE_PART (part, archive, 1, true) tw_script_archive(part, &script);
    tw_bytes state = tw_archive_bytes(archive, 2, (tw_bytes){0});
    tw_status status = tw_archive_require(archive, script.path, "rules have no text")
                           ? create(&script, config, (tw_caller){realm, world}, &state, out, err)
                           : tw_fail(err, TW_ERR_FORMAT, "the rules are damaged");
    tw_script_clear(&script);
    if (status == TW_OK) archive_budgets(archive, *out);
    return status;
}

tw_status tw_rules_swap(tw_rules *rules, const char *path, tw_error *err) {
    tw_program *program;
    tw_buffer dump = {0};
    tw_status status = build_successor(rules, path, false, &dump, &program, err);
    tw_vec_clear(&dump);
    TW_TRY(status);
    tw_program_destroy(install(rules, program));
    tw_prefab_adopt_catalog(rules->caller.world, &program->catalog);
    return TW_OK;
}

typedef struct {
    int state;
    size_t most, bytes;
} weighing;

static void weigh_state(lua_State *lua, void *context) {
    weighing *job = context;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->state);
    job->bytes = tw_weight_of(lua, job->most);
}

size_t tw_rules_weigh(tw_rules *rules, size_t most) {
    weighing job = {rules->program->state, most};
    tw_error never;
    tw_vm_run(rules->program->vm, TW_VM_KEEPING, 0, weigh_state, &job, NULL, &never);
    return job.bytes;
}

/* Makes the value on top of the stack the errand's result. */
static void take_result(lua_State *lua, errand *job, const char *name) {
    json_t *holder = tw_vm_hold(tw_vm_of(lua), json_object());
    tw_values_put(lua, -1, TW_VALUES_SHOWN, holder, name);
    job->result = json_incref(json_object_get(holder, name));
}

/* Replaces the value on top of the stack with its part that `key` spells as text or a number. */
static void step_into(lua_State *lua, const char *key, size_t length) {
    int whole = lua_gettop(lua), entries = whole + 1;
    if (lua_istable(lua, whole)) {
        tw_tables_push_entries(lua, whole);
        const char *text = lua_pushlstring(lua, key, length);
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, entries) == LUA_TNIL && lua_stringtonumber(lua, text))
            lua_rawget(lua, entries);
    } else {
        lua_pushnil(lua);
    }
    lua_replace(lua, whole);
    lua_settop(lua, whole);
}

static void show_state(lua_State *lua, void *context) {
    errand *job = context;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->program->state);
    for (const char *key = job->name; *(key += strspn(key, ".")); key += strcspn(key, "."))
        step_into(lua, key, strcspn(key, "."));
    if (!lua_isnil(lua, -1)) take_result(lua, job, *job->name ? job->name : "tw.state");
}

tw_status tw_rules_show(tw_rules *rules, const char *path, json_t **out, tw_error *err) {
    /* It has a budget, since a table that is in many places is written out in each. */
    errand job = {rules->program, .name = path};
    tw_status status = tw_vm_run(rules->program->vm, TW_VM_ASKED, rules->config.instructions,
                                 show_state, &job, NULL, err);
    if (status == TW_ERR_LIMIT)
        return tw_fail(err, status, "that is too much to show at once; name a part with `path`");
    TW_TRY(status);
    if (!job.result) return tw_fail(err, TW_ERR_NOT_FOUND, "there is no tw.state.%s", path);
    *out = job.result;
    return TW_OK;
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
    if (!job->refused && !lua_isnil(lua, -1)) take_result(lua, job, "result");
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
