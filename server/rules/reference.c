#include "rules/reference.h"

#include "rules/binding.h"

/* As the Lua language server spells each tw_param_type. */
static const char *const type_names[] = {[TW_PARAM_TEXT] = "string",
                                         [TW_PARAM_PATH] = "string",
                                         [TW_PARAM_TEXTS] = "string[]|string",
                                         [TW_PARAM_INTEGER] = "integer",
                                         [TW_PARAM_NUMBER] = "number",
                                         [TW_PARAM_BOOL] = "boolean",
                                         [TW_PARAM_OBJECT] = "table<string, any>",
                                         [TW_PARAM_ANY] = "any"};

static void print_type(FILE *out, const tw_param *param) {
    if (!param->choices) {
        fputs(type_names[param->type], out);
        return;
    }
    bool several = param->type == TW_PARAM_TEXTS;
    fputs(several ? "(\"" : "\"", out);
    for (const char *at = param->choices; *at; at++)
        fprintf(out, *at == '|' ? "\"%c\"" : "%c", *at);
    fputs(several ? "\")[]|string" : "\"", out);
}

static bool has_options(const tw_method *row) {
    TW_EACH_PARAM (param, row)
        if (tw_binding_is_option(param)) return true;
    return false;
}

static void print_call(FILE *out, const tw_method *row) {
    const char *comma = "";
    fprintf(out, "tw.%s(", row->name);
    TW_EACH_PARAM (param, row) {
        if (!param->required) continue;
        fprintf(out, "%s%s", comma, param->name);
        comma = ", ";
    }
    if (has_options(row)) fprintf(out, "%soptions", comma);
    fputc(')', out);
}

/* Prints the key, type and summary of each thing that the hook is given. */
static void print_keys(FILE *out, const tw_hook_row *row, const char *format) {
    const tw_hook_key *usual[] = {&row->entity, &row->other, &row->player, &row->amount,
                                  &row->text};
    for (size_t i = 0; i < TW_COUNT(usual) + TW_COUNT(row->more); i++) {
        const tw_hook_key *key = i < TW_COUNT(usual) ? usual[i] : &row->more[i - TW_COUNT(usual)];
        if (key->key) fprintf(out, format, key->key, key->type, key->summary);
    }
}

/* Calls `print` for each row. The first of those that share a table, such as `entity`, is told the
 * length of its name, and the others 0. */
static void print_rows(FILE *out, void (*print)(FILE *, const tw_method *, int table_length)) {
    tw_method_list rows = {0};
    for (const tw_method *const *group = tw_api_groups; *group; group++)
        for (const tw_method *row = *group; row->name; row++) tw_vec_push(&rows, row);
    TW_EACH (first, &rows) {
        if (!*first) continue;
        const char *name = (*first)->name;
        size_t length = strcspn(name, ".");
        for (const tw_method **row = first; row < rows.items + rows.count; row++) {
            if (!*row || strncmp((*row)->name, name, length + 1) != 0) continue;
            print(out, *row, row == first ? (int)length : 0);
            *row = NULL;
        }
    }
    tw_vec_clear(&rows);
}

static void describe_params(FILE *out, const tw_method *row, bool required) {
    TW_EACH_PARAM (param, row) {
        if (required ? !param->required : !tw_binding_is_option(param)) continue;
        fprintf(out, "- `%s%s` (`", required ? "" : "options.", param->name);
        print_type(out, param);
        fprintf(out, "`): %s\n", param->summary);
    }
}

static void describe_row(FILE *out, const tw_method *row, int table_length) {
    static const char *const effects[] = {[TW_CHANGES] = "",
                                          [TW_READS] = " Vetoes may call it.",
                                          [TW_DEFINES] = " For the top level only."};
    if (table_length) fprintf(out, "\n## tw.%.*s\n", table_length, row->name);
    fputs("\n### ", out);
    print_call(out, row);
    fprintf(out, "\n\n%s%s\n\n", row->summary, effects[row->effect]);
    describe_params(out, row, true);
    describe_params(out, row, false);
    fprintf(out, "- Returns `%s`.\n", row->returns ? row->returns : "true");
}

void tw_reference_print_manual(FILE *out) {
    fputs(
        "# Lua reference\n\n"
        "`tileward help lua` prints this page. [Rules](rules.md) shows how to use what is here, "
        "and covers\n`tw.state`, `tw.timers`, `tw.messages` and `tw.method`.\n\n"
        "Each function is also the [control method](control.md) of its name. It returns `nil` and "
        "a message\nif what it names does not exist or something is in the way, and raises an "
        "error for any other\nfailure. `options` may be left out. Positions and distances are in "
        "tiles, and times in seconds.\n\n"
        "## Hooks\n\n"
        "Each is given one table, `e`. A `can_` hook refuses by returning `false`, and may add a "
        "reason.\n",
        out);
    for (const tw_hook_row *row = tw_hook_rows; row < tw_hook_rows + TW_HOOK_COUNT; row++) {
        fprintf(out, "\n### tw.on.%s(e)\n\n%s\n\n", row->name, row->summary);
        print_keys(out, row, "- `e.%s` (`%s`): %s\n");
    }
    print_rows(out, describe_row);
}

static void annotate_params(FILE *out, const tw_method *row, bool required) {
    TW_EACH_PARAM (param, row) {
        if (required ? !param->required : !tw_binding_is_option(param)) continue;
        fprintf(out, required ? "---@param %s " : "---@field %s? ", param->name);
        print_type(out, param);
        fprintf(out, " # %s\n", param->summary);
    }
}

static void annotate_row(FILE *out, const tw_method *row, int table_length) {
    if (table_length && row->name[table_length])
        fprintf(out, "\ntw.%.*s = {}\n", table_length, row->name);
    if (has_options(row)) {
        fprintf(out, "\n---@class tw.options.%s\n", row->name);
        annotate_params(out, row, false);
    }
    fprintf(out, "\n---%s\n", row->summary);
    annotate_params(out, row, true);
    if (has_options(row)) fprintf(out, "---@param options? tw.options.%s\n", row->name);
    fprintf(out, "---@return %s result\n---@return string? failure\nfunction ",
            row->returns ? row->returns : "true");
    print_call(out, row);
    fputs(" end\n", out);
}

void tw_reference_print_annotations(FILE *out) {
    fputs("---@meta\n"
          "-- Annotations for the Lua language server, which `tileward help luals` prints.\n",
          out);
    for (const tw_hook_row *row = tw_hook_rows; row < tw_hook_rows + TW_HOOK_COUNT; row++) {
        fprintf(out, "\n---@class tw.e.%s\n", row->name);
        print_keys(out, row, "---@field %s %s # %s\n");
    }
    fputs("\n---@class tw.hooks\n", out);
    for (tw_hook hook = 0; hook < TW_HOOK_COUNT; hook++) {
        const tw_hook_row *row = &tw_hook_rows[hook];
        const char *results = hook == TW_ADJUST_DAMAGE ? ": number?"
                              : hook >= TW_CAN_ACT     ? ": (boolean?, string?)"
                                                       : "";
        fprintf(out, "---%s\n---@field %s? fun(e: tw.e.%s)%s\n", row->summary, row->name, row->name,
                results);
    }
    fputs("\n---@class tw.parameter\n"
          "---@field name string\n"
          "---@field type ",
          out);
    print_type(out, &(tw_param){.choices = TW_PARAM_TYPE_NAMES});
    fputs("\n---@field required? boolean\n"
          "---@field summary? string\n"
          "---@field min? number # Of a number, or of the bytes of text.\n"
          "---@field max? number\n"
          "---@field choices? string # All that text may be, such as \"red|blue\".\n\n"
          "tw = {}\n\n"
          "---@type tw.hooks\ntw.on = {}\n\n"
          "---@type table<string, fun(e: tw.e.timer)>\ntw.timers = {}\n\n"
          "---@type table<string, fun(e: tw.e.message)>\ntw.messages = {}\n\n"
          "---All that lasts: plain data only.\n---@type table\ntw.state = {}\n\n"
          "---Add a control method. It fails if `run` returns nil and a message.\n"
          "---@param name string\n"
          "---@param description {summary?: string, example?: string, params?: tw.parameter[]}\n"
          "---@param run fun(params: table<string, any>): any, string?\n"
          "function tw.method(name, description, run) end\n",
          out);
    print_rows(out, annotate_row);
}
