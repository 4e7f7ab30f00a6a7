#include "app/print.h"
#include "base/text.h"
#include "cli/map_command.h"
#include "cli/map_report.h"

/* Text from the map is made plain, so that it cannot drive the terminal. */
__attribute__((format(printf, 1, 2))) static void say(const char *format, ...) {
    char line[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    tw_text_make_plain(line);
    puts(line);
}

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static long long number_of(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

static void print_table(const char *title, json_t *rows) {
    enum { MAX_ROWS = 40 };
    size_t count = json_array_size(rows);
    if (!count) return;
    printf("\n%s:\n", title);
    while (json_array_size(rows) > MAX_ROWS) json_array_remove(rows, json_array_size(rows) - 1);
    tw_print_result(stdout, rows);
    if (count > MAX_ROWS) say("and %zu more, which --json lists", count - MAX_ROWS);
}

static void print_report(json_t *report) {
    const json_t *cells = json_object_get(report, "cells");
    say("%s: %s, %s%s", text_of(report, "name"), text_of(report, "format"),
        text_of(report, "orientation"),
        json_is_true(json_object_get(report, "infinite")) ? ", infinite" : "");
    say("%lldx%lld cells from %lld,%lld, each %lldx%lld pixels", number_of(cells, "width"),
        number_of(cells, "height"), number_of(cells, "x"), number_of(cells, "y"),
        number_of(report, "tile_width"), number_of(report, "tile_height"));
    say("Objects: %lld. Rooms: %lld.", number_of(report, "objects"), number_of(report, "rooms"));
    print_table("Tilesets", json_object_get(report, "tilesets"));
    print_table("Layers", json_object_get(report, "layers"));
    print_table("What is solid", json_object_get(report, "solid_rules"));

    const json_t *window = json_object_get(report, "surveyed");
    putchar('\n');
    say("Solid cells: %lld", number_of(report, "solid_cells"));
    if (window)
        say("The map is too large to count whole. Those are in %lldx%lld cells from %lld,%lld.",
            number_of(window, "width"), number_of(window, "height"), number_of(window, "x"),
            number_of(window, "y"));
    if (json_object_get(report, "open_area_cells"))
        say("Cells with room for a player: %lld, and %lld of them in the largest open area",
            number_of(report, "free_cells"), number_of(report, "open_area_cells"));
    say("Players start %s.", text_of(report, "spawn_rule"));
    print_table("Spawns", json_object_get(report, "spawns"));

    json_t *warnings = json_object_get(report, "warnings"), *warning;
    size_t i;
    putchar('\n');
    json_array_foreach (warnings, i, warning) say("warning: %s", json_string_value(warning));
    if (!json_array_size(warnings)) say("Nothing looks wrong.");
}

tw_status tw_map_command_check(const tw_map_call *call, tw_error *err) {
    (void)err;
    json_t *report = tw_map_report(call->map, call->config);
    if (call->json)
        tw_print_json(stdout, report);
    else
        print_report(report);
    json_decref(report);
    return TW_OK;
}
