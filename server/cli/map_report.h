/* What `map check` finds out about a map; docs/tools.md lists the members. */
#pragma once
#include "config/config.h"
#include "map/map.h"

/* `config` is what the map was loaded with. The caller owns the result. */
json_t *tw_map_report(const tw_map *map, const tw_config *config);
