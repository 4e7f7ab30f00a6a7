#include "base/random.h"
#include "support/test.h"
#include "world/contact/box_index.h"
#include "world/contact/figure.h"

#include <math.h>

static tw_point random_point(tw_random *random, int32_t reach) {
    return (tw_point){tw_random_between(random, -reach, reach),
                      tw_random_between(random, -reach, reach)};
}

static tw_rect random_box(tw_random *random, int32_t reach, int32_t longest) {
    tw_point size = {tw_random_between(random, 1, longest), tw_random_between(random, 1, longest)};
    return tw_rect_around(random_point(random, reach), size);
}

static tw_figure polygon(const tw_pixels *corners, size_t count, bool open) {
    return tw_figure_of_outline(&(tw_outline){{(tw_pixels *)corners, count}, open}, false);
}

static tw_figure random_polygon(tw_random *random, bool open) {
    tw_pixels corners[9];
    size_t count = 3 + tw_random_below(random, TW_COUNT(corners) - 2);
    for (size_t i = 0; i < count; i++) {
        tw_point corner = random_point(random, 40);
        corners[i] = (tw_pixels){corner.x, corner.y};
    }
    return polygon(corners, count, open);
}

/* Like an ellipse, it has many short edges. */
static tw_figure random_ring(tw_random *random, bool open) {
    tw_pixels corners[100];
    size_t count = 15 + tw_random_below(random, TW_COUNT(corners) - 14);
    for (size_t i = 0; i < count; i++) {
        double angle = 2 * M_PI * (double)i / (double)count,
               reach = tw_random_between(random, 30, 40);
        corners[i] = (tw_pixels){round(reach * cos(angle)), round(reach * sin(angle))};
    }
    return polygon(corners, count, open);
}

/* Clips the edge to the open box, in fractions that are exact at this size. */
static bool slow_cuts(tw_pixels a, tw_pixels b, tw_rect box) {
    const double from[] = {a.x, a.y}, by[] = {b.x - a.x, b.y - a.y};
    const double low[] = {box.left, box.top}, high[] = {box.right, box.bottom};
    double first = 0, last = 1;
    for (int axis = 0; axis < 2; axis++) {
        if (by[axis] == 0 && (from[axis] <= low[axis] || from[axis] >= high[axis])) return false;
        if (by[axis] == 0) continue;
        double one = (low[axis] - from[axis]) / by[axis],
               other = (high[axis] - from[axis]) / by[axis];
        first = fmax(first, fmin(one, other));
        last = fmin(last, fmax(one, other));
    }
    return first < last && (by[0] != 0 || by[1] != 0);
}

static tw_meeting slow_meet(const tw_outline *outline, tw_rect box) {
    const tw_pixels *corners = outline->corners.items;
    size_t count = outline->corners.count;
    for (size_t i = 0; i < count - outline->open; i++)
        if (slow_cuts(corners[i], corners[(i + 1) % count], box)) return TW_ASTRIDE;
    tw_pixels middle = {(box.left + box.right) / 2.0, (box.top + box.bottom) / 2.0};
    return tw_outline_contains(outline, middle) ? TW_WITHIN : TW_APART;
}

TEST(test_figure_polygons_agree_with_clipping) {
    tw_random random = {1};
    tw_outline outline = {0};
    int seen[TW_WITHIN + 1] = {0};
    for (int i = 0; i < 1000; i++) {
        tw_figure figure = (i % 3 ? random_polygon : random_ring)(&random, i % 4 == 0);
        if (i % 5 == 0) tw_figure_move(&figure, random_point(&random, 20));
        tw_figure_to_outline(&figure, &outline);
        for (int j = 0; j < 100; j++) {
            tw_rect box = random_box(&random, 45, 12);
            tw_meeting meeting = tw_figure_meet(&figure, (tw_slab){box, 0});
            require(meeting == slow_meet(&outline, box), "figure %d, box %d", i, j);
            seen[meeting]++;
        }
        tw_figure_clear(&figure);
    }
    assert_true(seen[TW_APART] > 1000 && seen[TW_ASTRIDE] > 1000 && seen[TW_WITHIN] > 1000);
    tw_vec_clear(&outline.corners);
}

TEST(test_figure_that_only_touches_is_apart) {
    tw_figure circle = {.slab = tw_slab_of((tw_rect){-50, -50, 50, 50}, true)};
    assert_int_equal(tw_figure_meet(&circle, (tw_slab){{30, 40, 90, 90}, 0}), TW_APART);
    assert_int_equal(tw_figure_meet(&circle, (tw_slab){{30, 39, 90, 90}, 0}), TW_ASTRIDE);
    assert_int_equal(tw_figure_meet(&circle, (tw_slab){{-29, -40, 29, 40}, 0}), TW_WITHIN);
    assert_int_equal(tw_figure_meet(&circle, (tw_slab){{-31, -40, 29, 40}, 0}), TW_ASTRIDE);
    assert_int_equal(tw_figure_meet(&circle, tw_slab_move(circle.slab, (tw_point){60, 80})),
                     TW_APART);
    assert_int_equal(tw_figure_meet(&circle, tw_slab_move(circle.slab, (tw_point){60, 79})),
                     TW_ASTRIDE);
}

TEST(test_figure_as_large_as_the_plane_does_not_overflow) {
    tw_figure half = polygon((tw_pixels[]){{-1e12, -1e12}, {1e12, 1e12}, {-1e12, 1e12}}, 3, false);
    int32_t far = TW_WORLD_UNITS - 1000;
    assert_int_equal(tw_figure_meet(&half, (tw_slab){tw_rect_at((tw_point){-far, far}), 0}),
                     TW_WITHIN);
    assert_int_equal(tw_figure_meet(&half, (tw_slab){tw_rect_at((tw_point){far, -far}), 0}),
                     TW_APART);
    tw_figure_move(&half, (tw_point){2 * far, 0});
    assert_int_equal(half.slab.box.right, TW_WORLD_UNITS - 1);
    tw_figure_clear(&half);
}

TEST(test_figure_trace_agrees_with_taking_every_step) {
    tw_random random = {2};
    tw_step_numbers steps = {0};
    size_t most = 0;
    for (int i = 0; i < 6000; i++) {
        tw_figure figure = i % 3 ? random_polygon(&random, i % 3 == 1)
                                 : (tw_figure){.slab = {random_box(&random, 20, 40), 0}};
        tw_slab body = {random_box(&random, 1, 10), 0};
        tw_segment segment = {random_point(&random, 70), random_point(&random, 70)};
        bool inside = tw_figure_trace(&figure, body, segment, &steps);
        size_t next = 0;
        for (int32_t step = 0; step <= tw_segment_steps(segment); step++) {
            if (next < steps.count && steps.items[next] == step) inside = !inside, next++;
            tw_slab there = tw_slab_move(body, tw_segment_point(segment, step));
            require(inside == (tw_figure_meet(&figure, there) != TW_APART), "case %d, step %d", i,
                    step);
        }
        assert_int_equal(next, steps.count);
        most = TW_MAX(most, steps.count);
        tw_figure_clear(&figure);
    }
    assert_true(most >= 6);
    tw_vec_clear(&steps);
}

TEST(test_box_index_agrees_with_looking_at_every_box) {
    tw_random random = {3};
    tw_box_index index = {0};
    tw_box_hits hits = {0};
    tw_rect boxes[200] = {{0}};
    for (int i = 0; i < 4000; i++) {
        int32_t scale = 1 << tw_random_between(&random, 6, 31);
        tw_rect *item = &boxes[tw_random_below(&random, TW_COUNT(boxes))];
        tw_rect to = i % 7 == 0   ? (tw_rect){0}
                     : i % 7 == 1 ? tw_rect_move(*item, random_point(&random, 300))
                                  : random_box(&random, scale / 2, scale);
        tw_box_index_move(&index, item, *item, to);
        *item = to;

        tw_rect box = random_box(&random, scale / 2, scale / 4);
        int times[TW_COUNT(boxes)] = {0};
        tw_box_index_search(&index, box, &hits);
        TW_EACH (hit, &hits) times[(tw_rect *)*hit - boxes]++;
        for (size_t j = 0; j < TW_COUNT(boxes); j++)
            require(times[j] == tw_rect_overlaps(boxes[j], box), "round %d, box %zu", i, j);
    }
    tw_box_index_clear(&index);
    tw_vec_clear(&hits);
}

RUN_TESTS(cmocka_unit_test(test_figure_polygons_agree_with_clipping),
          cmocka_unit_test(test_figure_that_only_touches_is_apart),
          cmocka_unit_test(test_figure_as_large_as_the_plane_does_not_overflow),
          cmocka_unit_test(test_figure_trace_agrees_with_taking_every_step),
          cmocka_unit_test(test_box_index_agrees_with_looking_at_every_box))
