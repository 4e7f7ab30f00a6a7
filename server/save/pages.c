#include "save/pages.h"

#include "base/log.h"
#include "save/unplaced.h"
#include "store/held.h"
#include "world/edits.h"

static const char PAGE[] = TW_PAGE_KIND, INDEX[] = "page_index", LAYERS[] = "layers";

typedef struct {
    char *map;
    tw_point page;
    uint32_t ticket;
} request;

struct tw_pages {
    tw_store *store;
    const tw_realm *realm;
    TW_VEC(request) requests; /* In the order in which the store will answer. */
    uint32_t last_ticket;
};

tw_pages *tw_pages_create(tw_store *store, const tw_realm *realm) {
    tw_pages *pages = tw_alloc(1, sizeof *pages);
    *pages = (tw_pages){.store = store, .realm = realm};
    return pages;
}

void tw_pages_destroy(tw_pages *pages) {
    if (!pages) return;
    TW_EACH (each, &pages->requests) free(each->map);
    tw_vec_clear(&pages->requests);
    free(pages);
}

static tw_record_id id_of(const tw_world *world, const char *kind, tw_point at,
                          uint8_t room[static 8]) {
    return (tw_record_id){world->map->name, kind, tw_key_of_number(tw_table_key(at.x, at.y), room)};
}

static tw_point point_of(uint64_t key) {
    return (tw_point){(int32_t)(uint32_t)key, (int32_t)(key >> 32)};
}

static tw_status read_page(void *context, const tw_world *world, tw_point page, tw_buffer *out,
                           tw_error *err) {
    uint8_t room[8];
    return tw_store_get(((tw_pages *)context)->store, id_of(world, PAGE, page, room), out, err);
}

/* A failure is left for the read that needs the page, which tries again and complains. */
static void on_fetched(void *context, tw_status status, tw_bytes value, const tw_error *err) {
    (void)err;
    tw_pages *pages = context;
    request done = pages->requests.items[0];
    tw_vec_shift(&pages->requests, 1);
    tw_world *world;
    tw_error unloaded;
    if (tw_realm_find_world(pages->realm, done.map, &world, &unloaded) == TW_OK)
        tw_paging_offer(world, done.page, done.ticket, status == TW_OK ? &value : NULL);
    free(done.map);
}

static uint32_t fetch_page(void *context, const tw_world *world, tw_point page) {
    tw_pages *pages = context;
    pages->last_ticket = pages->last_ticket % UINT32_MAX + 1;
    tw_vec_push(&pages->requests, (request){tw_strdup(world->map->name), page, pages->last_ticket});
    uint8_t room[8];
    tw_store_fetch(pages->store, id_of(world, PAGE, page, room), on_fetched, pages);
    return pages->last_ticket;
}

static void complain(void *context, const char *message) {
    (void)context;
    tw_log(TW_LOG_ERROR, "%s", message);
}

static tw_status read_held_page(void *records, const tw_world *world, tw_point page, tw_buffer *out,
                                tw_error *err) {
    uint8_t room[8];
    return tw_held_get(records, id_of(world, PAGE, page, room), out, err);
}

void tw_pages_read_from(tw_pages *pages, tw_world *world, const tw_holding *records) {
    world->edits->paging.pager = records
                                     ? (tw_pager){(void *)records, read_held_page, NULL, complain}
                                     : (tw_pager){pages, read_page, fetch_page, complain};
}

/* A record of the index is for a square of pages, and has two bits for each. */
enum { MARKS_PER_BYTE = 4, REGION_BYTES = TW_PAGE_CELLS / MARKS_PER_BYTE };

static void write_region(const tw_world *world, tw_point region, tw_commit *commit) {
    uint32_t marks[TW_PAGE_CELLS];
    uint8_t bytes[REGION_BYTES] = {0}, room[8];
    tw_record_id id = id_of(world, INDEX, region, room);
    if (!tw_tiles_read(world->edits->paging.index, tw_page_cells(region), marks)) {
        tw_commit_delete(commit, id);
        return;
    }
    for (size_t i = 0; i < TW_PAGE_CELLS; i++)
        bytes[i / MARKS_PER_BYTE] |= (uint8_t)(marks[i] << i % MARKS_PER_BYTE * 2);
    tw_commit_put(commit, id, (tw_bytes){bytes, sizeof bytes});
}

static tw_status read_region(void *index, tw_record_id id, tw_bytes value, tw_error *err) {
    enum { MOST = TW_PAGING_MAX_COORDINATE / TW_PAGE_SIDE };
    uint64_t key;
    if (!tw_key_to_number(id.key, &key) || value.size != REGION_BYTES ||
        !tw_rect_contains((tw_rect){-MOST, -MOST, MOST, MOST}, point_of(key)))
        return tw_fail(err, TW_ERR_FORMAT, "the index of the saved edits of map %s is damaged",
                       id.scope);
    uint32_t marks[TW_PAGE_CELLS];
    for (size_t i = 0; i < TW_PAGE_CELLS; i++)
        marks[i] = value.data[i / MARKS_PER_BYTE] >> i % MARKS_PER_BYTE * 2 & 3;
    tw_tiles_write(index, tw_page_cells(point_of(key)), marks);
    return TW_OK;
}

/* Returns the hash of the generator that the edits were saved under. */
static uint64_t archive_layers(tw_archive *archive, tw_world *world) {
    uint64_t generator = tw_archive_unsigned(archive, 1, world->map->generator_hash);
    tw_edits_archive_visibilities(archive, 2, world);
    return generator;
}

static tw_status read_layers(tw_pages *pages, tw_world *world, bool *same_generator,
                             tw_error *err) {
    tw_buffer record = {0};
    tw_status status =
        tw_store_get(pages->store, (tw_record_id){world->map->name, LAYERS, {0}}, &record, err);
    tw_archive archive = tw_archive_reader(tw_buffer_bytes(&record));
    *same_generator = archive_layers(&archive, world) == world->map->generator_hash;
    tw_vec_clear(&record);
    if (archive.problem)
        return tw_fail(err, TW_ERR_FORMAT, "the saved layers of map %s are damaged: %s",
                       world->map->name, archive.problem);
    return status == TW_ERR_NOT_FOUND ? TW_OK : status;
}

static tw_status restore(tw_pages *pages, tw_world *world, tw_error *err) {
    struct tw_edits *edits = world->edits;
    bool generated = world->map->generator_hash != 0, same_generator;
    TW_TRY(read_layers(pages, world, &same_generator, err));
    TW_TRY(tw_store_scan(pages->store, world->map->name, INDEX, read_region, edits->paging.index,
                         err));

    tw_page_list saved = {0};
    tw_paging_list_saved(world, &saved);
    edits->generator_changed = !same_generator && saved.count;
    edits->visibilities_unsaved = !same_generator;
    tw_status status = TW_OK;
    for (size_t i = 0; i < saved.count && status == TW_OK; i++) {
        tw_point at = saved.items[i];
        uint32_t mark = tw_tiles_get(edits->paging.index, at);
        if (generated && same_generator && mark == TW_PAGE_MAY_LEAVE) continue;
        status = tw_paging_require(world, tw_page_cells(at), err);
        if (status != TW_OK) break;
        if (mark != tw_paging_mark(world, at)) tw_edits_touch(world, at);
        tw_paging_release(world, at);
    }
    if (status == TW_OK && saved.count) tw_edits_note_placed(world);
    edits->paging.waits = 0;
    tw_vec_clear(&saved);
    return status;
}

tw_status tw_pages_load(tw_pages *pages, tw_world *world, bool fresh, tw_error *err) {
    tw_paging_start(world, (tw_pager){pages, read_page, fetch_page, complain}, tw_tiles_create());
    if (fresh) {
        world->edits->visibilities_unsaved |= world->map->generator_hash != 0;
        return TW_OK;
    }
    TW_TRY(restore(pages, world, err));
    json_decref(tw_unplaced_report(world, true));
    return TW_OK;
}

/* Returns whether the index has changed. */
static bool collect_page(tw_world *world, tw_point at, tw_commit *commit) {
    struct tw_edits *edits = world->edits;
    tw_page *page = tw_edits_find(world, at);
    uint32_t mark = tw_paging_mark(world, at);
    uint8_t room[8];
    tw_record_id id = id_of(world, PAGE, at, room);
    page->unsaved = false;
    if (mark == TW_PAGE_UNEDITED) {
        tw_commit_delete(commit, id);
        if (!edits->hold_count) tw_edits_drop(world, page);
    } else {
        tw_commit_put(commit, id, tw_buffer_bytes(&page->record));
    }
    if (mark == tw_tiles_get(edits->paging.index, at)) return false;
    tw_tiles_write(edits->paging.index, tw_rect_at(at), &mark);
    return true;
}

static void collect_layers(tw_world *world, tw_commit *commit) {
    tw_buffer record = {0};
    tw_archive archive = tw_archive_writer(&record);
    archive_layers(&archive, world);
    tw_record_id id = {world->map->name, LAYERS, {0}};
    if (record.count)
        tw_commit_put(commit, id, tw_buffer_bytes(&record));
    else
        tw_commit_delete(commit, id);
    tw_vec_clear(&record);
}

void tw_pages_collect(tw_world *world, tw_commit *commit) {
    if (!tw_edits_are_unsaved(world)) return;
    struct tw_edits *edits = tw_edits_of(world);
    if (edits->discarded) {
        tw_commit_drop(commit, world->map->name, PAGE);
        tw_commit_drop(commit, world->map->name, INDEX);
    }
    if (edits->discarded || edits->visibilities_unsaved) collect_layers(world, commit);
    edits->discarded = edits->visibilities_unsaved = false;

    tw_table regions = {0}; /* A page of each whose index has changed. */
    TW_EACH (at, &edits->unsaved) {
        tw_point region = tw_page_of(*at);
        if (collect_page(world, *at, commit))
            tw_table_put(&regions, tw_table_key(region.x, region.y), at);
    }
    size_t cursor = 0;
    for (const tw_point *at; (at = tw_table_next(&regions, &cursor));)
        write_region(world, tw_page_of(*at), commit);
    tw_vec_clear(&edits->unsaved);
    tw_table_clear(&regions);
}

void tw_pages_tend(tw_pages *pages) {
    TW_EACH (world, &pages->realm->worlds) tw_paging_tend(*world);
}
