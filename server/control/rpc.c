#include "control/rpc.h"

#include "base/text.h"

#include <math.h>

#define EACH_METHOD(method, rpc)                                                                   \
    for (const struct tw_rpc_table *table = (rpc)->tables;                                         \
         table < (rpc)->tables + TW_COUNT((rpc)->tables); table++)                                 \
        for (const tw_method *const *group_ = table->groups; group_ && *group_; group_++)          \
            for (const tw_method *method = *group_; method->name; method++)

/* The caller clears the list. */
static tw_method_list list_methods(const tw_rpc *rpc) {
    tw_method_list list = {0};
    EACH_METHOD (method, rpc) tw_vec_push(&list, method);
    if (rpc->added.list) rpc->added.list(rpc->added.context, &list);
    return list;
}

tw_status tw_rpc_find(const tw_rpc *rpc, const char *name, const tw_method **out, tw_error *err) {
    tw_method_list list = list_methods(rpc);
    size_t place = 0;
    while (place < list.count && strcmp(list.items[place]->name, name) != 0) place++;
    tw_status status = TW_OK;
    if (place < list.count) {
        *out = list.items[place];
    } else {
        tw_suggestion suggestion = {.typed = name};
        TW_EACH (method, &list) tw_suggestion_offer(&suggestion, (*method)->name);
        status = tw_fail(err, TW_ERR_ARGUMENT, "there is no method \"%.64s\"%s", name,
                         tw_suggestion_hint(&suggestion).text);
    }
    tw_vec_clear(&list);
    return status;
}

const tw_method *tw_rpc_row(const tw_method *group, const char *name) {
    for (; group->name; group++)
        if (strcmp(group->name, name) == 0) return group;
    return NULL;
}

const tw_param *tw_rpc_param(const tw_method *method, const char *name) {
    TW_EACH_PARAM (param, method)
        if (strcmp(param->name, name) == 0) return param;
    return NULL;
}

const char *tw_rpc_text(const json_t *params, const char *name, const char *absent) {
    const json_t *value = json_object_get(params, name);
    return json_is_string(value) ? json_string_value(value) : absent;
}

double tw_rpc_number(const json_t *params, const char *name, double absent) {
    const json_t *value = json_object_get(params, name);
    return json_is_number(value) ? json_number_value(value) : absent;
}

bool tw_rpc_flag(const json_t *params, const char *name, bool absent) {
    const json_t *value = json_object_get(params, name);
    return json_is_boolean(value) ? json_is_true(value) : absent;
}

bool tw_rpc_has(const json_t *params, const char *name) {
    const json_t *value = json_object_get(params, name);
    return value && !json_is_null(value);
}

int tw_rpc_choice(const char *choices, const char *text) {
    for (int place = 0; *choices; place++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(text) && memcmp(choices, text, length) == 0) return place;
        choices += length + (choices[length] == '|');
    }
    return -1;
}

static tw_status check_text(const tw_param *param, const json_t *value, tw_error *err) {
    const char *text = json_string_value(value);
    if (param->choices) {
        if (text && tw_rpc_choice(param->choices, text) >= 0) return TW_OK;
        return tw_fail(err, TW_ERR_ARGUMENT, "%s must be one of %s", param->name, param->choices);
    }
    if (!text || (double)json_string_length(value) > param->high || !tw_text_is_plain(text))
        return tw_fail(err, TW_ERR_ARGUMENT, "%s must be one line of text, of at most %.0f bytes",
                       param->name, param->high);
    if ((double)json_string_length(value) >= param->low) return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT, "%s must not be empty", param->name);
}

/* "a, b" is the list of "a" and "b". */
static json_t *split(const char *text) {
    json_t *list = json_array();
    while (*(text += strspn(text, ", "))) {
        size_t length = strcspn(text, ",");
        while (text[length - 1] == ' ') length--;
        json_array_append_new(list, json_stringn(text, length));
        text += length;
    }
    return list;
}

static tw_status check_value(const tw_param *param, const json_t *value, tw_error *err) {
    if (param->type == TW_PARAM_ANY) return TW_OK;
    if (param->type == TW_PARAM_BOOL) {
        if (json_is_boolean(value)) return TW_OK;
        return tw_fail(err, TW_ERR_ARGUMENT, "%s must be true or false", param->name);
    }
    if (param->type == TW_PARAM_OBJECT) {
        if (json_is_object(value)) return TW_OK;
        return tw_fail(err, TW_ERR_ARGUMENT, "%s must be an object of names and values",
                       param->name);
    }
    if (param->type == TW_PARAM_TEXT || param->type == TW_PARAM_PATH)
        return check_text(param, value, err);
    if (param->type == TW_PARAM_TEXTS) {
        if (!json_is_array(value))
            return tw_fail(err, TW_ERR_ARGUMENT, "%s must be a list of text", param->name);
        for (size_t i = 0; i < json_array_size(value); i++)
            TW_TRY(check_text(param, json_array_get(value, i), err));
        return TW_OK;
    }
    double number = json_number_value(value);
    bool whole = param->type == TW_PARAM_INTEGER;
    if (json_is_number(value) && number >= param->low && number <= param->high &&
        (!whole || number == floor(number)))
        return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT, "%s must be a %s from %.16g to %.16g", param->name,
                   whole ? "whole number" : "number", param->low, param->high);
}

tw_status tw_rpc_check(const tw_method *method, json_t *params, tw_error *err) {
    if (params && !json_is_object(params) && !(json_is_array(params) && !json_array_size(params)))
        return tw_fail(err, TW_ERR_ARGUMENT, "parameters go by name, in an object");
    const char *name;
    json_t *value;
    json_object_foreach (params, name, value) {
        const tw_param *known = tw_rpc_param(method, name);
        if (known) {
            if (known->type == TW_PARAM_TEXTS && json_is_string(value))
                json_object_set_new(params, name, value = split(json_string_value(value)));
            if (!json_is_null(value)) TW_TRY(check_value(known, value, err));
            continue;
        }
        tw_suggestion suggestion = {.typed = name};
        TW_EACH_PARAM (param, method) tw_suggestion_offer(&suggestion, param->name);
        if (!suggestion.best)
            return tw_fail(err, TW_ERR_ARGUMENT, "%s takes no parameters", method->name);
        return tw_fail(err, TW_ERR_ARGUMENT, "%s has no parameter \"%.64s\"%s", method->name, name,
                       tw_suggestion_hint(&suggestion).text);
    }
    TW_EACH_PARAM (param, method) {
        if (param->nullable && json_object_get(params, param->name)) continue;
        if (param->required && !tw_rpc_has(params, param->name))
            return tw_fail(err, TW_ERR_ARGUMENT, "%s needs %s, as in: %s %s", method->name,
                           param->name, method->name, method->example);
    }
    return TW_OK;
}

static tw_status run(const tw_rpc *rpc, const tw_method *wanted, json_t *params, json_t **result,
                     tw_error *err) {
    EACH_METHOD (method, rpc) {
        if (method != wanted) continue;
        TW_TRY(tw_rpc_check(method, params, err));
        return method->run(table->context, params, result, err);
    }
    return rpc->added.run(rpc->added.context, wanted->name, params, result, err);
}

tw_status tw_rpc_run(const tw_rpc *rpc, const tw_method *method, json_t *params, json_t **result,
                     tw_error *err) {
    tw_status status = run(rpc, method, params, result, err);
    if (rpc->witness.after) rpc->witness.after(rpc->witness.context, method, params, status);
    return status;
}

static json_t *describe_param(const tw_param *param) {
    const char *type = TW_PARAM_TYPE_NAMES;
    for (tw_param_type i = 0; i < param->type; i++) type += strcspn(type, "|") + 1;
    return json_pack("{s:s, s:s%, s:b, s:s, s:s*}", "name", param->name, "type", type,
                     strcspn(type, "|"), "required", param->required, "summary", param->summary,
                     "choices", param->choices);
}

json_t *tw_rpc_describe(const tw_rpc *rpc, const tw_method *only) {
    json_t *list = json_array();
    tw_method_list methods = list_methods(rpc);
    TW_EACH (each, &methods) {
        const tw_method *method = *each;
        if (only && method != only) continue;
        json_t *params = json_array();
        TW_EACH_PARAM (param, method) json_array_append_new(params, describe_param(param));
        json_array_append_new(list,
                              json_pack("{s:s, s:s, s:o, s:s++}", "name", method->name, "summary",
                                        method->summary, "params", params, "example", method->name,
                                        *method->example ? " " : "", method->example));
    }
    tw_vec_clear(&methods);
    return list;
}
