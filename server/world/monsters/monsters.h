/* Entities that move and fight by themselves, and the spawners that make them. A monster that no
 * visible player is near sleeps, and then costs a step nothing. */
#pragma once
#include "base/error.h"
#include "motion/geometry.h"
#include "world/types.h"

#include <stddef.h>

struct tw_placement;

enum { TW_SPAWNER_MAX_COUNT = 1000, TW_SPAWNS_PER_TICK = 256 };

/* Distances are in units. */
typedef struct {
    int32_t wander;       /* How far from home it strolls. */
    int32_t aggro;        /* How near an enemy must come to be attacked unprovoked. */
    int32_t leash;        /* How far from home it fights. 0 if it is no monster. */
    uint32_t pause_ticks; /* Between strolls, on average. */
} tw_temper;

typedef struct {
    tw_name prefab; /* 0 if it is no spawner. */
    uint32_t count;
    int32_t radius; /* Used unless it stands for an object that has an area. */
    uint64_t delay_ticks;
} tw_brood;

typedef struct {
    tw_temper temper;
    tw_brood brood;
} tw_monster_traits;

typedef enum { TW_MOOD_IDLE, TW_MOOD_MARCHING, TW_MOOD_FIGHTING, TW_MOOD_RETURNING } tw_mood;

typedef struct {
    tw_mood mood;
    bool asleep;
    tw_point home;
    tw_entity_id target, spawner; /* Each may be 0. */
} tw_monster_report;

/* Each of these fails with TW_ERR_ARGUMENT if the entity is no monster. */
tw_status tw_monster_describe(const tw_world *world, const tw_entity *entity,
                              tw_monster_report *out, tw_error *err);

/* Has it hate `foe` as if for that much damage, even on its way back from a fight. */
tw_status tw_monster_provoke(tw_world *world, tw_entity *entity, const tw_entity *foe,
                             int64_t threat, tw_error *err);

/* Has it give up any fight, recover and go back. */
tw_status tw_monster_calm(tw_world *world, tw_entity *entity, tw_error *err);

/* Gives it a new home. It walks there, watched or not, and fights what it meets on the way. */
tw_status tw_monster_send(tw_world *world, tw_entity *entity, tw_point home, tw_error *err);

typedef struct {
    size_t monsters, awake, fighting, spawners;
    size_t vacancies;          /* Places in spawners that wait to be filled. */
    uint64_t spawned, attacks; /* Since the world began. */
} tw_monster_counts;

tw_monster_counts tw_monsters_count(const tw_world *world);

/* Combat calls these, and they change nothing of its own. `attacker` may be NULL. */
void tw_monsters_note_damage(tw_world *world, tw_entity *entity, tw_entity *attacker,
                             int64_t amount);
void tw_monsters_note_death(tw_world *world, tw_entity *entity);

/* For the world. Wherever a monster is put becomes its home. */
void tw_monsters_note_teleport(tw_world *world, tw_entity *entity);
void tw_monsters_attach(tw_world *world, tw_entity *entity, const tw_monster_traits *traits,
                        const struct tw_placement *placement);
void tw_monsters_detach(tw_world *world, tw_entity *entity);
void tw_monsters_step(tw_world *world);
void tw_monsters_clear(tw_world *world);
