#include "world/combat/fighter.h"

#include "world/units.h"

tw_combat *tw_combat_of(tw_world *world) {
    if (world->combat) return world->combat;
    uint32_t ticks = world->config.rewind_ticks + 2; /* Projectiles look back too. */
    world->combat = tw_alloc(1, sizeof(tw_combat) + ticks * sizeof(struct tw_trail_stride));
    world->combat->trail_ticks = ticks;
    return world->combat;
}

tw_fighter *tw_fighter_of(tw_world *world, tw_entity *entity) {
    tw_unsaved_note_change(world, entity);
    if (entity->fighter) return entity->fighter;
    tw_fighter *fighter =
        tw_alloc(1, sizeof *fighter + tw_combat_of(world)->trail_ticks * sizeof(tw_point));
    fighter->traits.corpse_ticks = tw_ticks_of(world, TW_USUAL_CORPSE_S);
    fighter->arrived_tick = fighter->moved_tick = world->tick;
    fighter->respawn_point = entity->body.position;
    fighter->has_respawn_point = !entity->avatar;
    return entity->fighter = fighter;
}

void tw_combat_attach(tw_world *world, tw_entity *entity, const tw_combat_traits *traits) {
    if (!traits->health && !traits->ability_count && !traits->unstoppable) return;
    tw_fighter *fighter = tw_fighter_of(world, entity);
    fighter->traits = *traits;
    fighter->vulnerable_tick = traits->invulnerable ? UINT64_MAX : 0;
    entity->health = entity->max_health = traits->health;
}

void tw_combat_detach(tw_world *world, tw_entity *entity) {
    tw_fighter *fighter = entity->fighter;
    if (!fighter) return;
    tw_agenda_cancel(&world->combat->agenda, entity->id);
    tw_vec_clear(&fighter->cooldowns);
    tw_credit_clear(&fighter->credit);
    free(fighter);
    entity->fighter = NULL;
}

void tw_fighter_note_fight(const tw_world *world, const tw_entity *entity) {
    if (entity && entity->fighter)
        entity->fighter->peace_tick = world->tick + (uint64_t)TW_FIGHT_S * world->config.tick_rate;
}

bool tw_combat_is_fighting(const tw_world *world, const tw_entity *entity) {
    return entity->fighter && world->tick < entity->fighter->peace_tick;
}

const tw_name *tw_combat_abilities(const tw_entity *entity, uint32_t *count) {
    *count = entity->fighter ? entity->fighter->traits.ability_count : 0;
    return entity->fighter ? entity->fighter->traits.abilities : NULL;
}

void tw_fighter_set_abilities(tw_world *world, tw_entity *entity, const tw_name *abilities,
                              uint32_t count) {
    tw_combat_traits *traits = &tw_fighter_of(world, entity)->traits;
    memcpy(traits->abilities, abilities, count * sizeof *abilities);
    traits->ability_count = count;
    if (entity->avatar) tw_post_briefing(world, entity->avatar);
}

bool tw_fighter_knows(const tw_entity *entity, tw_name ability) {
    for (uint32_t i = 0; entity->fighter && i < entity->fighter->traits.ability_count; i++)
        if (entity->fighter->traits.abilities[i] == ability) return true;
    return false;
}

uint64_t tw_fighter_ready_tick(const tw_entity *entity, tw_name ability) {
    if (!entity->fighter) return 0;
    TW_EACH (cooldown, &entity->fighter->cooldowns)
        if (cooldown->ability == ability) return cooldown->ready_tick;
    return 0;
}

/* Cooldowns are apart from abilities, so that swapping one out and in again gains nothing. */
void tw_fighter_set_ready_tick(tw_world *world, tw_entity *entity, tw_name ability, uint64_t tick) {
    tw_fighter *fighter = tw_fighter_of(world, entity);
    size_t kept = 0;
    TW_EACH (cooldown, &fighter->cooldowns)
        if (cooldown->ability != ability && cooldown->ready_tick > world->tick)
            fighter->cooldowns.items[kept++] = *cooldown;
    fighter->cooldowns.count = kept;
    if (tick > world->tick) tw_vec_push(&fighter->cooldowns, (tw_cooldown){ability, tick});
}
