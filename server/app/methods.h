/* The control methods, by subject, and what their rows share. Their context is the tw_server. */
#pragma once
#include "app/server.h"
#include "control/rpc.h"
#include "map/projection.h"

extern const tw_method tw_server_methods[], tw_player_methods[], tw_entity_methods[],
    tw_tile_methods[], tw_map_methods[];

/* All of them. `server` may be NULL, to look at the rows without calling any. */
tw_rpc tw_methods(tw_server *server);

#define TW_REACH_TILES (1.0 * TW_WORLD_UNITS / TW_TILE_UNITS)

#define TW_MAP_PARAM                                                                               \
    { "map", TW_PARAM_TEXT, false, 0, 255, "The map's name, if there are several." }
#define TW_ID_PARAM(summary)                                                                       \
    { "id", TW_PARAM_INTEGER, true, 0, 0x1p53, summary }
#define TW_AUDIENCE_PARAM(required, summary)                                                       \
    { "audience", TW_PARAM_INTEGER, required, 0, UINT32_MAX, summary }
#define TW_POSITION_PARAMS                                                                         \
    {"x",                                                                                          \
     TW_PARAM_NUMBER,                                                                              \
     true,                                                                                         \
     -TW_REACH_TILES,                                                                              \
     TW_REACH_TILES,                                                                               \
     "The body's centre, in tiles: 3.5 is the middle of cell 3."},                                 \
    {                                                                                              \
        "y", TW_PARAM_NUMBER, true, -TW_REACH_TILES, TW_REACH_TILES, "Likewise."                   \
    }

/* Each reads the parameters above. */
tw_status tw_methods_world(const tw_server *server, const json_t *params, tw_world **out,
                           tw_error *err);
tw_point tw_methods_position(const tw_world *world, const json_t *params);
