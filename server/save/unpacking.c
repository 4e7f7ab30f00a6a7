/* Filling a large saved world on a thread of its own. The world is in no realm, so the thread
 * shares nothing with the game but records that no commit changes. What has happened to the realm
 * meanwhile is made up for at the end. */
#include "realm/membership.h"
#include "save/saver.h"
#include "store/held.h"
#include "world/land/territory.h"
#include "world/settling.h"

#include <uv.h>

enum { BULKY_RECORDS = 1000 }; /* About 2 ms to read. */

typedef struct tw_unpacking {
    tw_saved_world saved;
    const tw_holding *records;
    tw_guilds guilds; /* The realm's, as they were at the start. */
    uv_thread_t thread;
    atomic_bool cancelled, done;
    tw_status status;
    tw_error failure;
} unpacking;

bool tw_save_is_bulky(const tw_saver *saver, const char *map) {
    const tw_holding *records = tw_store_held(saver->store, map);
    return records && tw_held_count(records) >= BULKY_RECORDS;
}

static void unpack(void *context) {
    unpacking *job = context;
    tw_records from = {.held = job->records, .cancelled = &job->cancelled};
    job->status = tw_save_read_contents(from, &job->saved, &job->failure);
    /* A body that settles may enter a region. Unless that is saved, it would enter again. */
    job->saved.world->unsaved.tracked = true;
    if (job->status == TW_OK) tw_settling_run(job->saved.world);
    job->done = true;
}

tw_status tw_save_unpack(tw_saver *saver, tw_world *world, tw_rules *const *rules, tw_error *err) {
    tw_saved_world saved = {world, rules};
    TW_TRY(tw_save_read_setting(saver, &saved, err));
    unpacking *job = tw_alloc(1, sizeof *job);
    job->saved = saved;
    job->records = tw_store_held(saver->store, world->map->name);
    job->guilds = tw_guilds_copy_untied(&saver->realm->guilds);
    world->guilds = &job->guilds;
    tw_pages_read_from(saver->pages, world, job->records);
    tw_vec_push(&saver->unpackings, job);
    if (uv_thread_create(&job->thread, unpack, job)) abort();
    return TW_OK;
}

static unpacking **find(const tw_saver *saver, const tw_world *world) {
    TW_EACH (each, &saver->unpackings)
        if ((*each)->saved.world == world) return each;
    return NULL;
}

bool tw_save_has_unpacking(const tw_saver *saver, const tw_world *world) {
    return find(saver, world);
}

bool tw_save_is_unpacking(const tw_saver *saver, const tw_world *world) {
    return !(*find(saver, world))->done;
}

static void destroy(tw_saver *saver, unpacking **place) {
    unpacking *job = *place;
    *place = tw_vec_pop(&saver->unpackings);
    tw_guilds_clear(&job->guilds);
    free(job);
}

/* As quietly as if it had been gone before the records were read. */
static void forget_guild(tw_world *world, tw_guild_id guild) {
    TW_EACH (entity, &world->entities)
        if (entity->guild == guild) tw_entity_set_guild(world, entity, 0);
    tw_territory_release(world, guild, NULL);
    tw_cessions unheard = tw_territory_take_cessions(world);
    tw_vec_clear(&unheard);
}

static tw_status catch_up(tw_saver *saver, const unpacking *job, tw_error *err) {
    tw_world *world = job->saved.world;
    tw_pages_read_from(saver->pages, world, NULL);
    if (job->status != TW_OK) return tw_fail(err, job->status, "%s", job->failure.message);
    TW_EACH (guild, &job->guilds.in_order)
        if (!tw_guilds_get(world->guilds, (*guild)->id)) forget_guild(world, (*guild)->id);
    tw_membership_align(saver->realm, world);
    tw_settling_catch_up(world);
    return TW_OK;
}

tw_status tw_save_finish_unpacking(tw_saver *saver, tw_saved_world *saved, tw_error *err) {
    unpacking **job = find(saver, saved->world);
    uv_thread_join(&(*job)->thread);
    *saved = (*job)->saved;
    tw_status status = catch_up(saver, *job, err);
    destroy(saver, job);
    return status;
}

void tw_save_cancel_unpacking(tw_saver *saver, const tw_world *world) {
    unpacking **job = find(saver, world);
    if (!job) return;
    (*job)->cancelled = true;
    uv_thread_join(&(*job)->thread);
    (*job)->saved.world->guilds = NULL;
    destroy(saver, job);
}
