/* The subcommands of `tileward map`. */
#pragma once
#include "config/config.h"
#include "map/map.h"

typedef struct {
    const tw_config *config;
    tw_map *map;         /* Loaded, and destroyed afterwards, for the subcommand. */
    const char *output;  /* NULL if there was no -o. */
    const char *queries; /* NULL if there was no --queries. */
    bool json;
    tw_rect area;    /* In cells. Empty if there was no --area. */
    double scale_px; /* 0 if there was no --scale. */
} tw_map_call;

tw_status tw_map_command_check(const tw_map_call *call, tw_error *err);
tw_status tw_map_command_export(const tw_map_call *call, tw_error *err);
tw_status tw_map_command_render(const tw_map_call *call, tw_error *err);
tw_status tw_map_command_path(const tw_map_call *call, tw_error *err);
tw_status tw_map_command_generate(const tw_map_call *call, tw_error *err);
