/* Worlds with colliders, and rules that write down what they hear of them. */
#pragma once
#include "support/worlds.h"

typedef struct {
    char text[512]; /* Such as "+a -a ?gate ": entered a, left a, asked to go through gate. */
    bool refuses;
} test_listener;

/* Has no walls. `listener` may be NULL. */
tw_world *test_open_world(int32_t side, tw_gait gait, test_listener *listener);
void test_listen(tw_world *world, test_listener *listener);

/* Steps the world, and checks and forgets all that has been heard. */
void test_hear(tw_world *world, int steps, const char *expected);

/* A prefab with no size has that of a test's body, and one with no speed is fixed. */
tw_entity_id test_add(tw_world *world, const char *name, tw_point at, tw_prefab prefab);
tw_entity_id test_add_object(tw_world *world, tw_object object, tw_contact_traits traits);

/* A trigger around the middle of a cell, with sides in tiles. */
tw_entity_id test_region(tw_world *world, const char *name, tw_point cell, tw_point tiles);

void test_steer(tw_world *world, tw_entity_id id, int32_t x, int32_t y);
void test_teleport(tw_world *world, tw_entity_id id, tw_point at);
tw_point test_position(const tw_world *world, tw_entity_id id);
