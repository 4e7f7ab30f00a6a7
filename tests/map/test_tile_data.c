#include "base/buffer.h"
#include "base/random.h"
#include "map/tiled/tile_data.h"
#include "support/test.h"

#include <zlib.h>
#include <zstd.h>

enum { WIDTH = 50, HEIGHT = 70, CELLS = WIDTH * HEIGHT };
static const tw_rect cells = {-7, -9, WIDTH - 7, HEIGHT - 9};

static tw_buffer base64(const void *data, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *bytes = data;
    tw_buffer text = {0};
    for (size_t bit = 0; bit < size * 8; bit += 6) {
        int pair = bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0);
        tw_vec_push(&text, (uint8_t)digits[pair >> (10 - bit % 8) & 63]);
        if (text.count % 77 == 76) tw_vec_push(&text, '\n');
    }
    return text;
}

static tw_buffer compressed(const char *method, uint32_t *gids, size_t count) {
    size_t size = count * sizeof *gids, room = size + 1024;
    uint8_t *bytes = tw_alloc(room, 1);
    if (strcmp(method, "zstd") == 0) {
        size = ZSTD_compress(bytes, room, gids, size, 1);
    } else {
        bool is_gzip = strcmp(method, "gzip") == 0;
        z_stream zlib = {.next_in = (Bytef *)gids,
                         .avail_in = (uInt)size,
                         .next_out = bytes,
                         .avail_out = (uInt)room};
        gz_header header = {.name = (Bytef[]){"layer.bin"}, .comment = (Bytef[]){"cells"}};
        deflateInit2(&zlib, 1, Z_DEFLATED, MAX_WBITS + (is_gzip ? 16 : 0), 8, Z_DEFAULT_STRATEGY);
        if (is_gzip) deflateSetHeader(&zlib, &header);
        assert_int_equal(deflate(&zlib, Z_FINISH), Z_STREAM_END);
        size = zlib.total_out;
        deflateEnd(&zlib);
    }
    tw_buffer text = base64(bytes, size);
    free(bytes);
    return text;
}

/* Takes over `text`, and gives it in pieces of up to `longest` bytes. */
static tw_status decode(tw_tile_source source, tw_buffer text, uint32_t longest, uint32_t *gids,
                        tw_error *err) {
    tw_random random = {longest};
    source.layer_name = "a";
    source.tiles = tw_tiles_create();
    tw_tile_decoder *decoder = NULL;
    tw_status status = tw_tile_decoder_create(&source, &decoder, err);
    for (size_t at = 0, size; at < text.count && status == TW_OK; at += size) {
        size = 1 + tw_random_below(&random, longest);
        size = TW_MIN(size, text.count - at);
        status = tw_tile_decoder_text(decoder, (const char *)text.items + at, size, err);
    }
    if (status == TW_OK) status = tw_tile_decoder_finish(decoder, err);
    if (gids) tw_tiles_read(source.tiles, source.cells, gids);
    tw_tile_decoder_destroy(decoder);
    tw_tiles_destroy(source.tiles);
    tw_vec_clear(&text);
    return status;
}

static tw_tile_source block(const char *encoding, const char *compression) {
    return (tw_tile_source){.encoding = encoding, .compression = compression, .cells = cells};
}

static tw_buffer csv(const uint32_t *gids) {
    tw_buffer text = {0};
    for (size_t i = 0; i < CELLS; i++) {
        char word[16];
        const char *after = i % 97 == 0 ? ",\r\n" : i % 3 ? "," : ", ";
        tw_buffer_append(&text, word, (size_t)snprintf(word, sizeof word, "%u%s", gids[i], after));
    }
    return text;
}

TEST(test_tile_data_is_the_same_however_it_is_split) {
    static const char *const methods[] = {"zlib", "gzip", "zstd", "", NULL};
    uint32_t expected[CELLS], gids[CELLS];
    tw_random random = {1};
    for (size_t i = 0; i < CELLS; i++)
        expected[i] = (uint32_t)tw_random_next(&random) >> tw_random_below(&random, 32);
    for (uint32_t longest = 1; longest < 1 << 20; longest *= 7) {
        for (size_t i = 0; i < TW_COUNT(methods); i++) {
            const char *method = methods[i];
            tw_buffer text = !method    ? csv(expected)
                             : !*method ? base64(expected, sizeof expected)
                                        : compressed(method, expected, CELLS);
            assert_ok(decode(method ? block("base64", method) : block("csv", ""), text, longest,
                             gids, &err));
            assert_memory_equal(gids, expected, sizeof gids);
        }
    }
}

TEST(test_tile_data_that_is_damaged_or_endless_is_refused) {
    enum { MANY = 1 << 21 };
    static const char *const methods[] = {"zlib", "gzip", "zstd"};
    uint32_t *zeros = tw_alloc(MANY, sizeof *zeros);
    for (size_t i = 0; i < TW_COUNT(methods); i++) {
        tw_tile_source source = block("base64", methods[i]);
        assert_fails(decode(source, compressed(methods[i], zeros, MANY), 999, NULL, &err),
                     TW_ERR_FORMAT, "has over 10");
        tw_buffer text = compressed(methods[i], zeros, CELLS);
        text.count -= 4;
        assert_fails(decode(source, text, 999, NULL, &err), TW_ERR_FORMAT, "cut short");
        text = compressed(methods[i], zeros, CELLS);
        text.items[0] = 'A';
        assert_fails(decode(source, text, 999, NULL, &err), TW_ERR_FORMAT, "damaged");
    }
    tw_buffer text = compressed("zlib", zeros, CELLS);
    text.items[text.count - 2] = '/';
    assert_fails(decode(block("base64", "zlib"), text, 999, NULL, &err), TW_ERR_FORMAT, "checksum");
    free(zeros);
}

TEST(test_tile_data_with_a_giant_zstd_window_is_refused) {
    const uint8_t frame[] = {0x28, 0xb5, 0x2f, 0xfd, 0, (30 - 10) << 3, 1, 0, 0};
    assert_fails(decode(block("base64", "zstd"), base64(frame, sizeof frame), 99, NULL, &err),
                 TW_ERR_LIMIT, "zstd window");
}

TEST(test_tile_data_with_too_many_different_tiles_is_refused) {
    tw_tile_source source = block("base64", "");
    source.cells = (tw_rect){0, 0, 1024, 1025};
    size_t count = tw_rect_area(source.cells);
    uint32_t *gids = tw_alloc(count, sizeof *gids);
    for (uint32_t i = 0; i < count; i++) gids[i] = i;
    assert_fails(decode(source, base64(gids, count * sizeof *gids), 1 << 20, NULL, &err),
                 TW_ERR_LIMIT, "different tiles");
    free(gids);
}

RUN_TESTS(cmocka_unit_test(test_tile_data_is_the_same_however_it_is_split),
          cmocka_unit_test(test_tile_data_that_is_damaged_or_endless_is_refused),
          cmocka_unit_test(test_tile_data_with_a_giant_zstd_window_is_refused),
          cmocka_unit_test(test_tile_data_with_too_many_different_tiles_is_refused))
