#include "save/saver.h"
#include "world/edits.h"

tw_status tw_saver_create(tw_realm *realm, tw_store *store, uint32_t tick_rate, tw_saver **out,
                          tw_error *err) {
    tw_saver *saver = tw_alloc(1, sizeof *saver);
    *saver = (tw_saver){.realm = realm,
                        .store = store,
                        .pages = tw_pages_create(store, realm),
                        .tick_rate = tick_rate,
                        .commit = tw_commit_create(),
                        .maps = json_object(),
                        .ghosts = json_object()};
    tw_status status = tw_save_read_realm(saver, err);
    if (!tw_store_is_shared(store)) {
        if (status == TW_OK) status = tw_save_read_maps(saver, err);
        if (status == TW_OK) status = tw_save_read_stubs(saver, err);
        if (status == TW_OK) status = tw_save_read_ghosts(saver, NULL, err);
    }
    if (status == TW_OK)
        *out = saver;
    else
        tw_saver_destroy(saver);
    return status;
}

void tw_saver_destroy(tw_saver *saver) {
    if (!saver) return;
    TW_EACH (saved, &saver->worlds) tw_vec_clear(&saved->rest);
    tw_vec_clear(&saver->worlds);
    tw_vec_clear(&saver->unpackings);
    tw_save_forget_bodies(saver, true);
    tw_save_clear_maps(saver);
    json_decref(saver->ghosts);
    tw_vec_clear(&saver->scratch);
    tw_commit_destroy(saver->commit);
    tw_pages_destroy(saver->pages);
    free(saver);
}

void tw_save_tick(tw_saver *saver) {
    /* While no commit can be taken, writing the same bodies again and again would fill memory. */
    enum { MAX_EARLY_BYTES = 64 << 20 };
    tw_pages_tend(saver->pages);
    /* A copy of an instance must be noted while that is still there. */
    if (saver->last_instance_number != saver->realm->last_instance_number)
        tw_save_write_instances(saver);
    if (tw_commit_size_bytes(saver->commit) > MAX_EARLY_BYTES) return;
    TW_EACH (saved, &saver->worlds) tw_save_write_share(saver, saved);
}

/* What is only listed for now is weighed as the small record that it will be in the commit. */
enum { RECORD_BYTES = 128 };

static size_t backlog_of_world(const tw_world *world) {
    /* A generated map's page cannot leave memory until it is saved. */
    enum { LAYER_PAGE_BYTES = 1024 };
    const tw_unsaved *unsaved = &world->unsaved;
    size_t entities = unsaved->moved.count + unsaved->changed.count;
    size_t records = unsaved->removed.count + unsaved->timers.count;
    size_t pages = world->map->generator_hash && world->edits ? world->edits->unsaved.count : 0;
    return entities * sizeof(tw_entity_id) + records * RECORD_BYTES +
           pages * (sizeof(tw_page) + world->layers.count * LAYER_PAGE_BYTES);
}

size_t tw_save_backlog_bytes(const tw_saver *saver) {
    size_t bytes = tw_commit_size_bytes(saver->commit) + saver->closed.count * RECORD_BYTES;
    for (tw_fact_kind kind = 0; kind < TW_FACT_POST; kind++)
        bytes += saver->realm->changes.keys[kind].count * RECORD_BYTES;
    TW_EACH (saved, &saver->worlds) bytes += backlog_of_world(saved->world);
    return bytes;
}

tw_commit *tw_save_take(tw_saver *saver, bool everything) {
    TW_EACH (saved, &saver->worlds) tw_save_write_world(saver, saved, everything);
    tw_save_write_maps(saver);
    tw_save_write_stubs(saver);
    tw_save_write_realm(saver);
    tw_save_forget_bodies(saver, false);
    tw_commit *commit = saver->commit;
    saver->commit = tw_commit_create();
    return commit;
}
