/* A record for each idempotency key that is kept, filed under the key's hash. */
#pragma once
#include "control/receipts.h"
#include "store/store.h"

/* The id borrows `room`. */
tw_record_id tw_receipt_id(uint64_t key, uint8_t room[static 8]);

/* The caller owns the answer. */
tw_status tw_receipt_read(tw_record_id id, tw_bytes value, tw_receipt *out, tw_error *err);

/* Gives empty receipts all that are saved, and has them note changes from then on. */
tw_status tw_save_read_receipts(tw_receipts *receipts, tw_store *store, tw_error *err);

void tw_save_write_receipts(tw_receipts *receipts, tw_commit *commit);
