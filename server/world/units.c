#include "world/units.h"

#include "world/world.h"

#include <math.h>

int32_t tw_units_of_size(double tiles) {
    return (int32_t)lround(tiles * TW_TILE_UNITS);
}

int32_t tw_units_of_distance(const tw_grid *grid, double tiles) {
    return (int32_t)fmin(round(tiles * tw_grid_tile_units(grid)), TW_WORLD_UNITS / 2.0);
}

double tw_units_to_tiles(const tw_grid *grid, double units) {
    return units / tw_grid_tile_units(grid);
}

int32_t tw_units_of_speed(const tw_grid *grid, double tick_rate, double tiles_per_s) {
    return tw_clamp(tw_units_of_distance(grid, tiles_per_s / tick_rate), tiles_per_s > 0,
                    TW_BODY_MAX_SPEED);
}

uint64_t tw_ticks_at_rate(uint32_t tick_rate, double seconds) {
    return (uint64_t)fmax(round(seconds * tick_rate), seconds > 0);
}

uint64_t tw_ticks_of(const tw_world *world, double seconds) {
    return tw_ticks_at_rate(world->config.tick_rate, seconds);
}

double tw_ticks_to_seconds(const tw_world *world, uint64_t ticks) {
    return (double)ticks / world->config.tick_rate;
}
