#include "control/receipts.h"

#include "control/rpc.h"

#include <xxhash.h>

static void drop_oldest(tw_receipts *receipts) {
    tw_receipt *oldest = tw_table_get(&receipts->by_number, ++receipts->dropped);
    tw_table_remove(&receipts->by_number, receipts->dropped);
    tw_table_remove(&receipts->by_key, oldest->key);
    receipts->size_bytes -= strlen(oldest->answer);
    if (receipts->notes_dropped) tw_vec_push(&receipts->unsaved, oldest->key);
    free(oldest->answer);
    free(oldest);
}

void tw_receipts_clear(tw_receipts *receipts) {
    while (receipts->dropped < receipts->last) drop_oldest(receipts);
    tw_table_clear(&receipts->by_key);
    tw_table_clear(&receipts->by_number);
    tw_vec_clear(&receipts->unsaved);
}

static uint64_t hash(const char *text, uint64_t seed) {
    return XXH3_64bits_withSeed(text, strlen(text), seed);
}

/* Were two keys ever to hash alike, their calls would still differ: the second would be refused,
 * not given the answer to the first. */
tw_receipt tw_receipt_for(const char *method, const json_t *params) {
    char *text = tw_allocated(json_dumps(params, JSON_COMPACT | JSON_SORT_KEYS));
    tw_receipt receipt = {hash(tw_rpc_text(params, TW_RPC_KEY, ""), 0),
                          hash(text, hash(method, 0))};
    free(text);
    return receipt;
}

const tw_receipt *tw_receipts_find(const tw_receipts *receipts, uint64_t key) {
    return tw_table_get(&receipts->by_key, key);
}

void tw_receipts_restore(tw_receipts *receipts, tw_receipt receipt) {
    size_t size = strlen(receipt.answer);
    while (receipts->by_key.count && (receipts->by_key.count >= TW_MAX_RECEIPTS ||
                                      receipts->size_bytes + size > TW_MAX_RECEIPT_BYTES))
        drop_oldest(receipts);
    tw_receipt *kept = tw_alloc(1, sizeof *kept);
    *kept = receipt;
    tw_table_put(&receipts->by_key, kept->key, kept);
    tw_table_put(&receipts->by_number, ++receipts->last, kept);
    receipts->size_bytes += size;
    receipts->last_serial = TW_MAX(receipts->last_serial, receipt.serial);
}

void tw_receipts_add(tw_receipts *receipts, tw_receipt receipt) {
    receipt.serial = receipts->last_serial + 1;
    tw_receipts_restore(receipts, receipt);
    if (receipts->notes_added) tw_vec_push(&receipts->unsaved, receipt.key);
}

void tw_receipts_amend(tw_receipts *receipts, uint64_t key, char *answer) {
    tw_receipt *receipt = tw_table_get(&receipts->by_key, key);
    if (!receipt) {
        free(answer);
        return;
    }
    receipts->size_bytes += strlen(answer) - strlen(receipt->answer);
    free(receipt->answer);
    receipt->answer = answer;
    if (receipts->notes_added) tw_vec_push(&receipts->unsaved, key);
}

void tw_receipt_archive(tw_archive *archive, tw_receipt *receipt) {
    TW_ARCHIVE(archive, 1, receipt->key);
    TW_ARCHIVE(archive, 2, receipt->call);
    tw_archive_text(archive, 3, &receipt->answer);
    TW_ARCHIVE_WITHIN(archive, 4, receipt->serial, 0, INT64_MAX);
    tw_archive_require(archive, receipt->answer, "it has no answer");
}
