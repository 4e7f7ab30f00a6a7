/* All that rules and operators can do to a game, as rows that serve both Lua and the control
 * socket, and what those rows share. Their context is a tw_caller. */
#pragma once
#include "control/rpc.h"
#include "map/projection.h"
#include "realm/realm.h"
#include "world/prefab.h"

typedef struct {
    tw_realm *realm;
    tw_world *world;     /* That of the rules that call. NULL for an operator, who names one. */
    tw_catalog *catalog; /* Where definitions go while rules are loading; otherwise NULL. */
    /* A row adds to this for work that grows with its input: about 1 for each 10 ns. */
    uint64_t work;
    bool may_wait; /* A row may return TW_NOT_YET, and is then run again after the next tick. */
    /* Puts before a warning where in a file the call stands. NULL for an operator. */
    void (*locate)(void *site, tw_error *warning);
    void *site;
} tw_caller;

extern const tw_method tw_field_methods[], tw_prefab_methods[], tw_entity_methods[],
    tw_object_methods[], tw_tile_methods[], tw_scenery_methods[], tw_path_methods[],
    tw_combat_methods[], tw_monster_methods[], tw_contact_methods[], tw_weather_methods[],
    tw_terrain_methods[], tw_timer_methods[], tw_guild_methods[], tw_chat_methods[],
    tw_message_methods[], tw_event_methods[], tw_instance_methods[], tw_player_methods[],
    tw_camera_methods[], tw_march_methods[], tw_land_methods[], tw_building_methods[],
    tw_fog_methods[];

/* All of those, and then NULL. */
extern const tw_method *const tw_api_groups[];

/* Likewise the rows that rules do not have. */
extern const tw_method *const tw_api_operator_groups[];

/* Fails if a prefab names an ability or another prefab that the catalog lacks. */
tw_status tw_api_check_catalog(const tw_catalog *catalog, tw_error *err);

/* Makes an entity of each of the map's objects whose class is a prefab, a region or a portal. Call
 * again when the map or the rules are reloaded: only objects that are new, changed or gone then
 * have any effect. A failure names the object. */
tw_status tw_api_populate(tw_realm *realm, tw_world *world, tw_error *err);

#define TW_REACH_TILES (1.0 * TW_WORLD_UNITS / TW_TILE_UNITS)
/* For rows that take cells off the map, and make no position of them. */
#define TW_REACH_CELLS 0x1p29
#define TW_LONGEST_S (10 * 365 * 86400.0)

// clang-format off
#define TW_MAP_PARAM {"map", TW_PARAM_TEXT, false, 0, 255, "The map's name, if there are several."}
#define TW_NAME_PARAM(name, required, summary) {name, TW_PARAM_TEXT, required, 1, 64, summary}
#define TW_ID_PARAM(name, required, summary) {name, TW_PARAM_INTEGER, required, 0, 0x1p53, summary}
#define TW_ENTITY_PARAM TW_ID_PARAM("id", true, "The entity.")
#define TW_COORDINATE_PARAM(name, required, summary)                                               \
    {name, TW_PARAM_NUMBER, required, -TW_REACH_TILES, TW_REACH_TILES, summary}
#define TW_POSITION_PARAMS                                                                         \
    TW_COORDINATE_PARAM("x", true, "In tiles: 3.5 is the middle of cell 3."),                      \
    TW_COORDINATE_PARAM("y", true, "Likewise.")
#define TW_CELL_PARAMS(required, reach)                                                            \
    {"x", TW_PARAM_NUMBER, required, -(reach), reach,                                              \
     "The cell's column, as Tiled shows it. A position gives the cell it is in."},                 \
    {"y", TW_PARAM_NUMBER, required, -(reach), reach, "Its row."}
#define TW_SECONDS_PARAM(name, required, summary)                                                  \
    {name, TW_PARAM_NUMBER, required, 0, TW_LONGEST_S, summary}
// clang-format on

/* The caller's own world, or the one that `map` names. */
tw_status tw_api_world(const tw_caller *caller, const json_t *params, tw_world **out,
                       tw_error *err);

/* That world, and its entity whose id is in `id`. */
tw_status tw_api_entity(const tw_caller *caller, const json_t *params, tw_world **world,
                        tw_entity **entity, tw_error *err);

/* The guild that parameter `name` names; 0 if it is absent or empty. */
tw_status tw_api_guild(const tw_caller *caller, const json_t *params, const char *name,
                       tw_guild_id *out, tw_error *err);

/* Puts a definition, whose name is in `name`, where the caller's go. See tw_catalog_put. */
tw_status tw_api_define(const tw_caller *caller, tw_world *world, tw_shelf shelf,
                        const json_t *params, const void *definition, size_t size, tw_error *err);

/* Each reads checked parameters: `x` and `y`, a distance in tiles, or a time in seconds. */
tw_point tw_api_position(const tw_world *world, const json_t *params);
int32_t tw_api_distance(const tw_world *world, const json_t *params, const char *name,
                        double absent);
uint64_t tw_api_ticks(const tw_world *world, const json_t *params, const char *name, double absent);

/* The cell in the checked parameters of those names. On every grid, a position in tiles is a cell
 * and a fraction of it, so that may stand for its cell. */
tw_point tw_api_cell(const json_t *params, const char *x, const char *y);

/* `width` by `height` cells, each 1 if it is absent, from the cell in `x` and `y`. */
tw_rect tw_api_cells(const json_t *params);

/* An object with `x` and `y`. */
json_t *tw_api_point(const tw_world *world, tw_point position);
