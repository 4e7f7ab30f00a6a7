#include "map/costs.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

/* 0 if it is not a number within the limits. */
static uint32_t hundredths_of(const tw_property *property) {
    double value;
    if (!tw_text_to_number(property->value, &value)) return 0;
    value = round(value * TW_COST_PLAIN);
    return value < TW_COST_MIN || value > TW_COST_MAX ? 0 : (uint32_t)value;
}

void tw_costs_check(tw_map *map) {
    TW_EACH (tileset, &map->tilesets) {
        for (size_t i = 0; i < tileset->tile_count; i++) {
            const tw_property *cost = tw_properties_find(tileset->tiles[i].properties, "cost");
            if (!cost || hundredths_of(cost)) continue;
            tw_map_warn(map, (tw_place){map->path},
                        "paths ignore the cost \"%s\" of tile %" PRIu32
                        " in tileset \"%s\": it is not a number from %g to %g",
                        cost->value, tileset->tiles[i].id, tileset->name,
                        (double)TW_COST_MIN / TW_COST_PLAIN, (double)TW_COST_MAX / TW_COST_PLAIN);
        }
    }
}

tw_costs tw_costs_of(const tw_map *map) {
    tw_costs costs = {.least = TW_COST_PLAIN, .most = TW_COST_PLAIN};
    TW_EACH (tileset, &map->tilesets) {
        for (size_t i = 0; i < tileset->tile_count; i++) {
            const tw_property *property = tw_properties_find(tileset->tiles[i].properties, "cost");
            uint32_t cost = property ? hundredths_of(property) : 0;
            if (!cost) continue;
            tw_table_put_number(&costs.of_gid, tileset->first_gid + tileset->tiles[i].id, cost);
            costs.least = TW_MIN(costs.least, cost);
            costs.most = TW_MAX(costs.most, cost);
        }
    }
    return costs;
}

void tw_costs_clear(tw_costs *costs) {
    tw_table_clear(&costs->of_gid);
}

void tw_costs_read(const tw_costs *costs, const tw_map *map, tw_rect cells, uint16_t *out) {
    size_t count = tw_rect_area(cells);
    uint32_t *gids = tw_realloc(NULL, count, sizeof *gids), gid = 0, cost = 0;
    for (size_t i = 0; i < count; i++) out[i] = TW_COST_PLAIN;
    TW_EACH (layer, &map->layers) {
        if (!layer->tiles || !tw_tiles_read(layer->tiles, cells, gids)) continue;
        for (size_t i = 0; i < count; i++) {
            if (gids[i] != gid) cost = tw_table_get_number(&costs->of_gid, gids[i] & TW_GID_TILE);
            gid = gids[i];
            if (cost) out[i] = (uint16_t)cost;
        }
    }
    free(gids);
}
