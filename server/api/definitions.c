#include "api/definitions.h"

static const tw_method *const groups[TW_SHELF_COUNT] = {[TW_PREFABS] = tw_prefab_methods,
                                                        [TW_ABILITIES] = tw_combat_methods,
                                                        [TW_FIELDS] = tw_field_methods,
                                                        [TW_TERRAINS] = tw_terrain_methods};

static tw_status define(tw_realm *realm, tw_world *world, tw_shelf shelf, json_t *source,
                        tw_error *err) {
    const tw_method *row = groups[shelf];
    while (row->effect != TW_DEFINES) row++;
    TW_TRY(tw_rpc_check(row, source, err));
    json_t *result = NULL;
    tw_status status = row->run(&(tw_caller){realm, world, &world->catalog}, source, &result, err);
    json_decref(result);
    return status;
}

static void write_shelf(tw_archive *archive, const tw_catalog *catalog, tw_shelf shelf) {
    TW_EACH (each, &catalog->shelves[shelf].in_order)
        TW_ARCHIVE_PART (part, archive, 1 + shelf, (*each)->revision > catalog->adopted)
            tw_archive_json(part, 1, &(*each)->source);
}

tw_status tw_api_archive_definitions(tw_archive *archive, tw_realm *realm, tw_world *world,
                                     tw_error *err) {
    tw_status status = TW_OK;
    for (tw_shelf shelf = 0; shelf < TW_SHELF_COUNT; shelf++) {
        if (!tw_archive_reads(archive)) write_shelf(archive, &world->catalog, shelf);
        TW_ARCHIVE_WHILE (part, archive, 1 + shelf, false) {
            json_t *source;
            tw_error cause;
            tw_archive_json(part, 1, &source);
            if (tw_archive_require(part, json_is_object(source), "a definition is no object") &&
                define(realm, world, shelf, source, &cause) != TW_OK && status == TW_OK)
                status = tw_fail(err, TW_ERR_FORMAT, "map %s: the definition of %s: %s",
                                 world->map->name, tw_rpc_text(source, "name", "?"), cause.message);
            json_decref(source);
        }
    }
    return status;
}
