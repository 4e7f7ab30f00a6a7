#include "realm/roster.h"

static tw_listing listing_of(const json_t *map) {
    return (tw_listing){json_string_value(json_object_get(map, "name")),
                        json_string_value(json_object_get(map, "node")),
                        (uint64_t)json_integer_value(json_object_get(map, "instance")),
                        json_string_value(json_object_get(map, "source"))};
}

void tw_roster_clear(tw_roster *roster) {
    json_decref(roster->maps);
    json_decref(roster->by_name);
    json_decref(roster->condemned);
    *roster = (tw_roster){0};
}

void tw_roster_set(tw_roster *roster, json_t *maps) {
    json_incref(maps);
    json_decref(roster->maps);
    json_decref(roster->by_name);
    roster->maps = maps;
    roster->by_name = json_object();
    size_t at;
    json_t *map;
    json_array_foreach (maps, at, map) json_object_set(roster->by_name, listing_of(map).name, map);
    roster->shared = true;
}

tw_listing tw_roster_find(const tw_roster *roster, const char *name) {
    return listing_of(json_object_get(roster->by_name, name));
}

tw_listing tw_roster_at(const tw_roster *roster, size_t index) {
    return listing_of(json_array_get(roster->maps, index));
}

tw_listing tw_roster_first(const tw_roster *roster) {
    size_t at;
    const json_t *map;
    json_array_foreach (roster->maps, at, map)
        if (!listing_of(map).instance) return listing_of(map);
    return (tw_listing){0};
}

void tw_roster_condemn(tw_roster *roster, tw_listing instance) {
    if (!roster->condemned) roster->condemned = json_object();
    json_object_set_new(roster->condemned, instance.name,
                        json_integer((json_int_t)instance.instance));
}

void tw_roster_take_condemned(tw_roster *roster, json_t *list) {
    const char *name;
    json_t *number;
    json_object_foreach (roster->condemned, name, number)
        json_array_append_new(list, json_pack("{s:s, s:O}", "map", name, "instance", number));
    json_object_clear(roster->condemned);
}

void tw_roster_archive(tw_archive *archive, tw_roster *roster) {
    json_t *maps = roster->maps;
    tw_archive_json(archive, 1, &maps);
    TW_ARCHIVE(archive, 2, roster->last_instance_number);
    TW_ARCHIVE_WITHIN(archive, 3, roster->tick_rate, 0, UINT16_MAX);
    if (!tw_archive_reads(archive)) return;
    tw_roster_set(roster, maps);
    json_decref(maps);
}
