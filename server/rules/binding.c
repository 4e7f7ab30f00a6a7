#include "rules/binding.h"

#include "base/text.h"
#include "rules/tables.h"
#include "rules/values.h"

enum { CALL_INSTRUCTIONS = 40 };

bool tw_binding_is_option(const tw_param *param) {
    return !param->required && strcmp(param->name, "map") != 0;
}

static void check_phase(lua_State *lua, const tw_method *row) {
    tw_vm_phase phase = tw_vm_of(lua)->turn->phase;
    if (phase == TW_VM_LOADING && row->effect != TW_DEFINES)
        tw_vm_raise(lua,
                    "tw.%s cannot be called at the top level, which only defines; call it in "
                    "tw.on.load",
                    row->name);
    if (phase != TW_VM_LOADING && row->effect == TW_DEFINES)
        tw_vm_raise(lua, "tw.%s can be called only at the top level", row->name);
    if (phase == TW_VM_ASKED && row->effect != TW_READS)
        tw_vm_raise(lua, "tw.%s cannot be called from a veto, which may only read", row->name);
}

static void put_param(lua_State *lua, int index, const tw_method *row, const tw_param *param,
                      json_t *params) {
    if (lua_isfunction(lua, index))
        tw_vm_raise(lua, "tw.%s: %s cannot be a function; a handler is given by its name",
                    row->name, param->name);
    tw_values_put(lua, index, TW_VALUES_EXACT, params, param->name);
    if (param->type != TW_PARAM_TEXTS) return;
    const json_t *value = json_object_get(params, param->name);
    if (json_is_object(value) && !json_object_size(value))
        json_object_set_new(params, param->name, json_array());
}

static _Noreturn void refuse_option(lua_State *lua, const tw_method *row, const char *name) {
    tw_suggestion suggestion = {.typed = name};
    TW_EACH_PARAM (param, row)
        if (tw_binding_is_option(param)) tw_suggestion_offer(&suggestion, param->name);
    if (!suggestion.best) tw_vm_raise(lua, "tw.%s has no options", row->name);
    tw_vm_raise(lua, "tw.%s has no option \"%.64s\"%s", row->name, name,
                tw_suggestion_hint(&suggestion).text);
}

static void put_options(lua_State *lua, int table, const tw_method *row, json_t *params) {
    lua_Integer count = tw_tables_push_keys(lua, table);
    tw_tables_push_entries(lua, table);
    int entries = lua_gettop(lua);
    for (lua_Integer place = 1; place <= count || count < 0; place++) {
        if (count < 0 || lua_rawgeti(lua, entries - 1, place) != LUA_TSTRING)
            tw_vm_raise(lua, "tw.%s: options go by name, as in {name = value}", row->name);
        const char *name = lua_tostring(lua, -1);
        const tw_param *param = tw_rpc_param(row, name);
        if (!param) refuse_option(lua, row, name);
        if (param->required)
            tw_vm_raise(lua, "tw.%s: %s is an argument, and not an option", row->name, name);
        if (!tw_binding_is_option(param))
            tw_vm_raise(lua, "tw.%s: rules act on their own map, and name none", row->name);
        lua_rawget(lua, entries);
        put_param(lua, -1, row, param, params);
        lua_pop(lua, 1);
    }
}

static void put_arguments(lua_State *lua, const tw_method *row, json_t *params) {
    int given = lua_gettop(lua), taken = 0;
    TW_EACH_PARAM (param, row) {
        if (!param->required) continue;
        if (++taken > given || (lua_isnil(lua, taken) && !param->nullable))
            tw_vm_raise(lua, "tw.%s needs %s as argument %d", row->name, param->name, taken);
        if (lua_isnil(lua, taken))
            json_object_set_new(params, param->name, json_null());
        else
            put_param(lua, taken, row, param, params);
    }
    while (given > taken && lua_isnil(lua, given)) given--;
    if (given == taken) return;
    if (given > taken + 1 || !lua_istable(lua, given))
        tw_vm_raise(lua, "tw.%s takes %d argument%s, and then a table of options", row->name, taken,
                    taken == 1 ? "" : "s");
    put_options(lua, given, row, params);
}

/* Its upvalue is the row. */
static int call_row(lua_State *lua) {
    const tw_method *row = lua_touserdata(lua, lua_upvalueindex(1));
    tw_vm *vm = tw_vm_of(lua);
    check_phase(lua, row);
    size_t held = vm->held.count;
    json_t *params = tw_vm_hold(vm, json_object()), *result = NULL;
    put_arguments(lua, row, params);

    tw_caller caller = vm->caller;
    tw_error err;
    tw_status status = tw_rpc_check(row, params, &err);
    if (status == TW_OK) status = row->run(&caller, params, &result, &err);
    tw_vm_hold(vm, result);
    tw_vm_charge(lua, CALL_INSTRUCTIONS + caller.work);
    if (status == TW_ERR_NOT_FOUND || status == TW_ERR_BLOCKED) {
        lua_pushnil(lua);
        lua_pushstring(lua, err.message);
    } else if (status != TW_OK) {
        tw_vm_raise(lua, "tw.%s: %s", row->name, err.message);
    } else if (row->returns) {
        tw_values_push(lua, result);
    } else {
        lua_pushboolean(lua, true);
    }
    tw_vm_release(vm, held);
    return status == TW_OK ? 1 : 2;
}

static void bind_row(lua_State *lua, const tw_method *row) {
    int top = lua_gettop(lua);
    const char *name = row->name;
    for (const char *dot; (dot = strchr(name, '.')); name = dot + 1) {
        int parent = lua_gettop(lua);
        luaL_getsubtable(lua, parent, lua_pushlstring(lua, name, (size_t)(dot - name)));
    }
    lua_pushlightuserdata(lua, (void *)row);
    lua_pushcclosure(lua, call_row, 1);
    lua_setfield(lua, -2, name);
    lua_settop(lua, top);
}

void tw_binding_open(lua_State *lua) {
    for (const tw_method *const *group = tw_api_groups; *group; group++)
        for (const tw_method *row = *group; row->name; row++) bind_row(lua, row);
}
