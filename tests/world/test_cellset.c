/* Sets of cells, against the same work done cell by cell. */
#include "base/random.h"
#include "support/grids.h"
#include "support/test.h"
#include "world/land/cellset.h"

/* It has parts of nine pages, and the cells of a sample keep off its edge. */
static const tw_rect field = {-38, -36, 10, 8};
enum { FIELD_CELLS = 48 * 44 };

typedef struct {
    bool has[FIELD_CELLS];
} marks;

static bool marked(const marks *it, tw_point cell) {
    return tw_rect_contains(field, cell) && it->has[tw_rect_index(field, cell)];
}

static tw_cellset sample(uint32_t percent, tw_random *random, marks *out) {
    tw_cellset set = {0};
    for (uint32_t i = 0; i < FIELD_CELLS; i++) {
        tw_point cell = tw_rect_cell(field, i);
        out->has[i] = tw_rect_contains(tw_rect_grow(field, -1), cell) &&
                      tw_random_below(random, 100) < percent;
        if (out->has[i]) tw_cellset_add(&set, tw_rect_at(cell));
    }
    return set;
}

/* Clears the set. */
static void require_same(tw_cellset set, const marks *expected, const char *what, int grid) {
    uint64_t count = 0;
    for (uint32_t i = 0; i < FIELD_CELLS; i++) {
        tw_point cell = tw_rect_cell(field, i);
        require(tw_cellset_has(&set, cell) == expected->has[i], "grid %d: %s at %d,%d", grid, what,
                cell.x, cell.y);
        count += expected->has[i];
    }
    assert_int_equal(tw_cellset_count(&set), count);
    tw_cellset_clear(&set);
}

static bool is_next_to(const tw_grid *grid, const marks *it, tw_point cell, bool mark) {
    tw_point around[TW_GRID_MAX_NEIGHBOURS];
    for (int left = tw_grid_neighbours(grid, cell, around); left--;)
        if (marked(it, around[left]) == mark) return true;
    return false;
}

TEST(test_cellset_neighbours_and_borders_are_those_of_each_grid) {
    for (int index = 0; index < TEST_GRID_COUNT; index++) {
        tw_grid grid = test_grid(index);
        for (uint32_t percent = 8; percent < 100; percent += 84) {
            marks given, neighbours, border;
            tw_cellset set = sample(percent, &(tw_random){(uint64_t)index}, &given);
            for (uint32_t i = 0; i < FIELD_CELLS; i++) {
                tw_point cell = tw_rect_cell(field, i);
                neighbours.has[i] = is_next_to(&grid, &given, cell, true);
                border.has[i] = given.has[i] && is_next_to(&grid, &given, cell, false);
            }
            require_same(tw_cellset_neighbours(&set, &grid), &neighbours, "a neighbour", index);
            require_same(tw_cellset_border(&set, &grid), &border, "the border", index);
            tw_cellset_clear(&set);
        }
    }
}

static size_t unmark_connected(const tw_grid *grid, marks *it, tw_point start) {
    tw_cells waiting = {0};
    size_t count = 0;
    tw_vec_push(&waiting, start);
    while (waiting.count) {
        tw_point cell = tw_vec_pop(&waiting), around[TW_GRID_MAX_NEIGHBOURS];
        if (!marked(it, cell)) continue;
        it->has[tw_rect_index(field, cell)] = false;
        count++;
        for (int left = tw_grid_neighbours(grid, cell, around); left--;)
            tw_vec_push(&waiting, around[left]);
    }
    tw_vec_clear(&waiting);
    return count;
}

TEST(test_cellset_drops_just_what_is_connected) {
    size_t largest = 0;
    for (int index = 0; index < TEST_GRID_COUNT; index++) {
        tw_grid grid = test_grid(index);
        tw_random random = {(uint64_t)index};
        marks left;
        /* Near these shares, what is connected is as winding as can be. */
        tw_cellset set = sample(grid.orientation == TW_HEXAGONAL ? 52 : 61, &random, &left);
        for (int round = 0; round < 6; round++) {
            tw_point start = tw_rect_cell(field, tw_random_below(&random, FIELD_CELLS));
            size_t count = unmark_connected(&grid, &left, start);
            largest = TW_MAX(largest, count);
            tw_cellset_drop_connected(&set, &grid, start);
            require_same(tw_cellset_copy(&set), &left, "what is left", index);
        }
        tw_cellset_clear(&set);
    }
    assert_in_range(largest, FIELD_CELLS / 4, FIELD_CELLS);
}

TEST(test_cellset_lists_in_rows_a_part_at_a_time) {
    marks given;
    tw_cellset set = sample(30, &(tw_random){1}, &given);
    uint32_t next = 0;
    tw_cells part;
    for (tw_point after = TW_BEFORE_ALL_CELLS; (part = tw_cellset_list(&set, after, 37)).count;) {
        assert_in_range(part.count, 1, 37);
        TW_EACH (cell, &part) {
            while (next < FIELD_CELLS && !given.has[next]) next++;
            assert_int_equal(tw_rect_index(field, after = *cell), next++);
        }
        tw_vec_clear(&part);
    }
    while (next < FIELD_CELLS) assert_false(given.has[next++]);
    tw_cellset_clear(&set);
}

RUN_TESTS(cmocka_unit_test(test_cellset_neighbours_and_borders_are_those_of_each_grid),
          cmocka_unit_test(test_cellset_drops_just_what_is_connected),
          cmocka_unit_test(test_cellset_lists_in_rows_a_part_at_a_time))
