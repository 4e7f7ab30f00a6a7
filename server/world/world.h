/* One map in play. A world has no sockets, files or clock: the same calls in the same order give
 * the same world on every machine.
 *
 * Each tick goes: any calls that change the world; tw_world_step; read the changes, with no other
 * call meanwhile; tw_world_forget_changes. */
#pragma once
#include "base/random.h"
#include "base/table.h"
#include "map/spawn.h"
#include "world/avatar.h"
#include "world/chunk.h"
#include "world/guilds.h"
#include "world/hooks.h"
#include "world/unsaved.h"
#include "world/weather.h"

enum { TW_CHUNK_MIN_SIZE = TW_BODY_MAX_SIZE / 2 / TW_BLOCK_UNITS, TW_VIEW_MAX_RADIUS = 7 };

typedef struct {
    uint64_t seed;
    uint64_t id_key;      /* Whoever knows it can test guesses against scrambled ids. */
    tw_physics physics;   /* Its grid is taken from the map. */
    int32_t chunk_size;   /* In blocks. */
    int32_t view_radius;  /* In chunks. */
    int32_t view_margin;  /* In units. Held to less than half a chunk. */
    tw_point player_size; /* Decides which areas are open, on a map with no spawn. */
    int32_t player_speed;
    uint32_t tick_rate;
    uint32_t rewind_ticks; /* How far back an attacker may have seen its target. */
    uint32_t path_nodes_per_tick;
    uint32_t input_lead_ticks;
    uint32_t cold_ticks; /* How long a chunk is kept after its last use. */
    uint32_t max_entities;
    bool commanders;             /* Players have cameras in place of bodies. */
    int32_t camera_chunks_per_s; /* How fast a free camera may go. */
    bool fog;
    bool is_instance;         /* There may be many like it, so it builds nothing ahead of need. */
    int32_t land_sight_steps; /* Under fog, how far a guild sees beyond its land. */
} tw_world_config;

typedef struct {
    int32_t number;       /* What clients call the layer; -1 if it is private. */
    bool shown_or_hidden; /* It is not as the file has it. */
} tw_layer_state;

/* Added to an id in tw_world.placed, if that entity was not one that lasts. */
#define TW_PLACED_FLEETING ((uint64_t)1 << 62)

typedef TW_VEC(tw_avatar *) tw_avatars;

struct tw_world {
    tw_world_config config;
    tw_map *map;
    TW_VEC(tw_layer_state) layers; /* One for each of the map's. */
    tw_physics physics;
    tw_spawns spawns;
    tw_random random; /* The rules'. What they draw is then no business of the engine's. */
    uint64_t tick;    /* The last one stepped. May be set before the first step. */
    int64_t time_ms;  /* Since 1970 in UTC. It is an input, which the caller sets before a step. */

    tw_catalog catalog;
    /* Definitions that were in force are being made again, and need not fit the map: a reload may
     * have changed it under them. */
    bool redefining;
    tw_field_sweep field_sweep;
    tw_hooks hooks;
    const tw_guilds *guilds; /* May be NULL. */
    tw_relation strangers;   /* How guilds that have not been related, and loners, stand here. */
    tw_weather weather;
    tw_name map_weather; /* A hash of what the map's properties last said of it. */
    tw_unsaved unsaved;

    TW_VEC(tw_entity) entities; /* By index. The first is never used. */
    TW_VEC(uint32_t) free_entities, awake;
    TW_VEC(tw_entity_id) buried;
    int64_t room_work_left;  /* On this tick, for finding room. */
    bool spawn_is_walled_in; /* As far as is known, for a player, until a wall changes. */
    uint32_t entity_count;
    tw_table index_of; /* Entities' indexes by id. */
    tw_table born;     /* How many entities each audience has seen spawned, but everyone. */
    uint64_t born_public, last_serial;
    tw_table possessions; /* Lists of entity ids, by owner. */
    tw_table placed;      /* The ids of entities made from the map, by a hash of their objects. */
    tw_space space;
    tw_avatars avatars;  /* The players'. */
    tw_avatars watchers; /* Those with no body. Their order has no effect. */
    tw_table avatar_of;  /* By player id. */

    /* Each is NULL until its module needs it. */
    struct tw_buildings *buildings;
    struct tw_combat *combat;
    struct tw_contacts *contacts;
    struct tw_edits *edits;
    struct tw_fog *fog;
    struct tw_marches *marches;
    struct tw_monsters *monsters;
    struct tw_post *post;
    struct tw_routes *routes;
    struct tw_terrain *terrain;
    struct tw_territory *territory;
    struct tw_timers *timers;
    bool follows_contacts;

    tw_rect chunk_bounds;
    tw_table chunk_at;
    TW_VEC(tw_chunk *) chunks, stale_chunks;
    size_t sweep_cursor;
    uint32_t first_loads_left;
    uint32_t channel_index_limit; /* Every channel's index is below this. */
    TW_VEC(uint32_t) free_channel_indexes;

    struct {
        TW_VEC(tw_channel *) channels; /* Those with something recorded, or with edited terrain. */
        TW_VEC(tw_swap) swaps;
        TW_VEC(tw_entity_id) entities; /* Those with `changed` bits. Some may be gone. */
        TW_VEC(uint32_t) retired;      /* Indexes of channels that no longer exist. */
        TW_VEC(int32_t) layers;        /* Numbers of those shown or hidden, once for each time. */
        bool map;                      /* The map is new. */
        bool restored;                 /* But only to clients: bodies are as they were. */
        bool weather;
    } changes;
};

/* Takes over `map`, even on failure. Fails if the map has nowhere for a player to start. */
tw_status tw_world_create(tw_map *map, const tw_world_config *config, tw_world **out,
                          tw_error *err);
void tw_world_destroy(tw_world *world);

void tw_world_step(tw_world *world);
void tw_world_forget_changes(tw_world *world);
