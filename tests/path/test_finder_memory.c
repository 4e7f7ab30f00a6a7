/* A finder at its limit of memory. Filling that would take many seconds, so this program is linked
 * to have jumps weigh far more than they do. */
#include "path/finder.h"
#include "path/jumps.h"
#include "support/mazes.h"
#include "support/test.h"

enum { SIDE = 96, QUESTIONS = 200, EXAGGERATION = 1024 };

__typeof__(tw_jumps_size_bytes) weigh_jumps __asm__("__wrap_tw_jumps_size_bytes"), true_weight
    __asm__("__real_tw_jumps_size_bytes");

static struct {
    size_t extra_bytes; /* Which no dropping of jumps frees. */
    int emptied;        /* How often jumps have been weighed that hold next to nothing. */
    bool is_off;
} scales;

size_t weigh_jumps(const tw_jumps *jumps) {
    size_t bytes = true_weight(jumps);
    if (scales.is_off) return bytes;
    scales.emptied += bytes < 32;
    return bytes * EXAGGERATION + scales.extra_bytes;
}

static void count_sheet(const void *context, tw_rect blocks, tw_patches *out) {
    (void)blocks, (void)out;
    ++*(int *)context;
}

/* Returns how many sheets of walls it read again. */
static int compare_with_a_roomy_finder(size_t extra_bytes) {
    static const tw_point sizes[] = {{TEST_BODY, TEST_BODY}, {64, 64}};
    tw_random random = {1};
    tw_map *map = test_random_map((tw_rect){0, 0, SIDE, SIDE}, 10, &random);
    tw_physics physics = test_physics(TW_GAIT_FREE);
    int cramped_sheets = 0, roomy_sheets = 0, found = 0;
    tw_finder *cramped =
        tw_finder_create(map, &physics, (tw_wall_source){count_sheet, &cramped_sheets});
    tw_finder *roomy =
        tw_finder_create(map, &physics, (tw_wall_source){count_sheet, &roomy_sheets});
    scales.extra_bytes = extra_bytes;
    scales.emptied = 0;
    for (int i = 0; i < QUESTIONS; i++) {
        tw_rect cell = tw_rect_at(test_random_cell(map->cells, &random));
        if (i % 5 == 0) {
            tw_tiles_write(map->layers.items[WALL_LAYER].tiles, cell, &(uint32_t){WALL_GID});
            tw_finder_forget(cramped, tw_grid_extent(&map->grid, cell));
            tw_finder_forget(roomy, tw_grid_extent(&map->grid, cell));
        }
        tw_question question = {sizes[i % 2], .limits = {1 << 23}};
        question.from = test_random_cell(map->cells, &random);
        question.to = test_random_cell(map->cells, &random);
        scales.is_off = true;
        tw_path wanted = tw_finder_find(roomy, &question);
        scales.is_off = false;
        tw_path path = tw_finder_find(cramped, &question);
        assert_int_equal(path.outcome, wanted.outcome);
        assert_int_equal(path.length, wanted.length);
        assert_int_equal(path.work, wanted.work);
        assert_int_equal(path.node_count, wanted.node_count);
        assert_memory_equal(path.nodes, wanted.nodes, path.node_count * sizeof *path.nodes);
        found += path.outcome == TW_PATH_FOUND;
    }
    assert_true(found > QUESTIONS / 2);
    assert_true(scales.emptied > 20);
    tw_finder_destroy(cramped);
    tw_finder_destroy(roomy);
    tw_map_destroy(map);
    return cramped_sheets - roomy_sheets;
}

TEST(test_finder_answers_alike_after_dropping_its_jumps_and_keeps_its_sectors) {
    assert_int_equal(compare_with_a_roomy_finder(0), 0);
}

TEST(test_finder_answers_alike_after_dropping_its_sectors_too) {
    assert_true(compare_with_a_roomy_finder(40 << 20) > 0);
}

RUN_TESTS(
    cmocka_unit_test(test_finder_answers_alike_after_dropping_its_jumps_and_keeps_its_sectors),
    cmocka_unit_test(test_finder_answers_alike_after_dropping_its_sectors_too))
