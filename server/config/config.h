/* Settings: one table gives each key's type, range, default and description. */
#pragma once
#include "base/error.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef enum {
    TW_KEY_MAPS,
    TW_KEY_LISTEN,
    TW_KEY_HTTP,
    TW_KEY_HTTP_VIEWER,
    TW_KEY_HTTP_ORIGINS,
    TW_KEY_HTTP_ASSET_ROOT,
    TW_KEY_PROXY_TRUSTED,
    TW_KEY_METRICS,
    TW_KEY_HEALTH_STALL_MS,
    TW_KEY_SHUTDOWN_DRAIN_S,
    TW_KEY_LOG_FORMAT,
    TW_KEY_CONTROL,
    TW_KEY_DATA,
    TW_KEY_CLUSTER_NODE,
    TW_KEY_CLUSTER_ADDRESS,
    TW_KEY_CLUSTER_WEBSOCKET,
    TW_KEY_CLUSTER_LEASE_MS,
    TW_KEY_RECORD,
    TW_KEY_AUTH_GUESTS,
    TW_KEY_AUTH_SECRET_FILE,
    TW_KEY_AUTH_AUDIENCE,
    TW_KEY_AUTH_LONGEST_S,
    TW_KEY_AUTH_GRACE_MS,
    TW_KEY_SEED,
    TW_KEY_ID_KEY,
    TW_KEY_MAP_LEVEL,
    TW_KEY_COLLISION_LAYERS,
    TW_KEY_COLLISION_TILES,
    TW_KEY_COLLISION_PROPERTY,
    TW_KEY_EMPTY_IS_SOLID,
    TW_KEY_GRID_LEGEND,
    TW_KEY_GENERATE_SIZE,
    TW_KEY_GENERATE_SCALE,
    TW_KEY_GENERATE_BIOMES,
    TW_KEY_TICK_RATE,
    TW_KEY_CHUNK_SIZE,
    TW_KEY_VIEW_RADIUS,
    TW_KEY_VIEW_MARGIN,
    TW_KEY_LOD_NEAR,
    TW_KEY_LOD_DELAY,
    TW_KEY_CAMERA_SPEED,
    TW_KEY_FOG,
    TW_KEY_FOG_LAND,
    TW_KEY_PLAYER_BODY,
    TW_KEY_PLAYER_SPEED,
    TW_KEY_PLAYER_SIZE,
    TW_KEY_PLAYER_JUMP,
    TW_KEY_MOVEMENT_MODE,
    TW_KEY_DIAGONALS,
    TW_KEY_GRAVITY,
    TW_KEY_FALL_SPEED,
    TW_KEY_CLIENT_PROPERTIES,
    TW_KEY_RULES_FILE,
    TW_KEY_RULES_INSTRUCTIONS,
    TW_KEY_RULES_MEMORY_MB,
    TW_KEY_REWIND_MS,
    TW_KEY_PATH_NODES,
    TW_KEY_CHAT_BURST,
    TW_KEY_CHAT_INTERVAL,
    TW_KEY_EVENTS_KEPT,
    TW_KEY_PUBLIC_FIGURES,
    TW_KEY_IO_THREADS,
    TW_KEY_IO_URING,
    TW_KEY_SHED_LOAD,
    TW_KEY_CONNECTIONS,
    TW_KEY_PER_ADDRESS,
    TW_KEY_ADDRESS_JOINS_PER_S,
    TW_KEY_JOINS_PER_TICK,
    TW_KEY_ENTITIES,
    TW_KEY_INSTANCES,
    TW_KEY_MESSAGE_BYTES,
    TW_KEY_MESSAGES_PER_S,
    TW_KEY_BACKLOG_BYTES,
    TW_KEY_UNSAVED_BYTES,
    TW_KEY_HANDSHAKE_MS,
    TW_KEY_SILENCE_MS,
    TW_KEY_IDLE_MS,
    TW_KEY_STALL_MS,
    TW_KEY_COUNT
} tw_key;

/* Every value is there, and is valid for its key. */
typedef struct {
    json_t *values[TW_KEY_COUNT];
} tw_config;

/* Sets the defaults. */
void tw_config_init(tw_config *config);
void tw_config_copy(tw_config *copy, const tw_config *config);
void tw_config_clear(tw_config *config);

/* Applies an object, which may be NULL, of the settings that can differ from map to map. */
tw_status tw_config_override(tw_config *config, json_t *settings, tw_error *err);

/* Applies a JSON file, whose keys may be nested or dotted. Its paths are relative to itself. */
tw_status tw_config_read(tw_config *config, const char *path, tw_error *err);

/* Fails, suggesting the nearest, if no key has that name. */
tw_status tw_config_find(const char *name, tw_key *out, tw_error *err);

/* Takes a reference to `value` if it is valid. */
tw_status tw_config_set(tw_config *config, tw_key key, json_t *value, tw_error *err);

/* Sets a key from the command line, where text needs no quotes and a list no brackets. */
tw_status tw_config_set_text(tw_config *config, tw_key key, const char *text, tw_error *err);

const char *tw_config_name(tw_key key);

/* Whether a running server follows a change of this key. */
bool tw_config_is_live(tw_key key);

/* Whether it can differ from map to map. */
bool tw_config_is_per_map(tw_key key);

double tw_config_number(const tw_config *config, tw_key key);
uint32_t tw_config_count(const tw_config *config, tw_key key);
bool tw_config_flag(const tw_config *config, tw_key key);
const char *tw_config_text(const tw_config *config, tw_key key);

/* A size's width for axis 0, and its height for 1. */
double tw_config_side(const tw_config *config, tw_key key, size_t axis);

/* Prints the table in Markdown. */
void tw_config_print_reference(FILE *out);
