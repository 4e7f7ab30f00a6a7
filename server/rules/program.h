/* A script that has been loaded into an interpreter, and the ways into it. */
#pragma once
#include "rules/added.h"
#include "rules/rules.h"
#include "rules/script.h"

typedef struct {
    tw_vm *vm;
    tw_script script;
    tw_added added;
    tw_catalog catalog; /* What it has defined, until a world adopts that. */
    uint32_t wanted;    /* As in tw_referee. */
    /* References into the registry, or 0. Those of hooks are LUA_REFNIL where there is no handler.
     */
    int state, timers, messages, methods, hooks[TW_HOOK_COUNT];
    int variables, string_metatable;
} tw_program;

/* The top level and the load hook may take this many times the instructions of another call. */
enum { TW_PROGRAM_LOAD_BUDGETS = 20 };

/* Runs the top level of a copy of `script`, and then restores `state` unless that is NULL. It
 * changes nothing in the world. */
tw_status tw_program_create(const tw_script *script, const tw_rules_config *config,
                            tw_caller caller, const tw_bytes *state, tw_program **out,
                            tw_error *err);
void tw_program_destroy(tw_program *program);

/* The same, but in the interpreter of `old`, so as to take over its state with no copy. That must
 * be plain data with no constant in it. After a success, `old` may only be destroyed or reinstated.
 */
tw_status tw_program_succeed(tw_program *old, const tw_script *script,
                             const tw_rules_config *config, tw_program **out, tw_error *err);

/* Has a program go on in place of its successor, with the state that is dumped in `state`, unless
 * that is NULL. */
void tw_program_reinstate(tw_program *old, const tw_bytes *state);

/* Calls the handler of a happening, if there is one. It fills in `verdict`, unless that is NULL. */
void tw_program_handle(lua_State *lua, const tw_program *program, const tw_happening *happening,
                       tw_verdict *verdict);
