#include "map/tiled/decompress.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { MAX_WINDOW_LOG = 27 }; /* What zstd's highest level uses. */

struct tw_decompressor {
    ZSTD_DCtx *zstd; /* One of these two is NULL. */
    struct inflate_state *deflate;
    bool started, ended;
};

tw_decompressor *tw_decompressor_create(const char *method) {
    bool is_zstd = strcmp(method, "zstd") == 0;
    if (!is_zstd && strcmp(method, "zlib") != 0 && strcmp(method, "gzip") != 0) return NULL;
    tw_decompressor *stream = tw_alloc(1, sizeof *stream);
    if (is_zstd) {
        stream->zstd = tw_allocated(ZSTD_createDCtx());
        ZSTD_DCtx_setParameter(stream->zstd, ZSTD_d_windowLogMax, MAX_WINDOW_LOG);
    } else {
        stream->deflate = tw_realloc(NULL, 1, sizeof *stream->deflate);
        isal_inflate_init(stream->deflate);
    }
    return stream;
}

void tw_decompressor_destroy(tw_decompressor *stream) {
    if (!stream) return;
    ZSTD_freeDCtx(stream->zstd);
    free(stream->deflate);
    free(stream);
}

static tw_status run_zstd(tw_decompressor *stream, ZSTD_inBuffer *in, ZSTD_outBuffer *out,
                          tw_error *err) {
    size_t result = ZSTD_decompressStream(stream->zstd, out, in);
    if (ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge)
        return tw_fail(err, TW_ERR_LIMIT, "a zstd window over the limit of %d bytes",
                       1 << MAX_WINDOW_LOG);
    if (ZSTD_isError(result))
        return tw_fail(err, TW_ERR_FORMAT, "damaged compressed data: %s",
                       ZSTD_getErrorName(result));
    stream->ended = result == 0;
    return TW_OK;
}

static tw_status run_deflate(tw_decompressor *stream, ZSTD_inBuffer *in, ZSTD_outBuffer *out,
                             tw_error *err) {
    if (stream->ended) return tw_fail(err, TW_ERR_FORMAT, "more after its compressed data");
    struct inflate_state *state = stream->deflate;
    state->next_in =
        (uint8_t *)(uintptr_t)in->src; // NOLINT(performance-no-int-to-ptr): not written
    state->avail_in = (uint32_t)in->size;
    state->next_out = out->dst;
    state->avail_out = (uint32_t)out->size;
    /* Tiled takes either header under either name. */
    if (!stream->started) state->crc_flag = *state->next_in == 0x1f ? ISAL_GZIP : ISAL_ZLIB;
    int result = isal_inflate(state);
    if (result != ISAL_DECOMP_OK)
        return tw_fail(err, TW_ERR_FORMAT, "damaged compressed data: %s",
                       result == ISAL_INCORRECT_CHECKSUM ? "the checksum is wrong"
                                                         : "it is neither zlib nor gzip");
    in->pos = in->size - state->avail_in;
    out->pos = out->size - state->avail_out;
    stream->ended = state->block_state == ISAL_BLOCK_FINISH;
    return TW_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): `out` is written through `to`.
tw_status tw_decompressor_run(tw_decompressor *stream, tw_bytes *input, uint8_t *out, size_t room,
                              size_t *size, tw_error *err) {
    ZSTD_inBuffer from = {input->data, input->size, 0};
    ZSTD_outBuffer to = {out, room, 0};
    if (input->size || (stream->started && !stream->ended)) {
        TW_TRY((stream->zstd ? run_zstd : run_deflate)(stream, &from, &to, err));
        stream->started = true;
    }
    *input = (tw_bytes){input->data + from.pos, input->size - from.pos};
    *size = to.pos;
    return TW_OK;
}

bool tw_decompressor_has_ended(const tw_decompressor *stream) {
    return stream->ended;
}
