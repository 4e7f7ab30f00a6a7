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
    *roster = (tw_roster){0};
}

void tw_roster_set(tw_roster *roster, json_t *maps) {
    tw_roster next = {true, json_incref(maps), json_object(), roster->last_instance_number};
    size_t at;
    json_t *map;
    json_array_foreach (maps, at, map) json_object_set(next.by_name, listing_of(map).name, map);
    tw_roster_clear(roster);
    *roster = next;
}

tw_listing tw_roster_find(const tw_roster *roster, const char *name) {
    return listing_of(json_object_get(roster->by_name, name));
}

tw_listing tw_roster_first(const tw_roster *roster) {
    size_t at;
    const json_t *map;
    json_array_foreach (roster->maps, at, map)
        if (!listing_of(map).instance) return listing_of(map);
    return (tw_listing){0};
}

void tw_roster_archive(tw_archive *archive, tw_roster *roster) {
    json_t *maps = roster->maps;
    tw_archive_json(archive, 1, &maps);
    TW_ARCHIVE(archive, 2, roster->last_instance_number);
    if (!tw_archive_reads(archive) || !maps) return;
    tw_roster_set(roster, maps);
    json_decref(maps);
}
