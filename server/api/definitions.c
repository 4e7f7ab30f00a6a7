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
    tw_status status = row->run(&(tw_caller){realm, world}, source, &result, err);
    json_decref(result);
    return status;
}

static void write_shelf(tw_archive *archive, const tw_keeping *keeping, tw_shelf shelf) {
    const tw_catalog *catalog = &keeping->world->catalog;
    TW_EACH (each, &catalog->shelves[shelf].in_order)
        TW_ARCHIVE_PART (part, archive, 1 + shelf, (*each)->revision > catalog->adopted)
            tw_archive_json(part, 1, &(*each)->source);
    const char *name;
    json_t *source;
    json_object_foreach (catalog->shelves[shelf].misfits, name, source)
        TW_ARCHIVE_PART (part, archive, 1 + shelf, !tw_keeping_is_exact(keeping))
            tw_archive_json(part, 1, &source);
}

tw_status tw_api_archive_definitions(tw_archive *archive, tw_realm *realm,
                                     const tw_keeping *keeping, tw_error *err) {
    tw_world *world = keeping->world;
    tw_status status = TW_OK;
    for (tw_shelf shelf = 0; shelf < TW_SHELF_COUNT; shelf++) {
        if (!tw_archive_reads(archive)) write_shelf(archive, keeping, shelf);
        TW_ARCHIVE_WHILE (part, archive, 1 + shelf, false) {
            json_t *source;
            tw_error cause;
            tw_archive_json(part, 1, &source);
            if (tw_archive_require(part, json_is_object(source), "a definition is no object") &&
                define(realm, world, shelf, source, &cause) != TW_OK) {
                const char *name = tw_rpc_text(source, "name", "?");
                tw_catalog_set_aside(&world->catalog, shelf, name, source);
                if (status == TW_OK)
                    status = tw_fail(err, TW_ERR_FORMAT, "map %s: the definition of %s: %s",
                                     world->map->name, name, cause.message);
            }
            json_decref(source);
        }
    }
    return status;
}
