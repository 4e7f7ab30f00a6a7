#include "save/receipt_records.h"

#include <inttypes.h>

#define KIND "receipt"

typedef TW_VEC(tw_receipt) receipt_list;

tw_record_id tw_receipt_id(uint64_t key, uint8_t room[static 8]) {
    return (tw_record_id){"", KIND, tw_key_of_number(key, room)};
}

tw_status tw_receipt_read(tw_record_id id, tw_bytes value, tw_receipt *out, tw_error *err) {
    uint64_t key = 0;
    tw_receipt read = {0};
    tw_archive archive = tw_archive_reader(value);
    tw_receipt_archive(&archive, &read);
    if (tw_archive_require(&archive, tw_key_to_number(id.key, &key) && key == read.key,
                           "it is filed under another")) {
        *out = read;
        return TW_OK;
    }
    free(read.answer);
    return tw_fail(err, TW_ERR_FORMAT, "damaged: idempotency key %" PRIu64 ": %s", key,
                   archive.problem);
}

static tw_status gather(void *context, tw_record_id id, tw_bytes value, tw_error *err) {
    receipt_list *all = context;
    tw_receipt receipt;
    TW_TRY(tw_receipt_read(id, value, &receipt, err));
    tw_vec_push(all, receipt);
    return TW_OK;
}

static int compare_serials(const void *a, const void *b) {
    uint64_t left = ((const tw_receipt *)a)->serial, right = ((const tw_receipt *)b)->serial;
    return TW_ORDER(left, right);
}

tw_status tw_save_read_receipts(tw_receipts *receipts, tw_store *store, tw_error *err) {
    receipt_list all = {0};
    tw_status status = tw_store_scan(store, "", KIND, gather, &all, err);
    tw_vec_sort(&all, compare_serials);
    receipts->notes_added = receipts->notes_dropped = true;
    TW_EACH (receipt, &all) tw_receipts_restore(receipts, *receipt);
    tw_vec_clear(&all);
    return status;
}

void tw_save_write_receipts(tw_receipts *receipts, tw_commit *commit) {
    tw_buffer value = {0};
    uint8_t room[8];
    TW_EACH (key, &receipts->unsaved) {
        const tw_receipt *kept = tw_receipts_find(receipts, *key);
        if (!kept) {
            tw_commit_delete(commit, tw_receipt_id(*key, room));
            continue;
        }
        tw_receipt receipt = *kept;
        value.count = 0;
        tw_archive archive = tw_archive_writer(&value);
        tw_receipt_archive(&archive, &receipt);
        tw_commit_put(commit, tw_receipt_id(*key, room), tw_buffer_bytes(&value));
    }
    receipts->unsaved.count = 0;
    tw_vec_clear(&value);
}
