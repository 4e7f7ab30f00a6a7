/* A game that plays itself from a seed: clients come, fight and go, and an operator meddles. What
 * happens on a tick depends only on the seed and on the game, so equal games stay equal. */
#pragma once
#include "game/game.h"

typedef enum {
    TEST_CASTLE,   /* The castle, in a war. */
    TEST_MEDLEY,   /* Two small maps whose rules use every module, and instances of them. */
    TEST_FRONTIER, /* That of support/frontier.h. */
} test_scene;

enum { TEST_MONKEY_SEATS = 24 };

/* Something that the operator does. In `members`, `$e` is an entity, `$m` one that is on the march
 * if any is, `$p` a player, `$x` a coordinate, `$c` a cell's, and `$n` from 0 to 2. */
typedef struct {
    const char *method, *members;
} test_call;

typedef struct {
    tw_config config;
    tw_game game;
    test_scene scene;
    uint64_t seed;
} test_monkey;

/* A medley's seed also picks how its bodies move. */
test_monkey *test_monkey_create(test_scene scene, uint64_t seed);
void test_monkey_destroy(test_monkey *monkey);

/* A tick's inputs, and then its step. */
void test_monkey_meddle(test_monkey *monkey);
void test_monkey_step(test_monkey *monkey);

/* A step, whose batch is the caller's. */
tw_batch *test_monkey_run(test_monkey *monkey);

/* It may be 0. */
tw_entity_id test_monkey_any_entity(const tw_world *world, tw_random *random);

/* Fails unless each of the operator's calls in that scene has succeeded in some game of this
 * program. */
void test_monkey_require_coverage(test_scene scene);

/* A number from the environment, for longer runs. */
uint64_t test_setting(const char *name, uint64_t usual);

/* Where two archives first differ, as the tags that lead there, each with which of its like it is.
 * It lasts until the next call. */
const char *test_archive_difference(tw_bytes a, tw_bytes b);
