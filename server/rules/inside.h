/* What the files that make up rules.h share: rules.c runs hooks and methods, reloading.c changes
 * their text, saving.c writes and reads them, and showing.c looks at their state. */
#pragma once
#include "rules/program.h"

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

/* rules.c */

/* As tw_rules_create, from a script, and with the state that is dumped in `state`, or none. */
tw_status tw_rules_start(const tw_script *script, const tw_rules_config *config, tw_caller caller,
                         const tw_bytes *state, tw_rules **out, tw_error *err);

/* Makes a program the world's referee, and returns the one that was in place. */
tw_program *tw_rules_install(tw_rules *rules, tw_program *program);

/* Logs and counts an error. */
void tw_rules_report(tw_rules *rules, const char *doing, const tw_error *err);

/* Calls `body` with just the state on the stack. It has no budget, so it must run no Lua code. */
tw_status tw_rules_with_state(tw_rules *rules, void (*body)(lua_State *lua, void *context),
                              void *context, tw_error *err);

/* saving.c */

/* Collects the state, if Lua has run since it last was. */
void tw_rules_update_ledger(tw_rules *rules);
