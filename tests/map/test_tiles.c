#include "base/alloc.h"
#include "base/random.h"
#include "map/tiles.h"
#include "support/test.h"

static const tw_rect all = {-110, -110, 110, 110};

static tw_rect random_cells(tw_random *random) {
    tw_point at = {tw_random_between(random, -100, 100), tw_random_between(random, -100, 100)};
    tw_point size = {tw_random_between(random, 1, 150), tw_random_between(random, 1, 150)};
    return tw_rect_intersect(all, tw_rect_around(at, size));
}

TEST(test_tiles_agree_with_an_array) {
    tw_random random = {1};
    tw_tiles *tiles = tw_tiles_create();
    uint32_t *expected = tw_alloc(tw_rect_area(all), sizeof *expected),
             *gids = tw_alloc(tw_rect_area(all), sizeof *gids);
    for (uint32_t round = 0; round < 120; round++) {
        tw_rect cells = random_cells(&random);
        for (uint32_t i = 0; i < tw_rect_area(cells); i++) {
            gids[i] = tw_random_below(&random, 1U << round % 19) |
                      tw_random_below(&random, 1 + round % 16) << 28;
            expected[tw_rect_index(all, tw_rect_cell(cells, i))] =
                gids[i] & TW_GID_TILE ? gids[i] : 0;
        }
        tw_tiles_write(tiles, cells, gids);
        cells = random_cells(&random);
        tw_tiles_read(tiles, cells, gids);
        for (uint32_t i = 0; i < tw_rect_area(cells); i++)
            require(gids[i] == expected[tw_rect_index(all, tw_rect_cell(cells, i))], "round %u",
                    round);
    }
    memset(gids, 0, tw_rect_area(all) * sizeof *gids);
    tw_tiles_write(tiles, all, gids);
    assert_false(tw_tiles_read(tiles, all, gids)); /* Emptied pages are given up. */
    free(expected);
    free(gids);
    tw_tiles_destroy(tiles);
}

TEST(test_tiles_whole_rows_read_as_their_cells_do) {
    tw_random random = {1};
    tw_rect page = tw_page_cells((tw_point){-1, 2});
    for (uint32_t kinds = 1; kinds <= 5; kinds++) {
        tw_tiles *tiles = tw_tiles_create();
        uint32_t written[TW_PAGE_CELLS], read[TW_PAGE_CELLS];
        for (size_t i = 0; i < TW_PAGE_CELLS; i++)
            written[i] = (tw_random_below(&random, kinds) + (kinds == 1)) * 7;
        tw_tiles_write(tiles, page, written);
        assert_true(tw_tiles_read(tiles, page, read));
        assert_memory_equal(read, written, sizeof read);
        tw_tiles_destroy(tiles);
    }
}

TEST(test_tiles_single_cells_agree_with_an_array) {
    const tw_rect cells = {-3, -40, 2, 5};
    uint32_t expected[5 * 45] = {0}, gids[TW_COUNT(expected)];
    tw_random random = {2};
    tw_tiles *tiles = tw_tiles_create();
    for (uint32_t round = 0; round < 6000; round++) {
        uint32_t at = tw_random_below(&random, TW_COUNT(expected));
        expected[at] = tw_random_below(&random, 2 + round / 2);
        tw_tiles_write(tiles, tw_rect_at(tw_rect_cell(cells, at)), &expected[at]);
        at = tw_random_below(&random, TW_COUNT(expected));
        require(tw_tiles_get(tiles, tw_rect_cell(cells, at)) == expected[at], "round %u", round);
    }
    tw_tiles_read(tiles, cells, gids);
    assert_memory_equal(gids, expected, sizeof gids);
    for (uint32_t i = 0; i < TW_COUNT(expected); i++)
        tw_tiles_write(tiles, tw_rect_at(tw_rect_cell(cells, i)), &(uint32_t){0});
    assert_false(tw_tiles_read(tiles, cells, gids));
    tw_tiles_destroy(tiles);
}

TEST(test_tiles_page_of_one_gid_can_be_edited) {
    const tw_rect cells = {0, 0, TW_PAGE_SIDE, TW_PAGE_SIDE};
    uint32_t expected[TW_PAGE_SIDE * TW_PAGE_SIDE], gids[TW_COUNT(expected)];
    for (size_t i = 0; i < TW_COUNT(expected); i++) expected[i] = 7;
    tw_tiles *tiles = tw_tiles_create();
    tw_tiles_write(tiles, cells, expected);
    assert_int_equal(tw_tiles_get(tiles, (tw_point){31, 31}), 7);
    expected[40] = 0;
    tw_tiles_write(tiles, tw_rect_at(tw_rect_cell(cells, 40)), &expected[40]);
    tw_tiles_read(tiles, cells, gids);
    assert_memory_equal(gids, expected, sizeof gids);
    tw_tiles_destroy(tiles);
}

typedef struct {
    tw_tiles *tiles;
    uint32_t expected[220 * 220];
} modelled;

/* Single cells, patches of new gids, and erasures. */
static void scribble(modelled *layer, tw_random *random, uint32_t *gids) {
    uint32_t kind = tw_random_below(random, 3), first = tw_random_below(random, 500);
    tw_rect cells = random_cells(random);
    if (kind == 0) cells = tw_rect_at(tw_rect_cell(cells, 0));
    for (uint32_t i = 0; i < tw_rect_area(cells); i++)
        layer->expected[tw_rect_index(all, tw_rect_cell(cells, i))] = gids[i] =
            kind == 2 ? 0 : first + tw_random_below(random, 4);
    tw_tiles_write(layer->tiles, cells, gids);
}

/* Each tile is in exactly one of the pages that are listed, and none of those is empty. */
static void require_modelled(const modelled *layer, uint32_t *gids) {
    tw_tiles_read(layer->tiles, all, gids);
    assert_memory_equal(gids, layer->expected, sizeof layer->expected);
    int64_t unlisted = 0;
    for (size_t i = 0; i < TW_COUNT(layer->expected); i++) unlisted += gids[i] != 0;
    tw_rect page;
    for (size_t cursor = 0; tw_tiles_next_page(layer->tiles, &cursor, &page);) {
        int64_t before = unlisted;
        for (uint32_t i = 0; i < tw_rect_area(page); i++)
            unlisted -= tw_tiles_get(layer->tiles, tw_rect_cell(page, i)) != 0;
        assert_true(unlisted < before);
    }
    assert_int_equal(unlisted, 0);
}

TEST(test_tiles_copies_change_apart) {
    enum { COUNT = 4 };
    tw_random random = {3};
    modelled *layers = tw_alloc(COUNT, sizeof *layers);
    uint32_t *gids = tw_alloc(tw_rect_area(all), sizeof *gids);
    layers[0].tiles = tw_tiles_create();
    for (int i = 0; i < 12; i++) scribble(&layers[0], &random, gids);
    for (int round = 0; round < 60; round++) {
        modelled *layer = &layers[1 + round % (COUNT - 1)];
        if (!layer->tiles || tw_random_below(&random, 5) == 0) {
            const modelled *from = &layers[layer->tiles ? tw_random_below(&random, COUNT) : 0];
            tw_tiles *copy = tw_tiles_copy(from->tiles);
            tw_tiles_destroy(layer->tiles);
            memmove(layer->expected, from->expected, sizeof layer->expected);
            layer->tiles = copy;
        } else {
            scribble(layer, &random, gids);
        }
        require_modelled(layer, gids);
    }
    for (size_t i = COUNT; i--;) {
        require_modelled(&layers[i], gids);
        tw_tiles_destroy(layers[i].tiles);
    }
    free(layers);
    free(gids);
}

RUN_TESTS(cmocka_unit_test(test_tiles_copies_change_apart),
          cmocka_unit_test(test_tiles_agree_with_an_array),
          cmocka_unit_test(test_tiles_whole_rows_read_as_their_cells_do),
          cmocka_unit_test(test_tiles_single_cells_agree_with_an_array),
          cmocka_unit_test(test_tiles_page_of_one_gid_can_be_edited))
