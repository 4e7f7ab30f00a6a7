#include "cli/map_command.h"

#include "base/text.h"
#include "cli/command.h"
#include "config/settings.h"
#include "map/load.h"

enum { OPTION_JSON = 1, OPTION_AREA, OPTION_SCALE, OPTION_SIZE, OPTION_QUERIES };

#define COMMON_OPTIONS                                                                             \
    TW_CONFIG_OPTIONS, {"level", required_argument, NULL, TW_OPTION_KEY + TW_KEY_MAP_LEVEL}, {     \
        "seed", required_argument, NULL, TW_OPTION_KEY + TW_KEY_SEED                               \
    }
#define OUTPUT_OPTION                                                                              \
    { "output", required_argument, NULL, 'o' }
#define AREA_OPTION                                                                                \
    { "area", required_argument, NULL, OPTION_AREA }

typedef struct {
    const char *name;
    tw_status (*run)(const tw_map_call *call, tw_error *err);
    struct option options[8];
    const char *map; /* If it takes none. */
    bool needs_output, for_export;
} subcommand;

static const subcommand subcommands[] = {
    {"check", tw_map_command_check, {COMMON_OPTIONS, {"json", no_argument, NULL, OPTION_JSON}}},
    {"export", tw_map_command_export, {COMMON_OPTIONS, OUTPUT_OPTION}, .for_export = true},
    {"render",
     tw_map_command_render,
     {COMMON_OPTIONS, OUTPUT_OPTION, AREA_OPTION, {"scale", required_argument, NULL, OPTION_SCALE}},
     .needs_output = true},
    {"path",
     tw_map_command_path,
     {COMMON_OPTIONS, {"queries", required_argument, NULL, OPTION_QUERIES}}},
    {"generate",
     tw_map_command_generate,
     {COMMON_OPTIONS, OUTPUT_OPTION, AREA_OPTION, {"size", required_argument, NULL, OPTION_SIZE}},
     .map = "generated",
     .needs_output = true},
};

/* Reads a whole number followed by `after`, and moves past both. */
static bool take_number(const char **text, char after, long low, int32_t *out) {
    char *end;
    long value = strtol(*text, &end, 10);
    if (end == *text || *end != after || value < low || value > 2L * TW_WORLD_UNITS / TW_TILE_UNITS)
        return false;
    *out = (int32_t)value;
    *text = end + 1;
    return true;
}

static tw_status take_area(const char *text, bool placed, tw_rect *area, tw_error *err) {
    enum { LOWEST = -TW_WORLD_UNITS / TW_TILE_UNITS };
    tw_point at = {0}, size;
    const char *rest = text;
    if ((placed &&
         !(take_number(&rest, ',', LOWEST, &at.x) && take_number(&rest, ',', LOWEST, &at.y))) ||
        !take_number(&rest, 'x', 1, &size.x) || !take_number(&rest, '\0', 1, &size.y))
        return tw_fail(err, TW_ERR_ARGUMENT, "expected cells as in %s, not \"%s\"",
                       placed ? "--area -8,0,64x48" : "--size 64x48", text);
    *area = tw_rect_move((tw_rect){0, 0, size.x, size.y}, at);
    return TW_OK;
}

static tw_status take_option(void *context, int option, const char *value, tw_error *err) {
    tw_map_call *call = context;
    if (option == 'o') call->output = value;
    if (option == OPTION_QUERIES) call->queries = value;
    if (option == OPTION_JSON) call->json = true;
    if (option == OPTION_AREA || option == OPTION_SIZE)
        return take_area(value, option == OPTION_AREA, &call->area, err);
    if (option == OPTION_SCALE)
        return tw_command_number("--scale", value, 0.001, 256, &call->scale_px, err);
    return TW_OK;
}

static tw_status run(const subcommand *chosen, int argc, char **argv, tw_config *config,
                     tw_error *err) {
    tw_map_call call = {.config = config};
    TW_TRY(tw_command_config(argc, argv, chosen->options, config, err));
    TW_TRY(tw_command_options(argc, argv, chosen->options, take_option, &call, err));
    const char *path = chosen->map;
    if (!path)
        path = optind < argc ? argv[optind++]
                             : json_string_value(json_array_get(config->values[TW_KEY_MAPS], 0));
    if (!path) return tw_fail(err, TW_ERR_ARGUMENT, "map %s needs a map", chosen->name);
    if (optind < argc)
        return tw_fail(err, TW_ERR_ARGUMENT, "map %s takes no \"%s\"", chosen->name, argv[optind]);
    if (chosen->needs_output && !call.output)
        return tw_fail(err, TW_ERR_ARGUMENT, "map %s needs -o FILE", chosen->name);

    tw_map_options options = tw_settings_map(config);
    options.for_export = chosen->for_export;
    TW_TRY(tw_map_load(path, &options, &call.map, err));
    tw_status status = chosen->run(&call, err);
    tw_map_destroy(call.map);
    return status;
}

tw_status tw_command_map(int argc, char **argv, tw_error *err) {
    for (size_t i = 0; argc > 1 && i < TW_COUNT(subcommands); i++) {
        if (strcmp(subcommands[i].name, argv[1]) != 0) continue;
        tw_config config;
        tw_config_init(&config);
        tw_status status = run(&subcommands[i], argc - 1, argv + 1, &config, err);
        tw_config_clear(&config);
        return status;
    }
    return tw_fail(err, TW_ERR_ARGUMENT, "map takes check, export, render, path or generate");
}
