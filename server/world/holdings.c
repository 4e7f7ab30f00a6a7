#include "world/holdings.h"

#include "world/world.h"

void tw_holdings_note(const tw_world *world, const tw_entity *entity) {
    tw_avatar *owner = entity->owner ? tw_avatar_of(world, entity->owner) : NULL;
    if (!owner || tw_avatar_entity(world, owner) == entity) return;
    if (!owner->news.holdings) owner->reheld.count = 0;
    owner->news.holdings = true;
    tw_vec_push(&owner->reheld, entity->id);
}

void tw_holdings_gather(const tw_world *world) {
    enum { HELD = ((TW_CHANGED_FIELDS << TW_SHOWN_TO_GUILD) - 1) | TW_CHANGED_MARCH };
    TW_EACH (id, &world->changes.entities) {
        const tw_entity *entity = tw_entity_get(world, *id);
        if (entity && entity->changed & HELD) tw_holdings_note(world, entity);
    }
}
