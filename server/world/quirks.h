/* The ways in which a player has been made to differ from the players' prefab. They follow it from
 * body to body, while all else comes from the prefab as that then is. */
#pragma once
#include "world/combat/combat.h"
#include "world/keeping.h"

typedef enum {
    TW_QUIRK_SPEED = 1 << 0,
    TW_QUIRK_HIDDEN = 1 << 1,
    TW_QUIRK_MAX_HEALTH = 1 << 2,
    TW_QUIRK_ABILITIES = 1 << 3,
    TW_QUIRK_INVULNERABLE = 1 << 4,
    TW_ALL_QUIRKS = 2 * TW_QUIRK_INVULNERABLE - 1
} tw_quirk;

typedef struct {
    uint32_t which; /* Bits of tw_quirk, which say what of the rest counts. */
    int64_t speed;  /* In millionths of a tile a second, which mean the same on any grid. */
    bool hidden;
    int32_t max_health;
    uint32_t ability_count;
    tw_name abilities[TW_MAX_ABILITIES];
    uint64_t vulnerable_tick;
} tw_quirks;

/* Call once rules or an operator have set that trait of any entity. For a player, it is then a
 * quirk unless it is just as the prefab has it. */
void tw_quirks_review(tw_world *world, tw_entity *entity, tw_quirk quirk);

tw_quirks tw_quirks_of(const tw_world *world, const tw_entity *body);

/* To a player's new body, before tw_combat_carry. */
void tw_quirks_give(tw_world *world, tw_entity *body, const tw_quirks *quirks);

void tw_quirks_archive(tw_archive *archive, const tw_keeping *keeping, tw_quirks *quirks);
