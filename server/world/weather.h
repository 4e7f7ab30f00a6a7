/* The weather of a map and of its regions. It does nothing itself: clients draw it, and rules give
 * it effects. */
#pragma once
#include "map/map.h"
#include "world/keeping.h"

enum { TW_WEATHER_MAX_NAME = 64 };

typedef struct {
    tw_entity_id region; /* 0 for the whole map. */
    uint64_t area;       /* Of the box around it. */
    char *name;
    uint32_t percent;         /* Its intensity. */
    TW_VEC(tw_point) outline; /* Of the region. */
} tw_front;

/* The map's comes first, and then the larger. A later one prevails where two overlap. Whoever
 * changes the list sets the world's changes.weather. */
typedef TW_VEC(tw_front) tw_weather;

/* `region` is a fixed trigger, or NULL for the whole map. A `name` of NULL clears its weather. */
void tw_weather_set(tw_world *world, const tw_entity *region, const char *name, uint32_t percent);

/* NULL where there is none. It lasts until the weather next changes. */
const tw_front *tw_weather_at(tw_world *world, tw_point point);

/* Call when a region has been put somewhere else. */
void tw_weather_note_move(tw_world *world, const tw_entity *region);

/* Fails if the map's properties give weather that is not valid. */
tw_status tw_weather_check_map(const tw_map *map, tw_error *err);

/* Takes the map's weather from its properties, unless they say what they did before. */
void tw_weather_read_map(tw_world *world);

/* Read it once the regions are there. The map's own wins if the map now says otherwise. */
void tw_weather_archive(tw_archive *archive, const tw_keeping *keeping);

void tw_weather_clear(tw_weather *weather);
