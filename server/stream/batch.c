#include "stream/batch.h"

#include "wire.h"

tw_blob *tw_blob_create(const tw_buffer *bytes, uint64_t hash) {
    tw_blob *blob = tw_alloc(1, sizeof *blob + bytes->count);
    atomic_init(&blob->references, 1);
    blob->hash = hash;
    blob->size = bytes->count;
    memcpy(blob->data, bytes->items, bytes->count);
    return blob;
}

tw_blob *tw_blob_retain(tw_blob *blob) {
    atomic_fetch_add(&blob->references, 1);
    return blob;
}

void tw_blob_release(tw_blob *blob) {
    if (blob && atomic_fetch_sub(&blob->references, 1) == 1) free(blob);
}

tw_batch *tw_batch_create(uint64_t tick, int32_t near_units, uint32_t delay_ticks) {
    tw_batch *batch = tw_alloc(1, sizeof *batch);
    atomic_init(&batch->references, 1);
    batch->tick = tick;
    batch->near_units = near_units;
    batch->delay_ticks = delay_ticks;
    /* Number 0 means none. */
    tw_vec_extend(&batch->deltas, 1);
    tw_vec_extend(&batch->letters, 1);
    return batch;
}

tw_batch *tw_batch_retain(tw_batch *batch) {
    atomic_fetch_add(&batch->references, 1);
    return batch;
}

void tw_batch_release(tw_batch *batch) {
    if (!batch || atomic_fetch_sub(&batch->references, 1) != 1) return;
    TW_EACH (blob, &batch->blobs) tw_blob_release(*blob);
    tw_vec_clear(&batch->bytes);
    tw_vec_clear(&batch->seats);
    tw_vec_clear(&batch->sections);
    tw_vec_clear(&batch->delta_of);
    tw_vec_clear(&batch->has_delta);
    tw_vec_clear(&batch->deltas);
    tw_vec_clear(&batch->introductions);
    tw_vec_clear(&batch->spots);
    tw_vec_clear(&batch->letters);
    tw_vec_clear(&batch->subscriptions);
    tw_vec_clear(&batch->blobs);
    free(batch);
}

const tw_blob *tw_batch_hold(tw_batch *batch, tw_blob *blob) {
    if (!blob) return NULL;
    tw_vec_push(&batch->blobs, tw_blob_retain(blob));
    return blob;
}

uint32_t tw_batch_add_channels(tw_batch *batch, uint32_t count) {
    size_t first = batch->delta_of.count;
    tw_vec_extend(&batch->delta_of, first + count);
    tw_vec_extend(&batch->has_delta, (first + count) / 64 + 1);
    return (uint32_t)first;
}

void tw_batch_add_notices(tw_batch *batch, char **notices, size_t count) {
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.notices = notices;
    message.n_notices = count;
    size_t start = batch->bytes.count;
    tw_wire_add_fields(&batch->bytes, &message.base);
    batch->notices = tw_span_between(start, batch->bytes.count);
}
