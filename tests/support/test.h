/* What every test program uses. */
#pragma once
#include "base/error.h"
#include "motion/geometry.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Fails the test with a message. Unlike cmocka's own checks, it is known not to return. */
#define require(condition, ...)                                                                    \
    do {                                                                                           \
        if (condition) break;                                                                      \
        fail_msg(__VA_ARGS__);                                                                     \
        abort();                                                                                   \
    } while (0)

/* `call` must name `err`, which this declares. */
#define assert_ok(call)                                                                            \
    do {                                                                                           \
        tw_error err = {0};                                                                        \
        require((call) == TW_OK, "%s", err.message);                                               \
    } while (0)

#define assert_fails(call, status, part)                                                           \
    do {                                                                                           \
        tw_error err = {0};                                                                        \
        tw_status got_ = (call);                                                                   \
        require(got_ == (status) && strstr(err.message, part),                                     \
                "got status %d, \"%s\"; expected %d, \"%s\"", got_, err.message, status, part);    \
    } while (0)

#define assert_point(point, expected_x, expected_y)                                                \
    do {                                                                                           \
        tw_point got_ = (point), want_ = {expected_x, expected_y};                                 \
        require(tw_point_equal(got_, want_), "got %d,%d; expected %d,%d", got_.x, got_.y, want_.x, \
                want_.y);                                                                          \
    } while (0)

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }
