#include "app/node/library.h"

#include "app/methods/methods.h"
#include "base/log.h"
#include "base/text.h"
#include "base/time.h"
#include "map/fingerprint.h"

#include <stdatomic.h>
#include <uv.h>

static const uint64_t READ_AGAIN_NS = 30 * TW_NS_PER_S;

struct tw_volume_reading {
    uv_thread_t thread;
    tw_config config;
    char *path, *name;
    json_t *origin;
    tw_fingerprint sought;
    tw_volume *volume;
    atomic_bool done;
};

/* Only running their top level tells which files rules require. That changes the world, so they
 * get one of their own. */
static tw_status take_fingerprint(tw_volume *volume, tw_error *err) {
    tw_realm realm = {0};
    tw_stage stage = {.config = volume->config, .built_in = tw_methods(NULL)};
    TW_TRY(tw_stage_copy_world(volume->world, volume->name, 0, &stage.world, err));
    TW_TRY(tw_realm_add_world(&realm, stage.world, err));
    tw_status status = tw_stage_find_rules(&stage, &realm, err);
    volume->map_hash = tw_map_fingerprint(volume->world->map->original);
    volume->fingerprint = tw_fingerprint_of(volume->map_hash, stage.rules, &volume->config);
    tw_rules_destroy(stage.rules);
    tw_realm_clear(&realm);
    return status;
}

tw_status tw_volume_read(const tw_config *config, const char *path, const char *name,
                         json_t *origin, tw_volume **out, tw_error *err) {
    tw_volume *volume = *out = tw_alloc(1, sizeof *volume);
    volume->origin = json_incref(origin);
    tw_config_copy(&volume->config, config);
    tw_status status =
        tw_config_override(&volume->config, json_object_get(origin, "settings"), err);
    if (status == TW_OK) status = tw_stage_read(&volume->config, path, name, &volume->world, err);
    volume->name = tw_strdup(volume->world ? volume->world->map->name : name ? name : "");
    if (status == TW_OK) status = take_fingerprint(volume, err);
    volume->read_ns = uv_hrtime();
    if (status == TW_OK) return TW_OK;
    tw_world_destroy(volume->world);
    volume->world = NULL;
    volume->failure = *err;
    return status;
}

void tw_volume_destroy(tw_volume *volume) {
    if (!volume) return;
    tw_world_destroy(volume->world);
    tw_config_clear(&volume->config);
    json_decref(volume->origin);
    free(volume->name);
    free(volume);
}

static tw_volume **place_of(const tw_library *library, const char *name) {
    uint32_t place = tw_table_get_number(&library->places, tw_name_of(name));
    return place ? &library->volumes.items[place - 1] : NULL;
}

void tw_library_add(tw_library *library, tw_volume *volume) {
    tw_volume **place = place_of(library, volume->name);
    if (!place) {
        tw_vec_push(&library->volumes, volume);
        tw_table_put_number(&library->places, tw_name_of(volume->name),
                            (uint32_t)library->volumes.count);
        return;
    }
    tw_volume_destroy(*place);
    *place = volume;
}

tw_status tw_library_load(tw_library *library, tw_error *err) {
    library->paths = json_object();
    size_t at;
    json_t *path;
    json_array_foreach (library->config->values[TW_KEY_MAPS], at, path) {
        tw_volume *volume;
        tw_status status =
            tw_volume_read(library->config, json_string_value(path), NULL, NULL, &volume, err);
        const char *namesake = json_string_value(json_object_get(library->paths, volume->name));
        if (status == TW_OK && namesake)
            status = tw_fail_at(err, TW_ERR_ARGUMENT, (tw_place){json_string_value(path)},
                                "the name %s is taken by %s", volume->name, namesake);
        json_object_set(library->paths, volume->name, path);
        tw_library_add(library, volume);
        TW_TRY(status);
    }
    return TW_OK;
}

static void read_volume(void *context) {
    struct tw_volume_reading *job = context;
    tw_volume_read(&job->config, job->path, job->name, job->origin, &job->volume, &(tw_error){0});
    job->volume->sought = job->sought;
    job->done = true;
}

static tw_volume *finish_reading(tw_library *library) {
    struct tw_volume_reading *job = library->reading;
    uv_thread_join(&job->thread);
    tw_volume *volume = job->volume;
    tw_config_clear(&job->config);
    json_decref(job->origin);
    free(job->path);
    free(job->name);
    free(job);
    library->reading = NULL;
    return volume;
}

void tw_library_clear(tw_library *library) {
    if (library->reading) tw_volume_destroy(finish_reading(library));
    TW_EACH (volume, &library->volumes) tw_volume_destroy(*volume);
    tw_vec_clear(&library->volumes);
    tw_table_clear(&library->places);
    tw_vec_clear(&library->worlds);
    json_decref(library->paths);
}

static bool has_origin(const tw_volume *volume, const json_t *origin) {
    return volume->origin ? json_equal(volume->origin, origin) : !origin;
}

const tw_volume *tw_library_find(const tw_library *library, const tw_directory *directory,
                                 const tw_lease *lease) {
    tw_volume *const *volume = place_of(library, lease->source);
    const tw_lease *source = tw_directory_lease(directory, lease->source);
    return volume && (!source || has_origin(*volume, source->origin)) ? *volume : NULL;
}

static bool is_worth_reading(const tw_volume *volume, const tw_lease *lease) {
    if (!volume) return true;
    bool agrees = !*lease->fingerprint || strcmp(lease->fingerprint, volume->fingerprint.text) == 0;
    if (volume->world && agrees) return false;
    return strcmp(lease->fingerprint, volume->sought.text) != 0 ||
           uv_hrtime() - volume->read_ns >= READ_AGAIN_NS;
}

static void start_reading(tw_library *library, const tw_directory *directory) {
    TW_EACH (lease, &directory->leases) {
        const char *path =
            json_string_value(lease->origin ? json_object_get(lease->origin, "path")
                                            : json_object_get(library->paths, lease->map));
        if (lease->instance || !path ||
            !is_worth_reading(tw_library_find(library, directory, lease), lease))
            continue;
        struct tw_volume_reading *job = library->reading = tw_alloc(1, sizeof *job);
        tw_config_copy(&job->config, library->config);
        job->path = tw_strdup(path);
        job->name = tw_strdup(lease->map);
        job->origin = json_deep_copy(lease->origin);
        tw_text_format(job->sought.text, sizeof job->sought.text, "%s", lease->fingerprint);
        if (uv_thread_create(&job->thread, read_volume, job)) abort();
        return;
    }
}

/* Files that have since been spoilt are no reason to give up what was read from them. */
static void shelve(tw_library *library, tw_volume *volume) {
    tw_volume **place = place_of(library, volume->name);
    tw_volume *old = place && has_origin(*place, volume->origin) ? *place : NULL;
    if (!volume->world && !(old && strcmp(old->failure.message, volume->failure.message) == 0))
        tw_log(TW_LOG_WARNING, "this node cannot read map %s: %s", volume->name,
               volume->failure.message);
    if (volume->world || !old) {
        tw_library_add(library, volume);
        return;
    }
    old->failure = volume->failure;
    old->read_ns = volume->read_ns;
    old->sought = volume->sought;
    tw_volume_destroy(volume);
}

/* One that map.load has just read may have no lease yet. */
static bool drop_unloaded(tw_library *library, const tw_directory *directory) {
    size_t count = library->volumes.count;
    library->volumes.count = 0;
    tw_table_clear(&library->places);
    for (size_t i = 0; i < count; i++) {
        tw_volume *volume = library->volumes.items[i];
        if (!volume->origin || tw_directory_lease(directory, volume->name) ||
            uv_hrtime() - volume->read_ns < READ_AGAIN_NS)
            tw_library_add(library, volume);
        else
            tw_volume_destroy(volume);
    }
    return library->volumes.count < count;
}

bool tw_library_tend(tw_library *library, const tw_directory *directory, bool is_fresh) {
    bool changed = library->reading && library->reading->done;
    if (changed) shelve(library, finish_reading(library));
    if (is_fresh) changed |= drop_unloaded(library, directory);
    if ((is_fresh || changed) && !library->reading) start_reading(library, directory);
    return changed;
}

json_t *tw_library_offers(const tw_library *library) {
    json_t *offers = json_object();
    TW_EACH (volume, &library->volumes)
        json_object_set_new(offers, (*volume)->name,
                            (*volume)->world ? json_string((*volume)->fingerprint.text)
                                             : json_false());
    return offers;
}

tw_atlas tw_library_atlas(tw_library *library, const tw_directory *directory) {
    library->worlds.count = 0;
    TW_EACH (volume, &library->volumes)
        if ((*volume)->world && tw_directory_lease(directory, (*volume)->name))
            tw_vec_push(&library->worlds, (*volume)->world);
    return (tw_atlas){library->worlds.items, library->worlds.count};
}
