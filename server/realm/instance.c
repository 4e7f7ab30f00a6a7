#include "realm/instance.h"

#include "base/json.h"
#include "base/text.h"
#include "world/keeping.h"

#include <inttypes.h>

tw_instance *tw_instance_named(const tw_realm *realm, const char *name) {
    return tw_table_get(&realm->instance_named, tw_name_of(name));
}

void tw_instance_destroy(tw_instance *instance) {
    free(instance->name);
    free(instance->of);
    free(instance->home);
    free(instance->home_object);
    json_decref(instance->data);
    free(instance);
}

void tw_instance_forget(tw_realm *realm, tw_instance *instance) {
    size_t kept = 0;
    TW_EACH (each, &realm->instances)
        if (*each != instance) realm->instances.items[kept++] = *each;
    realm->instances.count = kept;
    tw_table_remove(&realm->instance_named, tw_name_of(instance->name));
    tw_instance_destroy(instance);
}

void tw_instance_add(tw_realm *realm, tw_instance *instance) {
    tw_vec_push(&realm->instances, instance);
    tw_table_put(&realm->instance_named, tw_name_of(instance->name), instance);
}

void tw_instance_archive(tw_archive *archive, tw_instance *instance) {
    TW_ARCHIVE(archive, 1, instance->number);
    tw_keep_text(archive, 2, &instance->name);
    tw_keep_text(archive, 3, &instance->of);
    tw_keep_text(archive, 4, &instance->home);
    tw_keep_text(archive, 5, &instance->home_object);
    tw_archive_json(archive, 6, &instance->data);
    TW_ARCHIVE(archive, 7, instance->ending);
    TW_ARCHIVE(archive, 8, instance->ends_when_empty);
    TW_ARCHIVE_WITHIN(archive, 9, instance->linger_ticks, 0, TW_MAX_TICKS);
    TW_ARCHIVE_WITHIN(archive, 10, instance->end_tick, 0, 2 * TW_MAX_TICKS);
    tw_archive_require(archive,
                       *instance->name && strlen(instance->name) <= TW_INSTANCE_MAX_NAME_BYTES,
                       "an instance's name is empty, or too long");
}

/* Of a map on another node, only the name is known. */
static tw_status check_map(const tw_realm *realm, const char *name, const char *object,
                           tw_error *err) {
    tw_world *world;
    tw_spawn_place place;
    tw_status status = tw_realm_find_world(realm, name, &world, err);
    if (status != TW_OK) return tw_roster_find(&realm->roster, name).name ? TW_OK : status;
    return *object ? tw_spawn_place_named(world->map, object, &place, err) : TW_OK;
}

static tw_status check(const tw_realm *realm, const tw_instance_def *def, tw_error *err) {
    TW_TRY(check_map(realm, def->of, "", err));
    TW_TRY(check_map(realm, def->home, def->home_object, err));
    if (realm->roster.shared && realm->last_instance_number >= realm->roster.last_instance_number)
        return tw_fail(err, TW_ERR_BLOCKED, "this node is waiting for more instances' numbers");
    if (def->data &&
        json_dumpb(def->data, NULL, 0, JSON_COMPACT | JSON_ENCODE_ANY) > TW_INSTANCE_MAX_DATA_BYTES)
        return tw_fail(err, TW_ERR_LIMIT, "an instance's data may take at most %d bytes as JSON",
                       TW_INSTANCE_MAX_DATA_BYTES);
    if (realm->instances.count >= realm->config.max_instances)
        return tw_fail(err, TW_ERR_BLOCKED,
                       "there are %" PRIu32 " instances, which is all that limits.instances allows",
                       realm->config.max_instances);
    if (def->name && tw_realm_check_name(realm, def->name, err) != TW_OK) return TW_ERR_BLOCKED;
    return TW_OK;
}

/* Such as "crypt#7". A copy of an instance is named after the map that they both come from. */
static char *make_up_name(tw_realm *realm, const char *of) {
    enum { STEM_BYTES = 200 };
    char name[TW_INSTANCE_MAX_NAME_BYTES + 1];
    int stem = (int)TW_MIN(strcspn(of, "#"), STEM_BYTES);
    for (tw_error taken;; realm->last_instance_number++) {
        tw_text_format(name, sizeof name, "%.*s#%" PRIu64, stem, of, realm->last_instance_number);
        tw_text_make_plain(name); /* The cut may have been within a character. */
        if (tw_realm_check_name(realm, name, &taken) == TW_OK) return tw_strdup(name);
    }
}

tw_status tw_instance_plan(tw_realm *realm, const tw_instance_def *def, tw_instance **out,
                           tw_error *err) {
    TW_TRY(check(realm, def, err));
    realm->last_instance_number++;
    char *name = def->name ? tw_strdup(def->name) : make_up_name(realm, def->of);
    tw_instance *instance = *out = tw_alloc(1, sizeof *instance);
    *instance =
        (tw_instance){.number = realm->last_instance_number,
                      .name = name,
                      .of = tw_strdup(def->of),
                      .home = tw_strdup(def->home),
                      .home_object = tw_strdup(def->home_object),
                      .data = json_incref(def->data),
                      .ends_when_empty = def->ends_when_empty,
                      .linger_ticks = def->linger_ticks,
                      .end_tick = realm->tick + TW_MAX(def->linger_ticks, def->first_visit_ticks)};
    tw_instance_add(realm, instance);
    return TW_OK;
}

void tw_instance_note_opened(tw_realm *realm, const tw_instance *instance) {
    tw_realm_note(realm, instance->world, "instance.opened",
                  json_pack("{s:s}", "of", instance->of));
}

tw_status tw_instance_open_from(tw_realm *realm, tw_instance *instance, const char *map,
                                tw_error *err) {
    tw_world *original;
    TW_TRY(tw_realm_find_world(realm, map, &original, err));
    TW_TRY(realm->host.open(realm->host.context, original, instance, &instance->world, err));
    tw_instance_note_opened(realm, instance);
    return TW_OK;
}

tw_status tw_instance_open(tw_realm *realm, tw_instance *instance, tw_error *err) {
    tw_status status = tw_instance_open_from(realm, instance, instance->of, err);
    if (status != TW_OK) tw_instance_forget(realm, instance);
    return status;
}

static void report(tw_realm *realm, const tw_instance *instance, const char *reason) {
    tw_realm_note(realm, NULL, "instance.failed",
                  json_pack("{s:s, s:s, s:o}", "name", instance->name, "of", instance->of, "reason",
                            tw_json_plain(reason)));
    tw_error complaint;
    tw_error_set(&complaint, (tw_place){0}, "an instance of map %s cannot open: %s", instance->of,
                 reason);
    realm->host.complain(realm->host.context, complaint.message);
}

void tw_instance_fail(tw_realm *realm, tw_instance *instance, const char *reason) {
    report(realm, instance, reason);
    tw_instance_forget(realm, instance);
}

/* Returns whether it has opened. */
static bool try_to_open(tw_realm *realm, tw_instance *instance) {
    tw_error err;
    if (tw_instance_open_from(realm, instance, instance->of, &err) == TW_OK) return true;
    report(realm, instance, err.message);
    return false;
}

void tw_instance_expect(const tw_realm *realm, tw_instance *instance) {
    if (instance) instance->end_tick = TW_MAX(instance->end_tick, realm->tick + 1);
}

/* Returns whether it goes on. */
static bool keep_open(tw_realm *realm, tw_instance *instance, int *closings_left) {
    if (instance->world->avatars.count) {
        instance->end_tick = realm->tick + instance->linger_ticks;
        return true;
    }
    instance->ending |= instance->ends_when_empty && realm->tick > instance->end_tick;
    if (!instance->ending || (*closings_left)-- <= 0) return true;
    tw_realm_note(realm, instance->world, "instance.closed",
                  json_pack("{s:s}", "of", instance->of));
    realm->host.close(realm->host.context, instance->world);
    return false;
}

void tw_instances_settle(tw_realm *realm) {
    int openings_left = realm->roster.shared ? 0 : TW_INSTANCE_OPENINGS_PER_TICK,
        closings_left = TW_INSTANCE_CLOSINGS_PER_TICK;
    for (size_t i = 0; i < realm->instances.count;) {
        tw_instance *instance = realm->instances.items[i];
        bool goes_on;
        if (instance->world)
            goes_on = keep_open(realm, instance, &closings_left);
        else
            goes_on = !instance->ending && (openings_left-- <= 0 || try_to_open(realm, instance));
        if (goes_on)
            i++;
        else
            tw_instance_forget(realm, instance);
    }
}
