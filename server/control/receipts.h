/* The answers to the latest calls that had an idempotency key. Zeroed, it is empty. */
#pragma once
#include "base/archive.h"
#include "base/table.h"

enum { TW_MAX_RECEIPTS = 100000, TW_MAX_RECEIPT_BYTES = 32 << 20 /* Of all their answers. */ };

typedef struct {
    uint64_t key;    /* A hash of the key. */
    uint64_t call;   /* And one of the key, the method and the other parameters. */
    char *answer;    /* JSON: an object with `result` or `error`. */
    uint64_t serial; /* Higher for later ones. */
} tw_receipt;

typedef struct {
    tw_table by_key, by_number;
    uint64_t last, dropped; /* Those above `dropped`, up to `last`, are kept. */
    size_t size_bytes;
    uint64_t last_serial;
    /* Whoever saves them sets these two, and empties the list of the keys that they note. */
    bool notes_added, notes_dropped;
    TW_VEC(uint64_t) unsaved;
} tw_receipts;

void tw_receipts_clear(tw_receipts *receipts);

/* A receipt, as yet with no answer, for a call whose `params` have a TW_RPC_KEY of text. */
tw_receipt tw_receipt_for(const char *method, const json_t *params);

/* NULL if none has that key. */
const tw_receipt *tw_receipts_find(const tw_receipts *receipts, uint64_t key);

/* Takes over the answer, and drops the oldest to make room. The key must be new. */
void tw_receipts_add(tw_receipts *receipts, tw_receipt receipt);

/* The same for one that is saved already, with its serial. */
void tw_receipts_restore(tw_receipts *receipts, tw_receipt receipt);

/* Takes over another answer for the receipt of that key, if there is one. */
void tw_receipts_amend(tw_receipts *receipts, uint64_t key, char *answer);

/* After reading, the caller owns any answer. */
void tw_receipt_archive(tw_archive *archive, tw_receipt *receipt);
