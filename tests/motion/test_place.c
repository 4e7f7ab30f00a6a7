/* Finding room far off, across many sheets. test_body.c compares near places with brute force. */
#include "base/alloc.h"
#include "base/random.h"
#include "motion/place.h"
#include "support/test.h"

enum { SHEETS = 5, SHEET_BLOCKS = 8, CAVES_APART = 4, MARGIN = 32 };

static const tw_rect all_sheets = {-2, -2, SHEETS - 2, SHEETS - 2};

/* Its blocks are all alike, but for its caves. */
typedef struct {
    tw_rect blocks;
    tw_sheet sheets[SHEETS * SHEETS];
    uint16_t masks[SHEETS * SHEETS][SHEET_BLOCKS * SHEET_BLOCKS];
    tw_mask trunk;
} mountain;

static const tw_sheet *find_sheet(void *context, tw_point block) {
    tw_point at = tw_point_floor_div(block, SHEET_BLOCKS);
    if (!tw_rect_contains(all_sheets, at)) return NULL;
    return &((mountain *)context)->sheets[tw_rect_index(all_sheets, at)];
}

/* With TW_MASK_FIRST_PARTIAL, each block has a thin trunk in its middle. */
static tw_walls raise_mountain(mountain *made, uint16_t mask) {
    *made = (mountain){tw_rect_scale(all_sheets, SHEET_BLOCKS)};
    made->trunk.rows[TW_PLANE_SOLID][8] = 1 << 8;
    for (uint32_t i = 0; i < TW_COUNT(made->sheets); i++) {
        tw_rect blocks = tw_rect_scale(tw_rect_at(tw_rect_cell(all_sheets, i)), SHEET_BLOCKS);
        made->sheets[i] = (tw_sheet){blocks, made->masks[i], &made->trunk, 1};
        for (size_t k = 0; k < TW_COUNT(made->masks[i]); k++) made->masks[i][k] = mask;
    }
    return (tw_walls){find_sheet, made};
}

static void dig(mountain *in, tw_rect blocks) {
    for (uint32_t i = 0; i < tw_rect_area(blocks); i++) {
        tw_point block = tw_rect_cell(blocks, i);
        const tw_sheet *sheet = find_sheet(in, block);
        sheet->masks[tw_rect_index(sheet->blocks, block)] = TW_MASK_EMPTY;
    }
}

TEST(test_place_finds_the_nearest_cave_from_anywhere) {
    for (uint64_t seed = 1; seed <= 600; seed++) {
        tw_random random = {seed};
        mountain in;
        tw_walls walls = raise_mountain(&in, TW_MASK_FULL);
        tw_rect around = tw_rect_scale(tw_rect_grow(in.blocks, 3), TW_BLOCK_UNITS),
                sites = tw_rect_cover(in.blocks, CAVES_APART);
        tw_point from = {tw_random_between(&random, around.left, around.right),
                         tw_random_between(&random, around.top, around.bottom)};
        int32_t side = 1 + (int32_t)(seed % 3), size = side * TW_BLOCK_UNITS - 2 * MARGIN;
        uint64_t least = UINT64_MAX;
        for (uint64_t caves = seed % 4; caves--;) {
            tw_point site =
                tw_rect_cell(sites, tw_random_below(&random, (uint32_t)tw_rect_area(sites)));
            tw_rect cave = tw_rect_move((tw_rect){0, 0, side, side},
                                        (tw_point){site.x * CAVES_APART, site.y * CAVES_APART});
            dig(&in, cave);
            tw_rect room = tw_rect_grow(tw_rect_scale(cave, TW_BLOCK_UNITS), -size / 2);
            room = (tw_rect){room.left, room.top, room.right + 1, room.bottom + 1};
            least = TW_MIN(least, tw_distance_squared(from, tw_rect_nearest(room, from)));
        }
        tw_point found = from;
        int64_t work_left = 1 << 20;
        bool placed =
            tw_place_nearest(&walls, (tw_point){size, size}, in.blocks, &found, &work_left);
        require(placed == (least != UINT64_MAX), "seed %d", (int)seed);
        require(tw_distance_squared(from, found) == (placed ? least : 0), "seed %d", (int)seed);
    }
}

/* The work of reaching a far cave, or of giving up. */
static int64_t work_to_leave(uint16_t mask, int64_t allowed, bool leaves) {
    mountain in;
    tw_walls walls = raise_mountain(&in, mask);
    dig(&in, (tw_rect){20, 20, 23, 23});
    tw_point position = {0}, size = {TW_BLOCK_UNITS, TW_BLOCK_UNITS};
    int64_t left = allowed;
    assert_int_equal(tw_place_nearest(&walls, size, in.blocks, &position, &left), leaves);
    assert_int_equal(tw_point_is_zero(position), !leaves);
    return allowed - left;
}

TEST(test_place_counts_its_work_and_stops_when_that_runs_out) {
    enum { ALLOWED = 100000 };
    int64_t in_rock = work_to_leave(TW_MASK_FULL, ALLOWED, true);
    assert_true(work_to_leave(TW_MASK_FIRST_PARTIAL, INT64_MAX, true) > 20 * in_rock);
    assert_in_range(work_to_leave(TW_MASK_FIRST_PARTIAL, ALLOWED, false), ALLOWED,
                    ALLOWED + ALLOWED / 10);
}

RUN_TESTS(cmocka_unit_test(test_place_finds_the_nearest_cave_from_anywhere),
          cmocka_unit_test(test_place_counts_its_work_and_stops_when_that_runs_out))
