#include "base/log.h"
#include "base/text_file.h"
#include "cli/map_command.h"
#include "config/settings.h"
#include "path/finder.h"

#include <ctype.h>

enum { MAX_FILE_BYTES = 64 << 20, WORK_LIMIT = 1 << 23 };

typedef struct {
    long line;
    tw_point cells[2];
} query;

typedef TW_VEC(query) queries;

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t\r");
}

/* Reads one whole number of the line, and moves past it and the spaces after it. */
static bool take_number(const char **text, int32_t *out) {
    if (isspace((unsigned char)**text)) return false;
    char *end;
    long value = strtol(*text, &end, 10);
    if (end == *text || (*end && !isspace((unsigned char)*end))) return false;
    *out = (int32_t)TW_CLAMP(value, INT32_MIN, INT32_MAX);
    *text = skip_spaces(end);
    return true;
}

static tw_status parse(const char *text, const char *end, tw_place place, queries *out,
                       tw_error *err) {
    for (place.line = 1; (text = skip_spaces(text)) < end; place.line++, text++) {
        if (*text == '\n') continue;
        query read = {place.line};
        if (!take_number(&text, &read.cells[0].x) || !take_number(&text, &read.cells[0].y) ||
            !take_number(&text, &read.cells[1].x) || !take_number(&text, &read.cells[1].y) ||
            (text < end && *text != '\n'))
            return tw_fail_at(err, TW_ERR_FORMAT, place,
                              "expected four whole numbers, x0 y0 x1 y1");
        tw_vec_push(out, read);
        if (text == end) break;
    }
    return TW_OK;
}

static tw_status read_queries(const char *path, queries *out, tw_error *err) {
    tw_buffer file = {0};
    tw_status status = tw_text_file_read(path, MAX_FILE_BYTES, &file, err);
    tw_vec_push(&file, 0);
    const char *text = (const char *)file.items;
    if (status == TW_OK) status = parse(text, text + file.count - 1, (tw_place){path}, out, err);
    tw_vec_clear(&file);
    return status;
}

static tw_status answer_all(const tw_map_call *call, const tw_physics *physics, tw_finder *finder,
                            const queries *asked, tw_error *err) {
    tw_point size = tw_settings_player_size(call->config);
    tw_lattice lattice = tw_lattice_of(physics, size);
    TW_EACH (each, asked) {
        tw_path path = {TW_PATH_NONE};
        if (tw_rect_contains(call->map->cells, each->cells[0]) &&
            tw_rect_contains(call->map->cells, each->cells[1]))
            path = tw_finder_find(
                finder, &(tw_question){size, tw_lattice_node_of_cell(&lattice, each->cells[0]),
                                       tw_lattice_node_of_cell(&lattice, each->cells[1]),
                                       .limits = {WORK_LIMIT}});
        if (path.outcome == TW_PATH_TOO_FAR)
            return tw_fail_at(err, TW_ERR_LIMIT, ((tw_place){call->queries, each->line}),
                              "the search passed its limit of %d nodes", WORK_LIMIT);
        if (path.outcome == TW_PATH_NONE)
            puts("-");
        else
            printf("%.6f\n", (double)path.length / (double)TW_LENGTH_TILE);
    }
    return TW_OK;
}

tw_status tw_map_command_path(const tw_map_call *call, tw_error *err) {
    if (!call->queries) return tw_fail(err, TW_ERR_ARGUMENT, "map path needs --queries FILE");
    tw_physics physics;
    TW_TRY(tw_settings_physics(call->config, call->map, &physics, err));
    TW_TRY(tw_finder_check(&physics, err));
    physics.grid = call->map->grid;

    TW_EACH (warning, &call->map->warnings) tw_log(TW_LOG_WARNING, "%s", *warning);
    tw_finder *finder = tw_finder_create(call->map, &physics, (tw_wall_source){0});
    queries asked = {0};
    tw_status status = read_queries(call->queries, &asked, err);
    if (status == TW_OK) status = answer_all(call, &physics, finder, &asked, err);
    tw_vec_clear(&asked);
    tw_finder_destroy(finder);
    return status;
}
