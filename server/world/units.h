/* From people's tiles and seconds to a world's units and ticks, and back. */
#pragma once
#include "motion/grid.h"
#include "world/types.h"

/* A body's side. Unlike a distance, it is the same on every grid. */
int32_t tw_units_of_size(double tiles);

int32_t tw_units_of_distance(const tw_grid *grid, double tiles);
double tw_units_to_tiles(const tw_grid *grid, double units);

/* In units a tick; at least 1, unless `tiles_per_s` is 0. */
int32_t tw_units_of_speed(const tw_grid *grid, double tick_rate, double tiles_per_s);

/* To the nearest tick; at least 1, unless `seconds` is 0. */
uint64_t tw_ticks_of(const tw_world *world, double seconds);
uint64_t tw_ticks_at_rate(uint32_t tick_rate, double seconds);
double tw_ticks_to_seconds(const tw_world *world, uint64_t ticks);
