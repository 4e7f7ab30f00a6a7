#include "map/walls/canvas.h"
#include "motion/body.h"
#include "motion/place.h"
#include "motion/track.h"
#include "support/test.h"
#include "support/worlds.h"

/* A square of walls around the origin, both as a sheet and as plain bits for the reference. */
enum { HALF_BLOCKS = 4, HALF_BITS = HALF_BLOCKS * TW_BLOCK_BITS, HALF = HALF_BITS * TW_BIT_UNITS };

typedef struct {
    bool bits[2 * HALF_BITS][2 * HALF_BITS];
    tw_sheet sheet;
    tw_walls walls;
} yard;

static yard *make_yard(const tw_rect *boxes, size_t count) {
    yard *made = tw_alloc(1, sizeof *made);
    tw_canvas canvas;
    tw_canvas_init(&canvas, tw_rect_grow((tw_rect){0}, HALF_BLOCKS));
    for (const tw_rect *bits = boxes; bits < boxes + count; bits++) {
        tw_canvas_fill(&canvas, tw_rect_scale(*bits, TW_BIT_UNITS));
        for (int32_t y = tw_max(bits->top, -HALF_BITS); y < tw_min(bits->bottom, HALF_BITS); y++)
            for (int32_t x = tw_max(bits->left, -HALF_BITS); x < tw_min(bits->right, HALF_BITS);
                 x++)
                made->bits[y + HALF_BITS][x + HALF_BITS] = true;
    }
    made->sheet = tw_canvas_finish(&canvas);
    made->walls = tw_walls_of_sheet(&made->sheet);
    return made;
}

static yard *random_yard(tw_random *random) {
    tw_rect boxes[24];
    for (size_t i = 0; i < TW_COUNT(boxes); i++) {
        tw_point at = {tw_random_between(random, -HALF_BITS, HALF_BITS),
                       tw_random_between(random, -HALF_BITS, HALF_BITS)};
        boxes[i] =
            i % 3 ? tw_rect_around(at, (tw_point){tw_random_between(random, 1, 12),
                                                  tw_random_between(random, 1, 12)})
                  : tw_rect_scale(tw_rect_at(tw_point_floor_div(at, TW_BLOCK_BITS)), TW_BLOCK_BITS);
    }
    return make_yard(boxes, TW_COUNT(boxes));
}

static void free_yard(yard *old) {
    tw_sheet_clear(&old->sheet);
    free(old);
}

static bool slow_is_free(const yard *in, tw_point at, tw_point size) {
    int32_t left = at.x - size.x / 2 + HALF, top = at.y - size.y / 2 + HALF;
    if (left < 0 || top < 0 || left + size.x > 2 * HALF || top + size.y > 2 * HALF) return false;
    for (int32_t y = top / TW_BIT_UNITS; y * TW_BIT_UNITS < top + size.y; y++)
        for (int32_t x = left / TW_BIT_UNITS; x * TW_BIT_UNITS < left + size.x; x++)
            if (in->bits[y][x]) return false;
    return true;
}

static yard *yard_of_whole_blocks(tw_random *random) {
    tw_rect boxes[20];
    for (size_t i = 0; i < TW_COUNT(boxes); i++) {
        tw_point block = {tw_random_between(random, -HALF_BLOCKS, HALF_BLOCKS),
                          tw_random_between(random, -HALF_BLOCKS, HALF_BLOCKS)};
        boxes[i] = tw_rect_scale(tw_rect_at(block), TW_BLOCK_BITS);
    }
    return make_yard(boxes, TW_COUNT(boxes));
}

static tw_rect slow_walls_within(const yard *in, tw_rect box) {
    tw_rect bits = tw_rect_cover(box, TW_BIT_UNITS), solid = {0};
    for (uint32_t i = 0; i < tw_rect_area(bits); i++) {
        tw_point bit = tw_rect_cell(bits, i);
        if (in->bits[bit.y + HALF_BITS][bit.x + HALF_BITS])
            solid = tw_rect_union(solid, tw_rect_at(bit));
    }
    return tw_rect_scale(solid, TW_BIT_UNITS);
}

TEST(test_walls_within_a_box_are_bounded_by_their_bits) {
    tw_random random = {5};
    for (int round = 0; round < 20; round++) {
        yard *in = round % 2 ? random_yard(&random) : yard_of_whole_blocks(&random);
        for (int i = 0; i < 200; i++) {
            tw_rect box = tw_rect_around(
                (tw_point){tw_random_between(&random, -700, 700),
                           tw_random_between(&random, -700, 700)},
                (tw_point){tw_random_between(&random, 1, 600), tw_random_between(&random, 1, 600)});
            tw_rect found = tw_walls_within(&in->walls, box), expected = slow_walls_within(in, box);
            if (tw_rect_is_empty(found)) found = (tw_rect){0};
            assert_memory_equal(&found, &expected, sizeof found);
        }
        free_yard(in);
    }
}

/* Goes a unit at a time, and returns how many were left. */
static int32_t slow_walk(const yard *in, tw_body *body, tw_point unit, int32_t count) {
    for (; count && slow_is_free(in, tw_point_add(body->position, unit), body->size); count--)
        body->position = tw_point_add(body->position, unit);
    return count;
}

static int32_t slow_way_around(const yard *in, tw_body body, tw_point forward, tw_point side) {
    for (int32_t distance = 1; distance <= 3 * TW_BIT_UNITS && !slow_walk(in, &body, side, 1);
         distance++)
        if (slow_is_free(in, tw_point_add(body.position, forward), body.size)) return distance;
    return INT32_MAX;
}

/* The rules of docs/movement.md, with no cleverness. */
static void slow_piece(const yard *in, tw_body *body, tw_point by) {
    tw_point unit_x = {by.x < 0 ? -1 : 1, 0}, unit_y = {0, by.y < 0 ? -1 : 1};
    int32_t lost_x = slow_walk(in, body, unit_x, abs(by.x)),
            lost_y = slow_walk(in, body, unit_y, abs(by.y));
    if ((by.x && !lost_x) || (by.y && !lost_y)) return;
    bool along_x = lost_x > abs(by.y);
    int32_t budget = along_x ? lost_x - abs(by.y) : lost_y - abs(by.x);
    for (int axis = 0; 4 * abs(by.x) >= 3 * abs(by.y) && 4 * abs(by.y) >= 3 * abs(by.x) && axis < 2;
         axis++) {
        tw_point probe = {unit_x.x * (axis ? 64 : -48), unit_y.y * (axis ? -48 : 64)};
        if (!slow_is_free(in, tw_point_add(body->position, probe), body->size)) continue;
        along_x = axis;
        budget = along_x ? lost_x + lost_y / 3 : lost_y + lost_x / 3;
    }
    tw_point forward = along_x ? unit_x : unit_y, plus = {!along_x, along_x},
             minus = {-plus.x, -plus.y};
    for (; budget > 0; budget--) {
        if (!slow_walk(in, body, forward, 1)) continue;
        int32_t by_plus = slow_way_around(in, *body, forward, plus),
                by_minus = slow_way_around(in, *body, forward, minus);
        if (by_plus == INT32_MAX && by_minus == INT32_MAX) return;
        slow_walk(in, body, by_plus <= by_minus ? plus : minus, 1);
    }
}

static void slow_step(const yard *in, tw_body *body) {
    tw_point v = body->velocity;
    int32_t pieces = (tw_max(abs(v.x), abs(v.y)) + 127) / 128;
    for (int32_t i = 0; i < pieces; i++)
        slow_piece(in, body,
                   (tw_point){v.x * (i + 1) / pieces - v.x * i / pieces,
                              v.y * (i + 1) / pieces - v.y * i / pieces});
}

static tw_body random_body(const yard *in, tw_random *random) {
    tw_body body = {
        .size = {tw_random_between(random, 16, 300), tw_random_between(random, 16, 300)},
        .speed = tw_random_between(random, 1, tw_random_below(random, 4) ? 130 : 1500)};
    do
        body.position = (tw_point){tw_random_between(random, -HALF, HALF),
                                   tw_random_between(random, -HALF, HALF)};
    while (!slow_is_free(in, body.position, body.size));
    return body;
}

TEST(test_body_moves_as_the_slow_reference_does_and_its_track_follows) {
    for (uint64_t seed = 1; seed <= 150; seed++) {
        tw_random random = {seed};
        yard *in = random_yard(&random);
        tw_body body = random_body(in, &random);
        tw_track track = {.position = body.position};
        for (uint64_t tick = 1; tick <= 150; tick++) {
            if (tick % 8 == 1) tw_body_steer(&body, test_random_heading(&random));
            tw_body slow = body;
            tw_point before = body.position;
            tw_drift next = tw_body_step(&body, &(tw_physics){0}, &in->walls);
            slow_step(in, &slow);
            require(tw_point_equal(body.position, slow.position), "seed %d, tick %d", (int)seed,
                    (int)tick);
            require(slow_is_free(in, body.position, body.size), "seed %d: in a wall", (int)seed);
            require(tw_distance_squared(before, body.position) <=
                        (uint64_t)body.speed * (uint64_t)body.speed,
                    "seed %d: too fast", (int)seed);

            tw_point taken = tw_point_subtract(body.position, before);
            tw_move move = tw_move_choose(body.speed, track.velocity, taken, next);
            if (!tw_point_equal(taken, track.velocity))
                assert_true(tw_track_apply(&track, tick, body.speed, (tw_gravity){0}, &move));
            assert_point(tw_track_position(&track, tick), body.position.x, body.position.y);
        }
        free_yard(in);
    }
}

TEST(test_place_finds_the_nearest_room) {
    int moved = 0;
    for (uint64_t seed = 1; seed <= 60; seed++) {
        tw_random random = {seed};
        yard *in = random_yard(&random);
        tw_point size = {tw_random_between(&random, 16, 200), tw_random_between(&random, 16, 200)};
        tw_point from = {tw_random_between(&random, -HALF, HALF),
                         tw_random_between(&random, -HALF, HALF)},
                 found = from;
        assert_true(
            tw_place_nearest(&in->walls, size, in->sheet.blocks, &found, &(int64_t){INT64_MAX}));
        assert_true(slow_is_free(in, found, size));
        uint64_t distance = tw_distance_squared(from, found);
        int32_t reach = abs(found.x - from.x) + abs(found.y - from.y);
        tw_rect around = tw_rect_grow(tw_rect_at(from), reach);
        for (uint32_t i = 0; i < tw_rect_area(around); i++) {
            tw_point at = tw_rect_cell(around, i);
            require(tw_distance_squared(from, at) >= distance || !slow_is_free(in, at, size),
                    "seed %d", (int)seed);
        }
        moved += distance > 0;
        free_yard(in);
    }
    assert_true(moved > 10);
}

TEST(test_water_fills_its_block_though_it_is_not_opaque) {
    tw_mask palette[2] = {0}; /* Water, and the same with one bit dry. */
    for (size_t i = 0; i < TW_COUNT(palette); i++)
        memset(palette[i].rows[TW_PLANE_SOLID], 0xff, sizeof palette[i].rows[TW_PLANE_SOLID]);
    palette[1].rows[TW_PLANE_SOLID][TW_BLOCK_BITS - 1] >>= 1;
    uint16_t masks[] = {TW_MASK_FULL, TW_MASK_FIRST_PARTIAL, TW_MASK_FIRST_PARTIAL + 1,
                        TW_MASK_EMPTY};
    tw_sheet sheet = {{0, 0, TW_COUNT(masks), 1}, masks, palette, TW_COUNT(palette)};
    tw_walls walls = tw_walls_of_sheet(&sheet);
    for (int32_t x = 0; x < sheet.blocks.right; x++)
        assert_int_equal(tw_walls_filled_run(&walls, (tw_point){x, 0}, (tw_point){1, 0}), x < 2);
}

static tw_point walk(yard *in, tw_point from, int32_t side, int32_t speed, tw_point heading,
                     int ticks) {
    tw_body body = {.position = from, .size = {side, side}, .speed = speed};
    tw_body_steer(&body, heading);
    while (ticks--) tw_body_step(&body, &(tw_physics){0}, &in->walls);
    return body.position;
}

TEST(test_body_touches_a_thin_wall_but_never_crosses_it) {
    yard *in = make_yard(&(tw_rect){0, -HALF_BITS, 1, HALF_BITS}, 1);
    for (int32_t speed = 7; speed <= TW_BODY_MAX_SPEED; speed *= 3) {
        assert_point(walk(in, (tw_point){-300, 5}, 192, speed, (tw_point){127, 0}, 40), -96, 5);
        assert_point(walk(in, (tw_point){300, 5}, 192, speed, (tw_point){-127, 0}, 40), 16 + 96, 5);
    }
    /* Touching, it slides at the diagonal's pace until the edge of the map. */
    assert_point(walk(in, (tw_point){-96, 0}, 192, 64, (tw_point){127, 127}, 2), -96, 90);
    assert_point(walk(in, (tw_point){-96, 0}, 192, 64, (tw_point){127, 127}, 99), -96, HALF - 96);
    free_yard(in);
}

TEST(test_body_fits_a_gap_of_its_own_size_but_not_between_diagonal_walls) {
    yard *in = make_yard((tw_rect[]){{0, -HALF_BITS, 16, 0}, {0, 16, 16, HALF_BITS}}, 2);
    assert_point(walk(in, (tw_point){-256, 128}, 256, 64, (tw_point){127, 0}, 10), 384, 128);
    assert_point(walk(in, (tw_point){-256, 128}, 257, 64, (tw_point){127, 0}, 10), -129, 128);
    free_yard(in);
    in = make_yard((tw_rect[]){{0, -HALF_BITS, HALF_BITS, 0}, {-HALF_BITS, 0, 0, HALF_BITS}}, 2);
    for (int32_t speed = 9; speed < 5000; speed *= 2)
        assert_point(walk(in, (tw_point){-100, -100}, 16, speed, (tw_point){127, 127}, 30), -8, -8);
    free_yard(in);
}

TEST(test_body_slides_along_a_slant_at_any_speed) {
    tw_rect stairs[2 * HALF_BITS];
    for (int32_t i = 0; i < 2 * HALF_BITS; i++)
        stairs[i] = (tw_rect){i - HALF_BITS, i - HALF_BITS, HALF_BITS, i - HALF_BITS + 1};
    yard *in = make_yard(stairs, TW_COUNT(stairs));
    for (int32_t speed = 4; speed <= 256; speed *= 2)
        assert_point(walk(in, (tw_point){-96, 96}, 192, speed, (tw_point){127, 0}, 1024 / speed),
                     -96 + 512, 96 + 512);
    free_yard(in);
}

TEST(test_body_is_no_faster_on_any_heading) {
    for (int32_t y = -140; y <= 140; y++) {
        for (int32_t x = -140; x <= 140; x++) {
            tw_body body = {.speed = 1000};
            tw_body_steer(&body, (tw_point){x == 140 ? INT32_MAX : x, y == -140 ? INT32_MIN : y});
            uint64_t squared = tw_distance_squared(body.velocity, (tw_point){0});
            assert_in_range(squared, x * x + y * y >= 127 * 127 ? 985 * 985 : 0, 1000 * 1000);
        }
    }
}

RUN_TESTS(cmocka_unit_test(test_walls_within_a_box_are_bounded_by_their_bits),
          cmocka_unit_test(test_body_moves_as_the_slow_reference_does_and_its_track_follows),
          cmocka_unit_test(test_place_finds_the_nearest_room),
          cmocka_unit_test(test_water_fills_its_block_though_it_is_not_opaque),
          cmocka_unit_test(test_body_touches_a_thin_wall_but_never_crosses_it),
          cmocka_unit_test(test_body_fits_a_gap_of_its_own_size_but_not_between_diagonal_walls),
          cmocka_unit_test(test_body_slides_along_a_slant_at_any_speed),
          cmocka_unit_test(test_body_is_no_faster_on_any_heading))
