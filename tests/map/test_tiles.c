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

RUN_TESTS(cmocka_unit_test(test_tiles_agree_with_an_array))
