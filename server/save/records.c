#include "save/saver.h"
#include "store/held.h"

#include <inttypes.h>

tw_archive tw_save_begin(tw_saver *saver) {
    saver->scratch.count = 0;
    return tw_archive_writer(&saver->scratch);
}

tw_bytes tw_save_written(const tw_saver *saver) {
    return tw_buffer_bytes(&saver->scratch);
}

void tw_save_numbered(tw_saver *saver, const char *scope, const char *kind, uint64_t number,
                      bool exists) {
    uint8_t room[8];
    tw_record_id id = {scope, kind, tw_key_of_number(number, room)};
    if (exists)
        tw_commit_put(saver->commit, id, tw_save_written(saver));
    else
        tw_commit_delete(saver->commit, id);
}

void tw_save_single(tw_saver *saver, const char *scope, const char *kind, tw_buffer *last) {
    tw_bytes value = tw_save_written(saver);
    if (last) {
        if (last->count == value.size &&
            (!value.size || !memcmp(last->items, value.data, value.size)))
            return;
        last->count = 0;
        tw_buffer_append(last, value.data, value.size);
    }
    tw_commit_put(saver->commit, (tw_record_id){scope, kind}, value);
}

typedef struct {
    tw_record_reader *read;
    void *context;
} reading;

static tw_status visit(void *context, tw_record_id id, tw_bytes value, tw_error *err) {
    const reading *job = context;
    tw_archive archive = tw_archive_reader(value);
    job->read(&archive, job->context);
    if (!archive.problem) return TW_OK;
    uint64_t number = 0;
    tw_key_to_number(id.key, &number);
    return tw_fail(err, TW_ERR_FORMAT, "the saved data is damaged: %s %" PRIu64 " of %s%s: %s",
                   id.kind, number, *id.scope ? "map " : "the realm", id.scope, archive.problem);
}

tw_status tw_save_read(tw_saver *saver, const char *scope, const char *kind, tw_record_reader *read,
                       void *context, tw_error *err) {
    return tw_save_read_from((tw_records){saver->store}, scope, kind, read, context, err);
}

tw_status tw_save_read_from(tw_records from, const char *scope, const char *kind,
                            tw_record_reader *read, void *context, tw_error *err) {
    return tw_save_scan(from, scope, kind, visit, &(reading){read, context}, err);
}

typedef struct {
    const atomic_bool *cancelled;
    tw_record_visitor *visit;
    void *context;
} cancellable;

static tw_status visit_unless_cancelled(void *context, tw_record_id id, tw_bytes value,
                                        tw_error *err) {
    const cancellable *job = context;
    if (*job->cancelled) return tw_fail(err, TW_ERR_BLOCKED, "the map is no longer wanted");
    return job->visit(job->context, id, value, err);
}

tw_status tw_save_scan(tw_records from, const char *scope, const char *kind,
                       tw_record_visitor *visitor, void *context, tw_error *err) {
    if (from.store) return tw_store_scan(from.store, scope, kind, visitor, context, err);
    return tw_held_scan(from.held, kind, visit_unless_cancelled,
                        &(cancellable){from.cancelled, visitor, context}, err);
}
