#include "base/random.h"
#include "map/walls/canvas.h"
#include "support/test.h"

#include <string.h>

static const tw_rect blocks = {-1, -1, 2, 2};

/* Some are the whole block, and some go past it. */
static tw_patch random_patch(tw_random *random) {
    static const uint32_t planes[] = {TW_PLANES_WALL, TW_PLANES_TRANSPARENT, TW_PLANES_ONE_WAY};
    tw_point corner = {tw_random_between(random, -1, 10), tw_random_between(random, -1, 10)};
    tw_rect bits = tw_rect_move(
        (tw_rect){0, 0, tw_random_between(random, 1, 9), tw_random_between(random, 1, 9)}, corner);
    if (!tw_random_below(random, 20)) bits = (tw_rect){0, 0, TW_BLOCK_BITS, TW_BLOCK_BITS};
    return (tw_patch){bits, planes[tw_random_below(random, TW_COUNT(planes))]};
}

TEST(test_canvas_paints_a_mask_as_it_does_its_patches) {
    int masks = 0;
    for (uint64_t seed = 1; seed <= 200; seed++) {
        tw_random random = {seed};
        tw_canvas slow, quick;
        tw_canvas_init(&slow, blocks);
        tw_canvas_init(&quick, blocks);
        for (int i = 0; i < 20; i++) {
            tw_patch patches[] = {random_patch(&random), random_patch(&random)};
            tw_point block = tw_rect_cell(tw_rect_grow(blocks, 1), tw_random_below(&random, 25));
            tw_point by = {block.x * TW_BLOCK_BITS, block.y * TW_BLOCK_BITS};
            tw_mask mask;
            if (!tw_canvas_mask_of(patches, TW_COUNT(patches), &mask)) continue;
            tw_canvas_paint(&slow, patches, TW_COUNT(patches), by);
            tw_canvas_paint_mask(&quick, block, &mask);
            masks++;
        }
        tw_sheet expected = tw_canvas_finish(&slow), found = tw_canvas_finish(&quick);
        for (uint32_t i = 0; i < tw_rect_area(blocks); i++)
            require(
                memcmp(tw_sheet_mask(&found, i), tw_sheet_mask(&expected, i), sizeof(tw_mask)) == 0,
                "seed %d, block %d", (int)seed, (int)i);
        tw_sheet_clear(&expected);
        tw_sheet_clear(&found);
    }
    assert_in_range(masks, 1000, 3500);
}

RUN_TESTS(cmocka_unit_test(test_canvas_paints_a_mask_as_it_does_its_patches))
