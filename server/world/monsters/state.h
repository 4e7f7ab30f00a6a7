/* What the files of this folder share, with each other and world/remap.c. */
#pragma once
#include "base/agenda.h"
#include "world/monsters/foes.h"
#include "world/monsters/monsters.h"
#include "world/monsters/rota.h"
#include "world/monsters/watch.h"
#include "world/world.h"

/* An entity has one if it is a monster, is a spawner, or came from one. */
typedef struct tw_monster {
    tw_temper temper;
    uint64_t first_tick; /* Before which it does not think. */
    tw_mood mood;
    bool on_march;      /* It has yet to reach a home that it was sent to. */
    bool strolling;     /* Otherwise an idle monster is pausing. */
    uint64_t turn_tick; /* When it changes from one of those to the other. */
    tw_point home;
    tw_point post; /* Where its leash is tied: home, or where a fight broke its march. */

    tw_point mark;        /* Where it last made progress, */
    uint64_t mark_tick;   /* and when. */
    tw_entity_id shunned; /* One that it could not get at, and does not notice for a while. */
    uint64_t shun_tick;
    uint32_t setbacks; /* How many such it has had since it last got at one. */
    tw_foes foes;

    tw_entity_id parent; /* The spawner that it came from, */
    uint32_t place;      /* and which of that one's places it fills. */
    struct tw_spawner *spawner;
} tw_monster;

struct tw_monsters {
    tw_rota rota;
    tw_agenda vacancies; /* By spawner and place. */
    tw_watch watch;
    tw_monster_counts counts; /* But for those that the above know. */
    tw_found found;           /* Scratch. */
};

/* Makes it if need be. */
tw_monster *tw_monster_of(tw_world *world, tw_entity *entity);

/* Gives it a turn to think, unless it has one. */
void tw_monster_wake(tw_world *world, const tw_entity *entity);

/* Chance that depends on nothing but the world's seed, the key and the tick. */
static inline tw_random tw_monster_chance(const tw_world *world, uint64_t key) {
    return (tw_random){tw_mix(tw_mix(world->config.seed ^ key) + world->tick)};
}
