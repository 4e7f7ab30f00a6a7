/* Turns the config, which is in people's units, into what each part of the server takes. */
#pragma once
#include "config/config.h"
#include "net/shared.h"
#include "world/units.h"
#include "world/world.h"

/* The result borrows from the config. */
tw_map_options tw_settings_map(const tw_config *config);

/* With no physics, which can fail. */
tw_world_config tw_settings_world(const tw_config *config, const tw_grid *grid);

/* Fails if the map cannot be played, or not in the way that is asked. */
tw_status tw_settings_physics(const tw_config *config, const tw_map *map, tw_physics *out,
                              tw_error *err);

const char *tw_settings_gait_name(tw_gait gait);

tw_point tw_settings_player_size(const tw_config *config);

tw_net_config tw_settings_net(const tw_config *config, uint64_t open_files_limit);
