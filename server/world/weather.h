/* The weather of a map and of its regions. */
#pragma once
#include "base/vec.h"
#include "motion/geometry.h"
#include "world/types.h"

typedef struct {
    tw_entity_id region; /* 0 for the whole map. */
    char *name;
    uint32_t percent;         /* Its intensity. */
    TW_VEC(tw_point) outline; /* Of the region. */
} tw_front;

/* The map's comes first, and a later one prevails where two overlap. Whoever changes the list sets
 * the world's changes.weather. */
typedef TW_VEC(tw_front) tw_weather;

void tw_weather_clear(tw_weather *weather);
