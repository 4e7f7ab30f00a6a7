/* The rules' state for people to read. */
#include "rules/inside.h"
#include "rules/tables.h"
#include "rules/values.h"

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

typedef struct {
    const tw_program *program;
    const char *path;
    json_t *result;
} showing;

static void show_state(lua_State *lua, void *context) {
    showing *job = context;
    lua_rawgeti(lua, LUA_REGISTRYINDEX, job->program->state);
    for (const char *key = job->path; *(key += strspn(key, ".")); key += strcspn(key, "."))
        step_into(lua, key, strcspn(key, "."));
    if (!lua_isnil(lua, -1)) job->result = tw_values_show(lua, *job->path ? job->path : "tw.state");
}

tw_status tw_rules_show(tw_rules *rules, const char *path, json_t **out, tw_error *err) {
    /* It has a budget, since a table that is in many places is written out in each. */
    showing job = {rules->program, path};
    tw_status status = tw_vm_run(rules->program->vm, TW_VM_ASKED, rules->config.instructions,
                                 show_state, &job, NULL, err);
    if (status == TW_ERR_LIMIT)
        return tw_fail(err, status, "that is too much to show at once; name a part with `path`");
    TW_TRY(status);
    if (!job.result) return tw_fail(err, TW_ERR_NOT_FOUND, "there is no tw.state.%s", path);
    *out = job.result;
    return TW_OK;
}
