/* The records in one map's scope, but for its edits. */
#include "api/definitions.h"
#include "base/log.h"
#include "realm/membership.h"
#include "save/saver.h"
#include "world/archive.h"
#include "world/timers.h"

enum {
    /* With the wait for a commit, and for the disk, this keeps within the five that are promised.
     */
    MOTION_WINDOW_S = 4,
    /* Past this many changed entities, as many are written on each tick, ahead of their commit. */
    CHANGES_PER_TICK = 2048,
};

typedef struct {
    tw_realm *realm;
    tw_world *world;
} defining;

static void read_definitions(tw_archive *archive, void *context) {
    const defining *job = context;
    tw_error why;
    if (tw_api_archive_definitions(archive, job->realm, &(tw_keeping){job->world, TW_SAVING},
                                   &why) != TW_OK)
        tw_log(TW_LOG_WARNING, "%s; it is kept, and tried at the next start", why.message);
}

static tw_status recall_state(void *rules, tw_record_id id, tw_bytes value, tw_error *err) {
    (void)err;
    tw_rules_recall(rules, id.key, value);
    return TW_OK;
}

tw_status tw_save_read_rules(tw_records from, const tw_saved_world *saved, tw_error *err) {
    const char *name = saved->world->map->name;
    if (!saved->ruled) return TW_OK;
    if (!*saved->rules) {
        tw_log(TW_LOG_WARNING, "map %s has no rules now; the state that they had is kept", name);
        return TW_OK;
    }
    TW_TRY(tw_save_scan(from, name, "state", recall_state, *saved->rules, err));
    tw_status status = tw_rules_resume(*saved->rules, err);
    if (status == TW_OK) return TW_OK;
    return tw_fail(err, status, "map %s: its rules cannot take their saved state: %s", name,
                   err->message);
}

static void archive_ruled(tw_archive *archive, void *saved) {
    TW_ARCHIVE(archive, 1, ((tw_saved_world *)saved)->ruled);
}

static void read_entity(tw_archive *archive, void *keeping) {
    tw_entity_archive(archive, keeping, &(tw_entity *){NULL});
}

static void read_timer(tw_archive *archive, void *keeping) {
    tw_timer_archive(archive, keeping, NULL);
}

static void read_placed(tw_archive *archive, void *keeping) {
    tw_world_archive_placed(archive, keeping);
}

static void read_rest(tw_archive *archive, void *keeping) {
    tw_world_archive_rest(archive, keeping);
}

tw_status tw_save_read_setting(tw_saver *saver, tw_saved_world *saved, tw_error *err) {
    const char *name = saved->world->map->name;
    TW_TRY(tw_pages_load(saver->pages, saved->world, false, err));
    TW_TRY(tw_save_read(saver, name, "rules", archive_ruled, saved, err));
    return tw_save_read(saver, name, "definitions", read_definitions,
                        &(defining){saver->realm, saved->world}, err);
}

tw_status tw_save_read_contents(tw_records from, const tw_saved_world *saved, tw_error *err) {
    tw_keeping keeping = {saved->world, TW_SAVING};
    const char *name = saved->world->map->name;
    TW_TRY(tw_save_read_rules(from, saved, err));
    TW_TRY(tw_save_read_from(from, name, "entity", read_entity, &keeping, err));
    TW_TRY(tw_save_read_land(from, saved->world, err));
    TW_TRY(tw_save_read_from(from, name, "timer", read_timer, &keeping, err));
    TW_TRY(tw_save_read_from(from, name, "objects", read_placed, &keeping, err));
    return tw_save_read_from(from, name, "world", read_rest, &keeping, err);
}

tw_status tw_save_read_world(tw_saver *saver, tw_saved_world *saved, tw_error *err) {
    TW_TRY(tw_save_read_setting(saver, saved, err));
    TW_TRY(tw_save_read_contents((tw_records){saver->store}, saved, err));
    tw_membership_align(saver->realm, saved->world);
    return TW_OK;
}

static void write_entity(tw_saver *saver, tw_world *world, tw_entity *entity) {
    bool only_moved = !(entity->unsaved & TW_UNSAVED_CHANGE);
    entity->unsaved &= (uint8_t)~TW_UNSAVED_CHANGE;
    if (entity->avatar) {
        tw_save_write_player(saver, tw_table_get(&saver->realm->players, entity->owner),
                             only_moved);
        return;
    }
    tw_archive archive = tw_save_begin(saver);
    tw_entity_archive(&archive, &(tw_keeping){world, TW_SAVING}, &entity);
    tw_save_numbered(saver, world->map->name, "entity", entity->id, true);
}

/* Writes up to `most` of a queue, of which *done have been written already. A walker that is
 * written for a change keeps its bit for motion, and so its one place in that queue. Without the
 * bit it would take another, and be written once more in each window for as long as it walked. */
static void write_queued(tw_saver *saver, tw_world *world, tw_entity_ids *queue, size_t *done,
                         size_t most) {
    uint8_t bit = queue == &world->unsaved.moved ? TW_UNSAVED_MOTION : TW_UNSAVED_CHANGE;
    for (size_t end = *done + TW_MIN(most, queue->count - *done); *done < end; ++*done) {
        tw_entity *entity = tw_entity_get(world, queue->items[*done]);
        if (!entity || !(entity->unsaved & bit)) continue;
        write_entity(saver, world, entity);
        entity->unsaved &= (uint8_t)~bit;
    }
    if (*done < queue->count - *done) return;
    tw_vec_shift(queue, *done);
    *done = 0;
}

/* Whatever joined the queue when it had some length is reached within the window, since the pace
 * stays at least that for so long. */
static size_t share_of(tw_spread *spread, size_t length, uint32_t window_ticks) {
    if (++spread->age_ticks > window_ticks)
        *spread = (tw_spread){{0, spread->peaks[0]}, spread->credit};
    spread->peaks[0] = TW_MAX(spread->peaks[0], length);
    spread->credit += TW_MAX(spread->peaks[0], spread->peaks[1]);
    size_t share = spread->credit / window_ticks;
    spread->credit %= window_ticks;
    return share;
}

void tw_save_write_share(tw_saver *saver, tw_saved_world *saved) {
    tw_unsaved *unsaved = &saved->world->unsaved;
    write_queued(saver, saved->world, &unsaved->moved, &saved->moved_done,
                 share_of(&saved->spread, unsaved->moved.count - saved->moved_done,
                          MOTION_WINDOW_S * saver->tick_rate));
    if (unsaved->changed.count - saved->changed_done > CHANGES_PER_TICK)
        write_queued(saver, saved->world, &unsaved->changed, &saved->changed_done,
                     CHANGES_PER_TICK);
}

static void write_timers(tw_saver *saver, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    tw_table written = {0};
    TW_EACH (serial, &world->unsaved.timers) {
        if (tw_table_get(&written, *serial)) continue;
        tw_table_put_number(&written, *serial, 1);
        const tw_timer *timer = tw_timers_get(world, *serial);
        tw_archive archive = tw_save_begin(saver);
        if (timer) tw_timer_archive(&archive, keeping, timer);
        tw_save_numbered(saver, world->map->name, "timer", *serial, timer);
    }
    world->unsaved.timers.count = 0;
    tw_table_clear(&written);
}

static void write_definitions(tw_saver *saver, tw_saved_world *saved) {
    const tw_world *world = saved->world;
    if (saved->catalog_revision == world->catalog.revision) return;
    saved->catalog_revision = world->catalog.revision;
    tw_archive archive = tw_save_begin(saver);
    tw_error never;
    tw_api_archive_definitions(&archive, saver->realm, &(tw_keeping){saved->world, TW_SAVING},
                               &never);
    tw_save_single(saver, world->map->name, "definitions", NULL);
}

typedef struct {
    tw_commit *commit;
    const char *scope;
} state_writing;

static void write_state(void *context, tw_bytes key, tw_bytes value) {
    const state_writing *job = context;
    tw_record_id id = {job->scope, "state", key};
    if (value.data)
        tw_commit_put(job->commit, id, value);
    else
        tw_commit_delete(job->commit, id);
}

static void write_rules(tw_saver *saver, tw_saved_world *saved) {
    if (!*saved->rules) return;
    state_writing job = {saver->commit, saved->world->map->name};
    tw_rules_collect(*saved->rules, (tw_record_sink){&job, write_state});
    if (saved->ruled) return;
    saved->ruled = true;
    tw_archive archive = tw_save_begin(saver);
    archive_ruled(&archive, saved);
    tw_save_single(saver, job.scope, "rules", NULL);
}

void tw_save_write_world(tw_saver *saver, tw_saved_world *saved, bool everything) {
    tw_world *world = saved->world;
    tw_unsaved *unsaved = &world->unsaved;
    const char *name = world->map->name;
    tw_keeping keeping = {world, TW_SAVING};
    tw_pages_collect(world, saver->commit);
    write_definitions(saver, saved);
    write_rules(saver, saved);
    write_timers(saver, &keeping);
    tw_save_write_land(saver, world);

    TW_EACH (id, &unsaved->removed) tw_save_numbered(saver, name, "entity", *id, false);
    unsaved->removed.count = 0;
    write_queued(saver, world, &unsaved->changed, &saved->changed_done, SIZE_MAX);
    if (everything) write_queued(saver, world, &unsaved->moved, &saved->moved_done, SIZE_MAX);

    tw_archive archive = tw_save_begin(saver);
    if (unsaved->placed) {
        tw_world_archive_placed(&archive, &keeping);
        tw_save_single(saver, name, "objects", NULL);
        unsaved->placed = false;
    }
    archive = tw_save_begin(saver);
    tw_world_archive_rest(&archive, &keeping);
    tw_save_single(saver, name, "world", &saved->rest);
}
