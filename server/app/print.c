#include "app/print.h"

#include "base/text.h"
#include "base/vec.h"
#include "control/rpc.h"

#include <math.h>
#include <utf8proc.h>

/* The caller frees the result. */
static char *cell_text(const json_t *value) {
    char number[40];
    tw_text_format(number, sizeof number, "%.10g", json_number_value(value));
    char *text = !value                  ? tw_strdup("")
                 : json_is_real(value)   ? tw_strdup(number)
                 : json_is_string(value) ? tw_strdup(json_string_value(value))
                                         : tw_allocated(json_dumps(value, TW_RPC_JSON_FLAGS));
    tw_text_make_plain(text);
    return text;
}

static int columns_of(const char *plain) {
    int columns = 0;
    for (utf8proc_int32_t point; *plain; columns += utf8proc_charwidth(point))
        plain += utf8proc_iterate((const uint8_t *)plain, -1, &point);
    return columns;
}

/* Takes over `rows`, a list of lists. */
static void print_aligned(FILE *out, json_t *rows) {
    TW_VEC(int) widths = {0};
    for (int pass = 0; pass < 2; pass++) {
        size_t y, x;
        json_t *row, *value;
        json_array_foreach (rows, y, row) {
            tw_vec_extend(&widths, json_array_size(row));
            json_array_foreach (row, x, value) {
                char *text = cell_text(value);
                int columns = columns_of(text);
                bool last = x + 1 == json_array_size(row);
                if (!last) widths.items[x] = TW_MAX(widths.items[x], columns);
                if (pass) fprintf(out, "%s%*s", text, last ? 0 : widths.items[x] - columns + 2, "");
                free(text);
            }
            if (pass) fputc('\n', out);
        }
    }
    tw_vec_clear(&widths);
    json_decref(rows);
}

static json_t *table_rows(json_t *objects) {
    json_t *header = json_array(), *rows = json_pack("[o]", header), *value, *object;
    const char *key;
    json_object_foreach (json_array_get(objects, 0), key, value)
        json_array_append_new(header, json_string(key));
    size_t y, x;
    json_array_foreach (objects, y, object) {
        json_t *row = json_array();
        json_array_foreach (header, x, value) {
            json_t *cell = json_object_get(object, json_string_value(value));
            json_array_append_new(row, cell ? json_incref(cell) : json_string(""));
        }
        json_array_append_new(rows, row);
    }
    return rows;
}

static bool is_table(const json_t *value) {
    return json_is_object(json_array_get(value, 0)) || json_is_array(json_array_get(value, 0));
}

static void add_named_rows(json_t *rows, const char *prefix, json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        char name[200];
        tw_text_format(name, sizeof name, "%s%s%s", prefix, *prefix ? "." : "", key);
        if (json_is_object(value))
            add_named_rows(rows, name, value);
        else if (*prefix || !is_table(value))
            json_array_append_new(rows, json_pack("[s, O]", name, value));
    }
}

static void print_object(FILE *out, json_t *object) {
    json_t *rows = json_array(), *value;
    add_named_rows(rows, "", object);
    print_aligned(out, rows);
    const char *key;
    json_object_foreach (object, key, value) {
        if (!is_table(value)) continue;
        fprintf(out, "\n%s:\n", key);
        tw_print_result(out, value);
    }
}

void tw_print_result(FILE *out, json_t *result) {
    if (json_is_object(result) && json_object_size(result) == 0)
        fputs("ok\n", out);
    else if (json_is_array(result) && json_array_size(result) == 0)
        fputs("(none)\n", out);
    else if (json_is_object(result))
        print_object(out, result);
    else if (json_is_object(json_array_get(result, 0)))
        print_aligned(out, table_rows(result));
    else
        print_aligned(out, is_table(result) ? json_incref(result) : json_pack("[[O]]", result));
}

void tw_print_json(FILE *out, const json_t *result) {
    json_dumpf(result, out, TW_RPC_JSON_FLAGS);
    fputc('\n', out);
}

void tw_print_methods(FILE *out, json_t *methods) {
    size_t i, j;
    json_t *method, *param;
    json_array_foreach (methods, i, method) {
        fprintf(out, "%s### %s\n\n%s\n\n    tileward ctl %s\n", i ? "\n" : "",
                tw_rpc_text(method, "name", ""), tw_rpc_text(method, "summary", ""),
                tw_rpc_text(method, "example", ""));
        json_array_foreach (json_object_get(method, "params"), j, param)
            fprintf(out, "%s- `%s` (%s%s): %s\n", j ? "" : "\n", tw_rpc_text(param, "name", ""),
                    tw_rpc_text(param, "choices", tw_rpc_text(param, "type", "")),
                    json_is_true(json_object_get(param, "required")) ? "" : ", optional",
                    tw_rpc_text(param, "summary", ""));
    }
}

double tw_print_rounded(double figure) {
    return round(figure * 100) / 100;
}
