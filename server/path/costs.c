#include "path/costs.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>

static void note_tile(tw_costs *costs, tw_map *map, const tw_tileset *tileset,
                      const tw_tile *tile) {
    const tw_property *property = tw_properties_find(tile->properties, "cost");
    if (!property) return;
    double value;
    double hundredths = tw_text_to_number(property->value, &value) ? value * TW_COST_PLAIN : 0;
    if (hundredths < TW_COST_MIN || hundredths > TW_COST_MAX) {
        tw_map_warn(map, (tw_place){map->path},
                    "paths ignore the cost \"%s\" of tile %" PRIu32
                    " in tileset \"%s\": it is not a number from %g to %g",
                    property->value, tile->id, tileset->name, (double)TW_COST_MIN / TW_COST_PLAIN,
                    (double)TW_COST_MAX / TW_COST_PLAIN);
        return;
    }
    uint32_t cost = (uint32_t)lround(hundredths);
    tw_table_put_number(&costs->of_gid, tileset->first_gid + tile->id, cost);
    costs->least = TW_MIN(costs->least, cost);
    costs->most = TW_MAX(costs->most, cost);
}

tw_costs tw_costs_of(tw_map *map) {
    tw_costs costs = {.least = TW_COST_PLAIN, .most = TW_COST_PLAIN};
    TW_EACH (tileset, &map->tilesets)
        for (size_t i = 0; i < tileset->tile_count; i++)
            note_tile(&costs, map, tileset, &tileset->tiles[i]);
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
