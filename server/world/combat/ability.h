/* What fighters can do, as data. Definitions are on the catalog's shelf TW_ABILITIES. */
#pragma once
#include "motion/geometry.h"
#include "world/catalog.h"

typedef enum { TW_MELEE, TW_PROJECTILE, TW_AREA } tw_ability_kind;

/* Whom an ability hits. The first three are 1 << a tw_relation, and leave out the actor. */
enum {
    TW_HITS_NEUTRAL = 1 << 0,
    TW_HITS_ALLY = 1 << 1,
    TW_HITS_ENEMY = 1 << 2,
    TW_HITS_SELF = 1 << 3,
};

enum { TW_ABILITY_MAX_TARGETS = 256 };

/* What a hit does to a body. See tw_body_stun and its neighbours. */
typedef struct {
    uint16_t stun_ticks, slow_ticks;
    uint8_t slow_percent;
    int32_t knockback; /* In units. */
} tw_effects;

/* Distances are in units. */
typedef struct {
    tw_definition head;
    tw_ability_kind kind;
    int32_t range;  /* From the actor's centre. An area with none lies around the actor. */
    int32_t radius; /* Of an area, or of a projectile's burst. */
    int32_t speed;  /* Of a projectile, in units a tick. */
    uint64_t cooldown_ticks;
    uint32_t hits, max_targets;
    int32_t damage, healing, terrain_damage;
    tw_effects effects;
    bool homing;  /* A projectile follows the target that it was used on. */
    bool reveals; /* Its use ends the actor's hiding. */
} tw_ability;

static inline bool tw_effects_any(const tw_effects *effects) {
    return effects->stun_ticks || effects->slow_ticks || effects->knockback;
}

static inline bool tw_ability_is_harmful(const tw_ability *ability) {
    return ability->damage || tw_effects_any(&ability->effects);
}
