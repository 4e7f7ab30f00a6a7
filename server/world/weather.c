#include "world/weather.h"

#include "base/text.h"
#include "world/contact/region.h"
#include "world/contact/state.h"

#include <math.h>

/* Where the region's front is, or would go. */
static size_t place_of(const tw_weather *weather, tw_entity_id region) {
    size_t low = 0, high = weather->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (weather->items[middle].region < region)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static tw_front *front_of(const tw_weather *weather, tw_entity_id region) {
    size_t at = place_of(weather, region);
    return at < weather->count && weather->items[at].region == region ? &weather->items[at] : NULL;
}

static tw_front *add_front(tw_weather *weather, tw_entity_id region) {
    size_t at = place_of(weather, region);
    tw_vec_extend(weather, weather->count + 1);
    tw_front *front = &weather->items[at];
    memmove(front + 1, front, (weather->count - at - 1) * sizeof *front);
    *front = (tw_front){.region = region};
    return front;
}

static void clear_front(tw_front *front) {
    free(front->name);
    tw_vec_clear(&front->outline);
}

static void remove_front(tw_weather *weather, tw_front *front) {
    clear_front(front);
    weather->count--;
    memmove(front, front + 1, (size_t)(weather->items + weather->count - front) * sizeof *front);
}

void tw_weather_note_move(tw_world *world, const tw_entity *region) {
    tw_front *front = front_of(&world->weather, region->id);
    if (!front) return;
    tw_outline outline = {0};
    tw_figure_to_outline(&tw_collider_of(region)->figure, &outline);
    front->outline.count = 0;
    TW_EACH (corner, &outline.corners) tw_vec_push(&front->outline, tw_nearest_position(*corner));
    tw_vec_clear(&outline.corners);
    world->changes.weather = true;
}

void tw_weather_set(tw_world *world, const tw_entity *region, const char *name, uint32_t percent) {
    tw_entity_id id = region ? region->id : 0;
    tw_front *front = front_of(&world->weather, id);
    if (name ? front && front->percent == percent && strcmp(front->name, name) == 0 : !front)
        return;
    world->changes.weather = true;
    if (front) remove_front(&world->weather, front);
    if (!name) return;
    front = add_front(&world->weather, id);
    front->name = tw_strdup(name);
    front->percent = percent;
    if (region) tw_weather_note_move(world, region);
}

const tw_front *tw_weather_at(tw_world *world, tw_point point) {
    if (!world->weather.count) return NULL;
    tw_found *regions = &tw_contacts_of(world)->found;
    tw_region_search(world, point, regions);
    while (regions->count) {
        const tw_front *front = front_of(&world->weather, tw_vec_pop(regions)->id);
        if (front) return front;
    }
    return front_of(&world->weather, 0);
}

static uint32_t read_percent(tw_map *map) {
    const tw_property *property = tw_properties_find(map->properties, "weather_intensity");
    double intensity;
    if (!property) return 100;
    if (tw_text_to_number(property->value, &intensity) && intensity >= 0 && intensity <= 1)
        return (uint32_t)lround(100 * intensity);
    tw_map_warn(map, (tw_place){map->path, 0},
                "weather_intensity must be from 0 to 1, so \"%.32s\" is taken as 1",
                property->value);
    return 100;
}

void tw_weather_read_map(tw_world *world) {
    const tw_property *property = tw_properties_find(world->map->properties, "weather");
    char name[TW_WEATHER_MAX_NAME + 1];
    tw_text_format(name, sizeof name, "%s", property ? property->value : "");
    tw_text_make_plain(name);
    uint32_t percent = *name ? read_percent(world->map) : 0;
    tw_name said = *name ? tw_name_of(name) + percent : 0;
    if (said == (world->contacts ? world->contacts->map_weather : 0)) return;
    tw_contacts_of(world)->map_weather = said;
    tw_weather_set(world, NULL, *name ? name : NULL, percent);
}

void tw_weather_clear(tw_weather *weather) {
    TW_EACH (front, weather) clear_front(front);
    tw_vec_clear(weather);
}
