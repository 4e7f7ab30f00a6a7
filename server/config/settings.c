#include "config/settings.h"

#include "http/server.h"
#include "net/net.h"

#include <strings.h>
#include <xxhash.h>

enum {
    INPUT_LEAD_S = 1,
    COLD_S = 10,
    MAX_AUTOMATIC_THREADS = 16,
    OTHER_FILES = 128, /* Control clients, the store, maps being read, the loops' own. */
    HTTP_FILES = 3 * TW_HTTP_MAX_VISITS, /* Two ports' sockets, and the files that one sends. */
    FILES_PER_THREAD = 4,
};

static int32_t speed(const tw_config *config, const tw_grid *grid, double tiles_per_s) {
    return tw_units_of_speed(grid, tw_config_number(config, TW_KEY_TICK_RATE), tiles_per_s);
}

tw_point tw_settings_player_size(const tw_config *config) {
    return (tw_point){tw_units_of_size(tw_config_side(config, TW_KEY_PLAYER_SIZE, 0)),
                      tw_units_of_size(tw_config_side(config, TW_KEY_PLAYER_SIZE, 1))};
}

static const json_t *if_set(const tw_config *config, tw_key key) {
    return json_is_null(config->values[key]) ? NULL : config->values[key];
}

tw_map_options tw_settings_map(const tw_config *config) {
    return (tw_map_options){.level = tw_config_text(config, TW_KEY_MAP_LEVEL),
                            .seed = tw_config_count(config, TW_KEY_SEED),
                            .collision_property = tw_config_text(config, TW_KEY_COLLISION_PROPERTY),
                            .collision_layers = if_set(config, TW_KEY_COLLISION_LAYERS),
                            .collision_tiles = if_set(config, TW_KEY_COLLISION_TILES),
                            .grid_legend = if_set(config, TW_KEY_GRID_LEGEND),
                            .generate_size = if_set(config, TW_KEY_GENERATE_SIZE),
                            .generate_scale = if_set(config, TW_KEY_GENERATE_SCALE),
                            .generate_biomes = if_set(config, TW_KEY_GENERATE_BIOMES),
                            .empty_is_solid = tw_config_flag(config, TW_KEY_EMPTY_IS_SOLID)};
}

const char *tw_settings_gait_name(tw_gait gait) {
    static const char *const names[] = {"free", "cells", "side"};
    return names[gait];
}

/* The least speed at which a jump, slowed on each tick, rises at least `height`. */
static int32_t jump_speed(int32_t height, int32_t pull) {
    int32_t least = 0;
    for (int32_t risen = 0; risen < height; risen += (least + pull - 1) / pull) least++;
    return least;
}

tw_status tw_settings_physics(const tw_config *config, const tw_map *map, tw_physics *out,
                              tw_error *err) {
    tw_place place = {map->path, 0};
    if (map->grid.orientation == TW_OBLIQUE)
        return tw_fail_at(err, TW_ERR_UNSUPPORTED, place,
                          "oblique maps can be checked and exported, but not served");
    const char *mode = tw_config_text(config, TW_KEY_MOVEMENT_MODE);
    const tw_property *stated = tw_properties_find(map->properties, "movement");
    if (strcmp(mode, "auto") == 0) mode = stated ? stated->value : "free";
    tw_physics physics = {.diagonals = tw_config_flag(config, TW_KEY_DIAGONALS)};
    while (strcasecmp(mode, tw_settings_gait_name(physics.gait)) != 0)
        if (physics.gait++ == TW_GAIT_SIDE)
            return tw_fail_at(err, TW_ERR_FORMAT, place,
                              "the map's property movement is \"%s\"; make it free, cells or side, "
                              "or set movement.mode",
                              mode);
    if (physics.gait == TW_GAIT_SIDE) {
        if (map->grid.orientation != TW_ORTHOGONAL)
            return tw_fail_at(err, TW_ERR_UNSUPPORTED, place, "side view needs an orthogonal map");
        double rate = tw_config_number(config, TW_KEY_TICK_RATE);
        physics.gravity.pull =
            speed(config, &map->grid, tw_config_number(config, TW_KEY_GRAVITY) / rate);
        physics.gravity.terminal =
            speed(config, &map->grid, tw_config_number(config, TW_KEY_FALL_SPEED));
        physics.jump_speed = jump_speed(
            tw_units_of_size(tw_config_number(config, TW_KEY_PLAYER_JUMP)), physics.gravity.pull);
    }
    *out = physics;
    return TW_OK;
}

tw_world_config tw_settings_world(const tw_config *config, const tw_grid *grid) {
    int32_t chunk_blocks =
        tw_units_of_distance(grid, tw_config_number(config, TW_KEY_CHUNK_SIZE)) / TW_BLOCK_UNITS;
    uint32_t rate = tw_config_count(config, TW_KEY_TICK_RATE);
    const char *id_key = tw_config_text(config, TW_KEY_ID_KEY);
    return (tw_world_config){
        .seed = tw_config_count(config, TW_KEY_SEED),
        .id_key = XXH3_64bits(id_key, strlen(id_key)),
        .chunk_size = tw_clamp(chunk_blocks, TW_CHUNK_MIN_SIZE, TW_CHUNK_MAX_SIZE),
        .view_radius = (int32_t)tw_config_count(config, TW_KEY_VIEW_RADIUS),
        .view_margin = tw_units_of_distance(grid, tw_config_number(config, TW_KEY_VIEW_MARGIN)),
        .player_size = tw_settings_player_size(config),
        .player_speed = speed(config, grid, tw_config_number(config, TW_KEY_PLAYER_SPEED)),
        .tick_rate = rate,
        .rewind_ticks = tw_config_count(config, TW_KEY_REWIND_MS) * rate / 1000,
        .path_nodes_per_tick = tw_config_count(config, TW_KEY_PATH_NODES),
        .input_lead_ticks = INPUT_LEAD_S * rate,
        .cold_ticks = COLD_S * rate,
        .max_entities = tw_config_count(config, TW_KEY_ENTITIES),
        .commanders = !tw_config_flag(config, TW_KEY_PLAYER_BODY),
        .camera_chunks_per_s = (int32_t)tw_config_count(config, TW_KEY_CAMERA_SPEED),
        .fog = tw_config_flag(config, TW_KEY_FOG),
        .land_sight_steps = (int32_t)tw_config_count(config, TW_KEY_FOG_LAND)};
}

tw_net_config tw_settings_net(const tw_config *config, uint64_t open_files_limit) {
    uint32_t threads = tw_config_count(config, TW_KEY_IO_THREADS);
    if (!threads)
        threads =
            (uint32_t)tw_clamp((int32_t)uv_available_parallelism() - 1, 1, MAX_AUTOMATIC_THREADS);
    uint64_t reserved = OTHER_FILES + TW_MIN(HTTP_FILES, open_files_limit / 8) +
                        TW_NET_SPARE_SOCKETS + FILES_PER_THREAD * threads;
    uint64_t room = TW_MAX(open_files_limit, reserved + 1) - reserved;
    uint32_t rate = tw_config_count(config, TW_KEY_TICK_RATE);
    return (tw_net_config){.threads = threads,
                           .public_figures = json_is_true(config->values[TW_KEY_PUBLIC_FIGURES]),
                           .use_uring = tw_config_flag(config, TW_KEY_IO_URING),
                           .tick_rate = rate,
                           .input_lead_ticks = INPUT_LEAD_S * rate,
                           .max_connections =
                               (uint32_t)TW_MIN(room, tw_config_count(config, TW_KEY_CONNECTIONS)),
                           .joins_per_tick = tw_config_count(config, TW_KEY_JOINS_PER_TICK),
                           .message_bytes = tw_config_count(config, TW_KEY_MESSAGE_BYTES),
                           .messages_per_s = tw_config_count(config, TW_KEY_MESSAGES_PER_S),
                           .backlog_bytes = tw_config_count(config, TW_KEY_BACKLOG_BYTES),
                           .handshake_ms = tw_config_count(config, TW_KEY_HANDSHAKE_MS),
                           .silence_ms = tw_config_count(config, TW_KEY_SILENCE_MS),
                           .idle_ms = tw_config_count(config, TW_KEY_IDLE_MS),
                           .stall_ms = tw_config_count(config, TW_KEY_STALL_MS)};
}
