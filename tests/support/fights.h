/* A stage for fights, set up through the methods that rules would call. */
#pragma once
#include "api/api.h"
#include "support/stage.h"
#include "world/combat/fighter.h"

/* Strangers are enemies there, and guilds 1 and 2 are Red and Blue. Players and the prefab `orc`
 * have 100 health, and one ability, `hit`: melee of 10 damage, until it is defined again. */
test_stage *fight_create(tw_map *map, tw_world_config config);
test_stage *fight_drawn(const char *rows);

enum { RED = 1, BLUE };

/* Runs a method. Its parameters are the inside of a JSON object, with ' for ". */
__attribute__((format(printf, 5, 6))) tw_status fight_try(tw_world *world, json_t **result,
                                                          tw_error *err, const char *method,
                                                          const char *format, ...);

#define fight_call(world, ...) assert_ok(fight_try(world, NULL, &err, __VA_ARGS__))

/* Fails unless the method's result, written like its parameters, is `expected`. */
#define fight_require(world, expected, ...)                                                        \
    do {                                                                                           \
        json_t *result_ = NULL;                                                                    \
        assert_ok(fight_try(world, &result_, &err, __VA_ARGS__));                                  \
        fight_require_json(result_, expected);                                                     \
    } while (0)

/* Takes over `value`. */
void fight_require_json(json_t *value, const char *expected);

/* The world has room set aside, so that these pointers outlast later spawns. */
tw_entity *fight_spawn(tw_world *world, const char *kind, tw_point position, tw_guild_id guild);

/* A player who has been sent the world, and has heard nothing. */
test_seat *fight_join(test_stage *stage, uint32_t index, tw_point position, tw_guild_id guild);

/* Each uses `hit`, whatever its cooldown. */
tw_result fight_hit(tw_world *world, tw_entity *actor, const tw_entity *target, uint64_t seen_tick);
tw_result fight_aim(tw_world *world, tw_entity *actor, tw_point aim);

static inline unsigned long long fight_id(const tw_entity *entity) {
    return entity->id;
}
