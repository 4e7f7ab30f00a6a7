#include "records.h"

#include "base/archive.h"
#include "fuzz.h"

typedef struct {
    char *scope, *kind;
    tw_bytes key, value;
} record;

static void archive_record(tw_archive *archive, record *it) {
    tw_archive_text(archive, 1, &it->scope);
    tw_archive_text(archive, 2, &it->kind);
    it->key = tw_archive_bytes(archive, 3, it->key);
    it->value = tw_archive_bytes(archive, 4, it->value);
}

static tw_status write_record(void *archive, tw_record_id id, tw_bytes value, tw_error *err) {
    (void)err;
    TW_ARCHIVE_PART (part, archive, 1, true)
        archive_record(part, &(record){(char *)id.scope, (char *)id.kind, id.key, value});
    return TW_OK;
}

void fuzz_records_write(tw_store *store, tw_buffer *out) {
    tw_archive archive = tw_archive_writer(out);
    fuzz_require_ok(tw_store_scan(store, NULL, NULL, write_record, &archive, &err));
}

void fuzz_records_read(tw_store *store, tw_bytes records) {
    tw_archive archive = tw_archive_reader(records);
    tw_commit *commit = tw_commit_create();
    TW_ARCHIVE_WHILE (part, &archive, 1, false) {
        record it = {0};
        archive_record(part, &it);
        if (it.scope && it.kind)
            tw_commit_put(commit, (tw_record_id){it.scope, it.kind, it.key}, it.value);
        free(it.scope);
        free(it.kind);
    }
    tw_store_submit(store, commit);
    fuzz_require_ok(tw_store_flush(store, &err));
}
