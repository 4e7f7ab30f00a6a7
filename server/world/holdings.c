#include "world/holdings.h"

#include "world/world.h"

void tw_holdings_note(const tw_world *world, const tw_entity *entity) {
    tw_avatar *owner = entity->owner ? tw_avatar_of(world, entity->owner) : NULL;
    if (!owner || tw_avatar_entity(world, owner) == entity) return;
    if (!owner->news.holdings) owner->reheld.count = 0;
    owner->news.holdings = true;
    tw_vec_push(&owner->reheld, entity->id);
}
