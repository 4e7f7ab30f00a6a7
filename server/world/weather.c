#include "world/weather.h"

#include "base/text.h"
#include "world/contact/region.h"
#include "world/contact/state.h"

#include <math.h>

/* What the region's front is sorted by. */
static tw_front key_of(const tw_entity *region) {
    return region ? (tw_front){region->id, tw_collider_of(region)->area}
                  : (tw_front){0, UINT64_MAX};
}

/* Where that front is, or would go. */
static size_t place_of(const tw_weather *weather, tw_front key) {
    return tw_vec_bisect(front, weather,
                         front->area != key.area ? front->area > key.area
                                                 : front->region < key.region);
}

static tw_front *front_of(const tw_weather *weather, const tw_entity *region) {
    tw_front key = key_of(region);
    size_t at = place_of(weather, key);
    return at < weather->count && weather->items[at].region == key.region ? &weather->items[at]
                                                                          : NULL;
}

static tw_front *add_front(tw_weather *weather, const tw_entity *region) {
    size_t at = place_of(weather, key_of(region));
    tw_vec_insert(weather, at, key_of(region));
    return &weather->items[at];
}

static void clear_front(tw_front *front) {
    free(front->name);
    tw_vec_clear(&front->outline);
}

static void remove_front(tw_weather *weather, tw_front *front) {
    clear_front(front);
    tw_vec_remove(weather, (size_t)(front - weather->items));
}

void tw_weather_note_move(tw_world *world, const tw_entity *region) {
    tw_front *front = front_of(&world->weather, region);
    if (!front) return;
    tw_outline outline = {0};
    tw_figure_to_outline(&tw_collider_of(region)->figure, &outline);
    front->outline.count = 0;
    TW_EACH (corner, &outline.corners) tw_vec_push(&front->outline, tw_nearest_position(*corner));
    tw_vec_clear(&outline.corners);
    world->changes.weather = true;
}

void tw_weather_set(tw_world *world, const tw_entity *region, const char *name, uint32_t percent) {
    tw_front *front = front_of(&world->weather, region);
    if (name ? front && front->percent == percent && strcmp(front->name, name) == 0 : !front)
        return;
    world->changes.weather = true;
    if (front) remove_front(&world->weather, front);
    if (!name) return;
    front = add_front(&world->weather, region);
    front->name = tw_strdup(name);
    front->percent = percent;
    if (region) tw_weather_note_move(world, region);
}

const tw_front *tw_weather_at(tw_world *world, tw_point point) {
    if (!world->weather.count) return NULL;
    tw_found *regions = &tw_contacts_of(world)->found;
    tw_region_search(world, point, regions);
    const tw_front *last = front_of(&world->weather, NULL);
    TW_EACH (region, regions) {
        const tw_front *front = front_of(&world->weather, *region);
        if (front && (!last || front > last)) last = front;
    }
    return last;
}

typedef struct {
    const char *name; /* "" for none. */
    uint32_t percent;
} forecast;

static tw_status read_forecast(const tw_map *map, forecast *out, tw_error *err) {
    const tw_property *name = tw_properties_find(map->properties, "weather"),
                      *given = tw_properties_find(map->properties, "weather_intensity");
    tw_place place = {map->path, 0};
    double intensity = 1;
    if (!name) return TW_OK;
    if (strlen(name->value) > TW_WEATHER_MAX_NAME || !tw_text_is_plain(name->value))
        return tw_fail_at(err, TW_ERR_FORMAT, place, "weather must be one line of at most %d bytes",
                          TW_WEATHER_MAX_NAME);
    if (given && (!tw_text_to_number(given->value, &intensity) || intensity < 0 || intensity > 1))
        return tw_fail_at(err, TW_ERR_FORMAT, place,
                          "weather_intensity must be a number from 0 to 1, not \"%.32s\"",
                          given->value);
    *out = (forecast){name->value, (uint32_t)lround(100 * intensity)};
    return TW_OK;
}

tw_status tw_weather_check_map(const tw_map *map, tw_error *err) {
    return read_forecast(map, &(forecast){0}, err);
}

void tw_weather_read_map(tw_world *world) {
    forecast given = {""};
    tw_error checked_before;
    read_forecast(world->map, &given, &checked_before);
    tw_name said = *given.name ? tw_name_of(given.name) + given.percent : 0;
    if (said == world->map_weather) return;
    world->map_weather = said;
    tw_weather_set(world, NULL, *given.name ? given.name : NULL, given.percent);
}

void tw_weather_clear(tw_weather *weather) {
    TW_EACH (front, weather) clear_front(front);
    tw_vec_clear(weather);
}

static void archive_front(tw_archive *archive, tw_front *front) {
    TW_ARCHIVE(archive, 1, front->region);
    tw_keep_text(archive, 2, &front->name);
    TW_ARCHIVE_WITHIN(archive, 3, front->percent, 0, 100);
}

/* A front whose region did not last is left out. */
static void read_front(tw_archive *archive, tw_world *world) {
    tw_front read = {0};
    archive_front(archive, &read);
    const tw_entity *region = tw_entity_get(world, read.region);
    bool has_place = region ? tw_contact_kind(region) == TW_COLLIDER_TRIGGER : !read.region;
    if (tw_archive_require(archive, strlen(read.name) <= TW_WEATHER_MAX_NAME,
                           "a weather's name is too long") &&
        has_place)
        tw_weather_set(world, region, read.name, read.percent);
    free(read.name);
}

void tw_weather_archive(tw_archive *archive, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    bool reads = tw_archive_reads(archive);
    if (reads) tw_weather_clear(&world->weather);
    size_t at = 0;
    TW_ARCHIVE_WHILE (part, archive, 1, at < world->weather.count) {
        if (reads)
            read_front(part, world);
        else
            archive_front(part, &world->weather.items[at++]);
    }
    TW_ARCHIVE(archive, 2, world->map_weather);
    if (reads) tw_weather_read_map(world);
}
