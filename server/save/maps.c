/* Which maps and instances have records, and their coming into play and going out of it. */
#include "base/json.h"
#include "save/saver.h"
#include "store/tables.h"
#include "world/keeping.h"

static const char ORIGIN[] = "origin", INSTANCE[] = "instance";

/* What an instance's record says. */
typedef struct {
    char *source;
    bool opened, ending;
} noted;

static void destroy_noted(noted *note) {
    free(note->source);
    free(note);
}

static void archive_instance(tw_archive *archive, uint32_t own_rate, tw_instance *instance,
                             noted *note) {
    uint32_t tick_rate = own_rate;
    TW_ARCHIVE_PART (part, archive, 1, true) tw_instance_archive(part, instance);
    tw_keep_text(archive, 2, &note->source);
    TW_ARCHIVE(archive, 3, note->opened);
    TW_ARCHIVE_WITHIN(archive, 4, tick_rate, 1, UINT16_MAX);
    if (tw_archive_reads(archive))
        instance->linger_ticks = tw_ticks_from_microseconds(
            tw_ticks_to_microseconds(instance->linger_ticks, tick_rate), own_rate);
}

static void read_instance(tw_archive *archive, void *context) {
    tw_saver *saver = context;
    tw_realm *realm = saver->realm;
    tw_instance *instance = tw_alloc(1, sizeof *instance);
    noted *note = tw_alloc(1, sizeof *note);
    archive_instance(archive, saver->tick_rate, instance, note);
    if (!tw_archive_require(archive,
                            instance->name && !tw_instance_named(realm, instance->name) &&
                                !tw_table_get(&saver->instances, instance->number),
                            "an instance has no name, or is there twice")) {
        tw_instance_destroy(instance);
        destroy_noted(note);
        return;
    }
    /* Its players have all been cut off, and need as long to come back as they did to come. */
    instance->end_tick =
        realm->tick + TW_MAX(instance->linger_ticks, TW_INSTANCE_FIRST_VISIT_S * saver->tick_rate);
    note->ending = instance->ending;
    tw_instance_add(realm, instance);
    /* A cluster's nodes give out numbers in blocks, and a backup's clock is just one node's. */
    if (!realm->roster.shared)
        realm->last_instance_number = TW_MAX(realm->last_instance_number, instance->number);
    tw_table_put(&saver->instances, instance->number, note);
}

/* What a map's record of its origin says. */
typedef struct {
    char *name;
    uint64_t rank; /* Higher than those of the maps that were saved before it. */
    json_t *origin;
} listed;

typedef TW_VEC(listed) listed_maps;

static void archive_listed(tw_archive *archive, listed *it) {
    tw_keep_text(archive, 1, &it->name);
    TW_ARCHIVE_WITHIN(archive, 2, it->rank, 0, INT64_MAX);
    tw_archive_json(archive, 3, &it->origin);
}

static void read_listed(tw_archive *archive, void *context) {
    listed it = {0};
    archive_listed(archive, &it);
    tw_vec_push((listed_maps *)context, it);
}

static int compare_ranks(const void *a, const void *b) {
    uint64_t left = ((const listed *)a)->rank, right = ((const listed *)b)->rank;
    return TW_ORDER(left, right);
}

/* Of one map, or of all if that is NULL. */
static tw_status read_origins(tw_saver *saver, const char *map, tw_error *err) {
    listed_maps maps = {0};
    tw_status status = tw_save_read(saver, map, ORIGIN, read_listed, &maps, err);
    tw_vec_sort(&maps, compare_ranks);
    TW_EACH (it, &maps) {
        json_object_set_new(saver->maps, it->name, it->origin ? it->origin : json_null());
        saver->last_rank = TW_MAX(saver->last_rank, it->rank);
        free(it->name);
    }
    tw_vec_clear(&maps);
    return status;
}

tw_status tw_save_read_maps(tw_saver *saver, tw_error *err) {
    TW_TRY(read_origins(saver, NULL, err));
    TW_TRY(tw_save_read(saver, "", INSTANCE, read_instance, saver, err));
    saver->last_instance_number = saver->realm->last_instance_number;
    return TW_OK;
}

tw_status tw_save_adopt(tw_saver *saver, const char *map, tw_error *err) {
    json_object_del(saver->maps, map);
    TW_TRY(read_origins(saver, map, err));
    return tw_save_read_ghosts(saver, map, err);
}

tw_record_id tw_save_instance_id(uint64_t number, uint8_t room[static 8]) {
    return (tw_record_id){"", INSTANCE, tw_key_of_number(number, room)};
}

tw_status tw_save_adopt_instance(tw_saver *saver, tw_bytes record, tw_instance **out,
                                 tw_error *err) {
    tw_archive archive = tw_archive_reader(record);
    read_instance(&archive, saver);
    if (archive.problem)
        return tw_fail(err, TW_ERR_FORMAT, "the saved data is damaged: %s", archive.problem);
    *out = saver->realm->instances.items[saver->realm->instances.count - 1];
    return TW_OK;
}

/* A record that is damaged is reported by the node that takes its map. */
static tw_status list_map(void *list, tw_record_id id, tw_bytes value, tw_error *err) {
    (void)err;
    tw_archive archive = tw_archive_reader(value);
    listed it = {0};
    archive_listed(&archive, &it);
    if (json_object_get(it.origin, "path"))
        json_array_append_new(list, json_pack("{s:s, s:O}", "map", id.scope, "origin", it.origin));
    json_decref(it.origin);
    free(it.name);
    return TW_OK;
}

static tw_status list_instance(void *list, tw_record_id id, tw_bytes value, tw_error *err) {
    (void)id, (void)err;
    tw_archive archive = tw_archive_reader(value);
    tw_instance *instance = tw_alloc(1, sizeof *instance);
    noted note = {0};
    archive_instance(&archive, 1, instance, &note);
    if (instance->name && instance->number)
        json_array_append_new(list, json_pack("{s:s, s:{s:I, s:s}}", "map", instance->name,
                                              "origin", "instance", (json_int_t)instance->number,
                                              "source", note.source));
    tw_instance_destroy(instance);
    free(note.source);
    return TW_OK;
}

tw_status tw_save_list(tw_database *database, json_t *list, tw_error *err) {
    TW_TRY(tw_tables_scan(database, NULL, ORIGIN, list_map, list, err));
    return tw_tables_scan(database, "", INSTANCE, list_instance, list, err);
}

const char *tw_save_source_of(const tw_saver *saver, const tw_instance *instance) {
    return ((const noted *)tw_table_get(&saver->instances, instance->number))->source;
}

bool tw_save_had_opened(const tw_saver *saver, const tw_instance *instance) {
    return ((const noted *)tw_table_get(&saver->instances, instance->number))->opened;
}

/* Returns what it has noted. */
static noted *write_instance(tw_saver *saver, tw_instance *instance) {
    noted *note = tw_table_get(&saver->instances, instance->number);
    bool opened = instance->world;
    if (note && note->opened == opened && note->ending == instance->ending) return note;
    if (!note) {
        const tw_instance *parent = tw_instance_named(saver->realm, instance->of);
        const noted *parents = parent ? tw_table_get(&saver->instances, parent->number) : NULL;
        const char *source =
            parents ? parents->source : tw_roster_find(&saver->realm->roster, instance->of).source;
        note = tw_alloc(1, sizeof *note);
        note->source = tw_strdup(source ? source : instance->of);
        tw_table_put(&saver->instances, instance->number, note);
    }
    note->opened = opened;
    note->ending = instance->ending;
    tw_archive archive = tw_save_begin(saver);
    archive_instance(&archive, saver->tick_rate, instance, note);
    tw_save_numbered(saver, "", INSTANCE, instance->number, true);
    return note;
}

void tw_save_write_instances(tw_saver *saver) {
    const tw_realm *realm = saver->realm;
    saver->last_instance_number = realm->last_instance_number;
    TW_EACH (instance, &realm->instances) write_instance(saver, *instance);
    if (saver->instances.count == realm->instances.count) return;

    tw_table going_on = {0};
    TW_EACH (instance, &realm->instances)
        tw_table_put(&going_on, (*instance)->number, write_instance(saver, *instance));
    noted *note;
    for (size_t at = 0; (note = tw_table_next(&saver->instances, &at));) {
        uint64_t number = saver->instances.rows[at - 1].key;
        if (tw_table_get(&going_on, number)) continue;
        tw_save_numbered(saver, "", INSTANCE, number, false);
        destroy_noted(note);
    }
    tw_table_clear(&saver->instances);
    saver->instances = going_on;
}

void tw_save_shelve(tw_saver *saver, tw_instance *instance) {
    destroy_noted(tw_table_get(&saver->instances, instance->number));
    tw_table_remove(&saver->instances, instance->number);
    if (!saver->realm->roster.shared) /* There, its lease keeps its name. */
        tw_table_put_number(&saver->shelved, tw_name_of(instance->name), 1);
    tw_instance_forget(saver->realm, instance);
}

void tw_save_write_maps(tw_saver *saver) {
    tw_save_write_instances(saver);
    tw_table_clear(&saver->closed);
}

void tw_save_clear_maps(tw_saver *saver) {
    noted *note;
    for (size_t at = 0; (note = tw_table_next(&saver->instances, &at));) destroy_noted(note);
    tw_table_clear(&saver->instances);
    tw_table_clear(&saver->shelved);
    tw_table_clear(&saver->closed);
    json_decref(saver->maps);
}

json_t *tw_save_maps(const tw_saver *saver) {
    return json_deep_copy(saver->maps);
}

bool tw_save_has_map(const tw_saver *saver, const char *name) {
    return json_object_get(saver->maps, name);
}

bool tw_save_is_closing(const tw_saver *saver, const char *name) {
    return tw_save_has_map(saver, name) && tw_table_get(&saver->closed, tw_name_of(name));
}

void tw_save_note_origin(tw_saver *saver, const char *name, const char *path, json_t *settings) {
    json_t *origin =
        path ? json_pack("{s:o, s:O*}", "path", tw_json_plain(path), "settings", settings)
             : json_null();
    if (!json_equal(origin, json_object_get(saver->maps, name))) {
        tw_archive archive = tw_save_begin(saver);
        archive_listed(&archive, &(listed){(char *)name, ++saver->last_rank, path ? origin : NULL});
        tw_save_single(saver, name, ORIGIN, NULL);
    }
    json_object_set_new(saver->maps, name, origin);
}

static tw_status check_name(const tw_saver *saver, const char *name, bool is_instance,
                            tw_error *err) {
    bool is_saved_map = tw_save_has_map(saver, name);
    if ((is_instance && is_saved_map) || tw_table_get(&saver->shelved, tw_name_of(name)))
        return tw_fail(err, TW_ERR_BLOCKED, "the name %s is taken by %s that is saved", name,
                       is_saved_map ? "a map" : "an instance");
    if (tw_save_is_closing(saver, name))
        return tw_fail(err, TW_ERR_BLOCKED, "map %s is still being saved; try again", name);
    return TW_OK;
}

static tw_status add_world(tw_saver *saver, tw_saved_world saved, tw_error *err) {
    tw_world *world = saved.world;
    const char *name = world->map->name;
    const tw_instance *instance = tw_instance_named(saver->realm, name);
    const noted *note = instance ? tw_table_get(&saver->instances, instance->number) : NULL;
    TW_TRY(check_name(saver, name, instance, err));
    if (tw_save_has_unpacking(saver, world))
        TW_TRY(tw_save_finish_unpacking(saver, &saved, err));
    else if (tw_save_has_map(saver, name) || (note && note->opened))
        TW_TRY(tw_save_read_world(saver, &saved, err));
    else
        TW_TRY(tw_pages_load(saver->pages, world, true, err));
    saved.catalog_revision = world->catalog.revision;
    world->unsaved.tracked = true;
    tw_vec_push(&saver->worlds, saved);
    return TW_OK;
}

tw_status tw_save_add_world(tw_saver *saver, tw_world *world, tw_rules *const *rules,
                            bool *was_ruled, tw_error *err) {
    size_t at = 0;
    while (at < saver->worlds.count && saver->worlds.items[at].world != world) at++;
    if (at == saver->worlds.count)
        TW_TRY(add_world(saver, (tw_saved_world){world, rules}, err));
    else if (*rules)
        TW_TRY(tw_save_read_rules((tw_records){saver->store}, &saver->worlds.items[at], err));
    *was_ruled = saver->worlds.items[at].ruled;
    return TW_OK;
}

void tw_save_confirm_world(tw_saver *saver, tw_world *world) {
    const char *name = world->map->name;
    if (!tw_instance_named(saver->realm, name) && !json_object_get(saver->maps, name))
        tw_save_note_origin(saver, name, NULL, NULL);
    tw_save_lay_ghosts(saver, world);
}

void tw_save_remove_world(tw_saver *saver, tw_world *world, tw_save_ending ending) {
    const char *name = world->map->name;
    tw_save_cancel_unpacking(saver, world);
    size_t kept = 0;
    TW_EACH (saved, &saver->worlds) {
        if (saved->world != world) {
            saver->worlds.items[kept++] = *saved;
            continue;
        }
        if (ending == TW_SAVE_KEEP || ending == TW_SAVE_HAND_OVER)
            tw_save_write_world(saver, saved, true);
        tw_vec_clear(&saved->rest);
    }
    saver->worlds.count = kept;
    if (ending == TW_SAVE_KEEP) {
        tw_save_note_origin(saver, name, NULL, NULL);
        tw_table_put_number(&saver->closed, tw_name_of(name), 1);
    } else if (ending == TW_SAVE_ERASE) {
        tw_commit_drop(saver->commit, name, NULL);
    } else if (ending == TW_SAVE_HAND_OVER) {
        tw_save_write_instances(saver);
    }
    /* Once a node has let go of a map, others may do anything with it. */
    if (ending == TW_SAVE_ERASE || saver->realm->roster.shared) json_object_del(saver->maps, name);
}
