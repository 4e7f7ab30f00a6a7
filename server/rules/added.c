#include "rules/added.h"

#include "base/text.h"
#include "rules/values.h"

#include <float.h>

#define SUMMARY_PARAM                                                                              \
    { "summary", TW_PARAM_TEXT, false, 0, 1000 }

/* What `tw.method` is given is itself checked as the parameters of a row. */
static const tw_method method_form = {.name = "the description",
                                      .example = "",
                                      .params = {SUMMARY_PARAM,
                                                 {"example", TW_PARAM_TEXT, false, 0, 1000},
                                                 {"params", TW_PARAM_ANY}}};

static const tw_method param_form = {
    .name = "a parameter",
    .example = "{name = \"guild\", type = \"text\"}",
    .params = {TW_NAME_PARAM("name", true, NULL),
               {"type", TW_PARAM_TEXT, true, .choices = TW_PARAM_TYPE_NAMES},
               {"required", TW_PARAM_BOOL},
               SUMMARY_PARAM,
               {"min", TW_PARAM_NUMBER, false, -DBL_MAX, DBL_MAX},
               {"max", TW_PARAM_NUMBER, false, -DBL_MAX, DBL_MAX},
               {"choices", TW_PARAM_TEXT, false, 1, 1000}}};

void tw_added_init(tw_added *added, tw_rpc taken) {
    *added = (tw_added){taken};
    tw_vec_extend(&added->rows, 1);
}

void tw_added_clear(tw_added *added) {
    tw_vec_clear(&added->rows);
    tw_arena_clear(&added->texts);
}

static const char *keep_text(tw_added *added, const json_t *form, const char *name,
                             const char *absent) {
    const char *text = tw_rpc_text(form, name, NULL);
    return text ? tw_arena_strdup(&added->texts, text) : absent;
}

static tw_status check_name(const char *name, tw_error *err) {
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.");
    if (length && length <= 64 && !name[length]) return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT, "\"%.64s\" must be 1 to 64 letters, digits, _ and .",
                   name);
}

static tw_status read_param(tw_added *added, json_t *form, const tw_method *row, tw_param *out,
                            tw_error *err) {
    enum { TEXT_BYTES = 1000 };
    TW_TRY(tw_rpc_check(&param_form, form, err));
    const char *name = keep_text(added, form, "name", "");
    TW_TRY(check_name(name, err));
    if (tw_rpc_param(row, name))
        return tw_fail(err, TW_ERR_ARGUMENT, "there is a parameter \"%s\" already", name);
    int type = tw_rpc_choice(TW_PARAM_TYPE_NAMES, tw_rpc_text(form, "type", ""));
    bool numeric = type == TW_PARAM_INTEGER || type == TW_PARAM_NUMBER;
    *out = (tw_param){name,
                      (tw_param_type)type,
                      tw_rpc_flag(form, "required", false),
                      tw_rpc_number(form, "min", numeric ? -0x1p53 : 0),
                      tw_rpc_number(form, "max", numeric ? 0x1p53 : TEXT_BYTES),
                      keep_text(added, form, "summary", ""),
                      keep_text(added, form, "choices", NULL)};
    return TW_OK;
}

/* Such as "guild=...", for each parameter that is required. */
static const char *make_example(tw_added *added, const tw_method *row) {
    char text[1000] = "";
    TW_EACH_PARAM (param, row) {
        size_t used = strlen(text);
        if (param->required)
            tw_text_format(text + used, sizeof text - used, "%s%s=...", used ? " " : "",
                           param->name);
    }
    return tw_arena_strdup(&added->texts, text);
}

static tw_status read_row(tw_added *added, const char *name, json_t *form, tw_method *row,
                          tw_error *err) {
    const tw_method *namesake;
    TW_TRY(check_name(name, err));
    if (tw_rpc_find(&added->taken, name, &namesake, err) == TW_OK ||
        tw_rpc_row(added->rows.items, name))
        return tw_fail(err, TW_ERR_ARGUMENT, "there is a method %s already", name);
    if (added->rows.count > TW_ADDED_MAX_METHODS)
        return tw_fail(err, TW_ERR_LIMIT, "rules add at most %d methods", TW_ADDED_MAX_METHODS);
    TW_TRY(tw_rpc_check(&method_form, form, err));
    *row = (tw_method){.name = tw_arena_strdup(&added->texts, name),
                       .summary = keep_text(added, form, "summary", ""),
                       .params = {TW_MAP_PARAM}};
    json_t *params = json_object_get(form, "params");
    bool empty = !params || (json_is_object(params) && !json_object_size(params));
    if (!(empty || json_is_array(params)) || json_array_size(params) >= TW_METHOD_MAX_PARAMS)
        return tw_fail(err, TW_ERR_ARGUMENT, "params must be a list of at most %d, each like %s",
                       TW_METHOD_MAX_PARAMS - 1, param_form.example);
    for (size_t i = 0; i < json_array_size(params); i++)
        TW_TRY(read_param(added, json_array_get(params, i), row, &row->params[i + 1], err));
    row->example = keep_text(added, form, "example", make_example(added, row));
    return TW_OK;
}

static int add_method(lua_State *lua) {
    tw_added *added = lua_touserdata(lua, lua_upvalueindex(2));
    tw_vm *vm = tw_vm_of(lua);
    if (vm->turn->phase != TW_VM_LOADING)
        tw_vm_raise(lua, "tw.method can be called only at the top level");
    const char *name = luaL_checkstring(lua, 1);
    luaL_checktype(lua, 2, LUA_TTABLE);
    luaL_checktype(lua, 3, LUA_TFUNCTION);
    json_t *holder = tw_vm_hold(vm, json_object());
    tw_values_put(lua, 2, TW_VALUES_EXACT, holder, "description");
    tw_method row;
    tw_error err;
    if (read_row(added, name, json_object_get(holder, "description"), &row, &err) != TW_OK)
        tw_vm_raise(lua, "tw.method: %s", err.message);
    lua_pushvalue(lua, 3);
    lua_setfield(lua, lua_upvalueindex(1), name);
    added->rows.items[added->rows.count - 1] = row;
    tw_vec_push(&added->rows, (tw_method){0});
    return 0;
}

void tw_added_open(lua_State *lua, tw_added *added) {
    lua_pushlightuserdata(lua, added);
    lua_pushcclosure(lua, add_method, 2);
}
