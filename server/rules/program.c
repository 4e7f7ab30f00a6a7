#include "rules/program.h"

#include "base/text.h"
#include "rules/binding.h"
#include "rules/sandbox.h"
#include "rules/seal.h"
#include "rules/state.h"
#include "rules/tables.h"
#include "rules/values.h"

#include <assert.h>
#include <math.h>

static int refuse_state(lua_State *lua) {
    tw_vm_raise(lua, "tw.state cannot be used at the top level, which runs again at each reload; "
                     "fill it in tw.on.load");
}

/* Sets an empty table in `tw`, and leaves it on the stack. */
static void add_table(lua_State *lua, int tw, const char *name) {
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, tw, name);
}

static void open_globals(lua_State *lua, void *context) {
    static const luaL_Reg guard[] = {{"__index", refuse_state}, {"__newindex", refuse_state}, {0}};
    tw_program *program = context;
    tw_sandbox_open(lua, &program->script);
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    program->string_metatable = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_newtable(lua);
    int tw = lua_gettop(lua);
    tw_binding_open(lua);
    add_table(lua, tw, "on");
    add_table(lua, tw, "timers");
    add_table(lua, tw, "messages");
    add_table(lua, tw, "state");
    lua_newtable(lua);
    luaL_setfuncs(lua, guard, 0);
    lua_setmetatable(lua, -2);
    program->state = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    program->methods = luaL_ref(lua, LUA_REGISTRYINDEX);
    tw_added_open(lua, &program->added);
    lua_setfield(lua, tw, "method");
    lua_settop(lua, tw);
    lua_setglobal(lua, "tw");
}

static void run_top_level(lua_State *lua, void *context) {
    tw_script *script = &((tw_program *)context)->script;
    tw_error err;
    if (tw_script_compile(script, script->path + script->folder_length, lua, &err) != TW_OK)
        tw_vm_raise(lua, "%s", err.message);
    lua_call(lua, 0, 0);
}

/* Runs no metamethod, since no budget would bind that. */
static int push_field(lua_State *lua, int table, const char *name) {
    table = lua_absindex(lua, table);
    lua_pushstring(lua, name);
    return lua_rawget(lua, table);
}

static void check_hook_name(lua_State *lua, const char *name, int handler) {
    tw_suggestion suggestion = {.typed = name};
    for (tw_hook hook = 0; hook < TW_HOOK_COUNT; hook++) {
        if (strcmp(name, tw_hook_rows[hook].name) == 0) return;
        tw_suggestion_offer(&suggestion, tw_hook_rows[hook].name);
    }
    tw_vm_blame(lua, handler,
                lua_pushfstring(lua, "there is no hook tw.on.%s%s", name,
                                tw_suggestion_hint(&suggestion).text));
}

/* Pushes one of tw's tables of handlers, and returns whether it has any. */
static bool push_handlers(lua_State *lua, int tw, const char *name) {
    if (push_field(lua, tw, name) != LUA_TTABLE) tw_vm_raise(lua, "tw.%s must be a table", name);
    bool any = false;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1), any = true) {
        if (lua_type(lua, -2) != LUA_TSTRING || !lua_isfunction(lua, -1))
            tw_vm_raise(lua, "tw.%s must be a function, under a name",
                        tw_tables_push_path(lua, name, -2));
        if (strcmp(name, "on") == 0) check_hook_name(lua, lua_tostring(lua, -2), lua_gettop(lua));
    }
    return any;
}

static void find_handlers(lua_State *lua, tw_program *program, int tw) {
    push_handlers(lua, tw, "on");
    for (tw_hook hook = 0; hook < TW_HOOK_COUNT; hook++) {
        if (push_field(lua, -1, tw_hook_rows[hook].name) != LUA_TNIL) program->wanted |= 1U << hook;
        program->hooks[hook] = luaL_ref(lua, LUA_REGISTRYINDEX);
    }
    if (push_handlers(lua, tw, "messages")) program->wanted |= 1U << TW_ON_MESSAGE;
    program->messages = luaL_ref(lua, LUA_REGISTRYINDEX);
    push_handlers(lua, tw, "timers");
    program->timers = luaL_ref(lua, LUA_REGISTRYINDEX);
    program->wanted |= 1U << TW_ON_TIMER; /* One that nothing handles is a mistake to report. */
}

typedef struct {
    tw_program *program;
    const tw_bytes *state; /* What the state is to be, if either is given. */
    const tw_program *predecessor;
} finishing;

static void finish(lua_State *lua, void *context) {
    enum { STATE = 1, METHODS, GLOBALS, TW };
    const finishing *job = context;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->program->state);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->program->methods);
    lua_pushglobaltable(lua);
    if (push_field(lua, GLOBALS, "tw") != LUA_TTABLE) tw_vm_raise(lua, "tw must not be replaced");
    push_field(lua, TW, "state");
    lua_pushnil(lua);
    if (!lua_rawequal(lua, STATE, -2) || lua_next(lua, STATE)) refuse_state(lua);
    lua_pushnil(lua);
    lua_setmetatable(lua, STATE);
    find_handlers(lua, job->program, TW);
    tw_seal(lua, METHODS, STATE);
    job->program->variables = luaL_ref(lua, LUA_REGISTRYINDEX);
    if (job->state) tw_state_restore(lua, STATE, *job->state);
    if (!job->predecessor) return;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->predecessor->state);
    tw_tables_take_over(lua, STATE, lua_gettop(lua));
}

/* Lua knows its files by their paths from the script's folder. */
static void name_the_file(const tw_script *script, tw_error *err) {
    if (tw_text_starts_with(err->message, script->path) && script->folder_length) return;
    if (tw_vm_names_a_line(err->message))
        tw_error_set(err, (tw_place){0}, "%.*s%s", (int)script->folder_length, script->path,
                     err->message);
    else if (script->files.count)
        tw_error_set(err, (tw_place){script->path}, "%s", err->message);
}

/* Takes over a reference to `vm`. */
static tw_status load(tw_vm *vm, const tw_script *script, const tw_rules_config *config,
                      finishing job, tw_program **out, tw_error *err) {
    tw_program *program = job.program = tw_alloc(1, sizeof *program);
    program->vm = vm;
    tw_script_copy(&program->script, script);
    tw_added_init(&program->added, config->taken);
    vm->caller.catalog = &program->catalog;
    tw_vm_allow_growth(vm, vm->memory_bytes); /* A predecessor takes no room from the top level. */
    int64_t budget = (int64_t)config->instructions * TW_PROGRAM_LOAD_BUDGETS;
    tw_status status = tw_vm_run(vm, TW_VM_KEEPING, 0, open_globals, program, NULL, err);
    if (status == TW_OK)
        status = tw_vm_run(vm, TW_VM_LOADING, budget, run_top_level, program, NULL, err);
    if (status == TW_OK) status = tw_api_check_catalog(&program->catalog, err);
    /* Nothing may fail after this, which ends by taking a predecessor's state. */
    if (status == TW_OK) status = tw_vm_run(vm, TW_VM_KEEPING, 0, finish, &job, NULL, err);
    vm->caller.catalog = NULL;
    tw_vm_allow_growth(vm, 0); /* So that a load hook can trim a state that is too large. */
    if (status != TW_OK) {
        name_the_file(&program->script, err);
        tw_program_destroy(program);
        return status;
    }
    program->script.complete = true;
    *out = program;
    return TW_OK;
}

tw_status tw_program_create(const tw_script *script, const tw_rules_config *config,
                            tw_caller caller, const tw_bytes *state, tw_program **out,
                            tw_error *err) {
    return load(tw_vm_create(caller, config->memory_bytes), script, config,
                (finishing){.state = state}, out, err);
}

tw_status tw_program_succeed(tw_program *old, const tw_script *script,
                             const tw_rules_config *config, tw_program **out, tw_error *err) {
    tw_status status =
        load(tw_vm_retain(old->vm), script, config, (finishing){.predecessor = old}, out, err);
    if (status != TW_OK) tw_program_reinstate(old, NULL);
    return status;
}

static void reinstate(lua_State *lua, void *context) {
    const finishing *job = context;
    lua_newtable(lua); /* Functions hold their own globals, so this only kept the successor's. */
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    lua_pushliteral(lua, "");
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->program->string_metatable);
    lua_setmetatable(lua, -2);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->program->state);
    if (job->state) tw_state_restore(lua, -1, *job->state);
}

void tw_program_reinstate(tw_program *old, const tw_bytes *state) {
    tw_error err;
    tw_status status =
        tw_vm_run(old->vm, TW_VM_KEEPING, 0, reinstate, &(finishing){old, state}, NULL, &err);
    assert(status == TW_OK); /* The dump is our own. */
    (void)status;
    old->vm->exhausted = false; /* Whatever the successor took is garbage. */
}

static void let_go(const tw_program *program, const int *references, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (references[i]) luaL_unref(program->vm->lua, LUA_REGISTRYINDEX, references[i]);
}

void tw_program_destroy(tw_program *program) {
    if (!program) return;
    const int references[] = {program->state,   program->timers,    program->messages,
                              program->methods, program->variables, program->string_metatable};
    let_go(program, references, TW_COUNT(references));
    let_go(program, program->hooks, TW_HOOK_COUNT);
    tw_vm_drop(program->vm);
    tw_script_clear(&program->script);
    tw_added_clear(&program->added);
    tw_catalog_clear(&program->catalog);
    free(program);
}

static bool push_handler(lua_State *lua, const tw_program *program, const tw_happening *happening) {
    bool is_timer = happening->hook == TW_ON_TIMER;
    if (happening->name && (is_timer || happening->hook == TW_ON_MESSAGE)) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, is_timer ? program->timers : program->messages);
        tw_tables_push_entries(lua, -1);
        if (lua_getfield(lua, -1, happening->name) != LUA_TNIL) return true;
    }
    if (lua_rawgeti(lua, LUA_REGISTRYINDEX, program->hooks[happening->hook]) != LUA_TNIL)
        return true;
    if (is_timer)
        tw_vm_raise(lua, "a timer is due, but there is no function tw.timers.%s",
                    happening->name ? happening->name : "");
    return false;
}

static void set_number(lua_State *lua, const char *key, int64_t number) {
    if (!key) return;
    lua_pushinteger(lua, number);
    lua_setfield(lua, -2, key);
}

static void push_happening(lua_State *lua, const tw_happening *happening) {
    const tw_hook_row *row = &tw_hook_rows[happening->hook];
    lua_createtable(lua, 0, 5 + (int)json_object_size(happening->more));
    if (happening->entity) set_number(lua, row->entity.key, (int64_t)happening->entity);
    if (happening->other) set_number(lua, row->other.key, (int64_t)happening->other);
    if (happening->player) set_number(lua, row->player.key, happening->player);
    set_number(lua, row->amount.key, happening->amount);
    if (happening->name && row->text.key) {
        lua_pushstring(lua, happening->name);
        lua_setfield(lua, -2, row->text.key);
    }
    tw_values_spread(lua, happening->more);
}

/* The handler and its two results are on top of the stack. */
static void read_verdict(lua_State *lua, tw_hook hook, tw_verdict *verdict) {
    if (lua_isnil(lua, -2)) return;
    if (hook == TW_ADJUST_DAMAGE) {
        double amount = lua_type(lua, -2) == LUA_TNUMBER ? lua_tonumber(lua, -2) : NAN;
        if (isnan(amount)) tw_vm_blame(lua, -3, "adjust_damage must return a number, or nothing");
        verdict->amount = (int64_t)TW_CLAMP(amount, 0, INT32_MAX);
        return;
    }
    verdict->refused = !lua_toboolean(lua, -2);
    if (!verdict->refused || !lua_isstring(lua, -1)) return;
    tw_text_format(verdict->reason, sizeof verdict->reason, "%s", lua_tostring(lua, -1));
    tw_text_make_plain(verdict->reason);
}

void tw_program_handle(lua_State *lua, const tw_program *program, const tw_happening *happening,
                       tw_verdict *verdict) {
    if (!push_handler(lua, program, happening)) return;
    lua_pushvalue(lua, -1);
    push_happening(lua, happening);
    lua_call(lua, 1, 2);
    if (verdict) read_verdict(lua, happening->hook, verdict);
}
