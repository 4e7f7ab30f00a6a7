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

RUN_TESTS(cmocka_unit_test(test_tiles_agree_with_an_array),
          cmocka_unit_test(test_tiles_single_cells_agree_with_an_array),
          cmocka_unit_test(test_tiles_page_of_one_gid_can_be_edited))
