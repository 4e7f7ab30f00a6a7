#include "stream/holdings.h"

#include "checksum.h"
#include "stream/entities.h"
#include "stream/marches.h"
#include "world/march/march.h"

static void add(const tw_world *world, tw_entity_id id, tw_arena *scratch, tw_buffer *out) {
    const tw_entity *entity = tw_entity_get(world, id);
    if (entity && entity->avatar) return;
    Tileward__Holding holding = TILEWARD__HOLDING__INIT;
    Tileward__Look look;
    Tileward__Point at, velocity;
    holding.entity = id;
    if (entity) {
        look = tw_entities_look(world, entity);
        holding.look = &look;
    }
    if (entity && entity->march) {
        tw_stretch way = tw_march_way(entity);
        holding.march = tw_marches_stretch(&way, scratch);
    } else if (entity) {
        at = tw_wire_point(entity->body.position);
        velocity = tw_wire_point(tw_track_step(&entity->track, world->tick + 1));
        holding.at = &at;
        if (velocity.x || velocity.y) holding.velocity = &velocity;
    }
    tw_wire_add_field(out, TW_FIELD_HOLDING, &holding.base);
}

void tw_holdings_add(const tw_world *world, const tw_avatar *avatar, tw_arena *scratch,
                     tw_buffer *out) {
    size_t count = 0;
    const tw_entity_id *ids = NULL;
    if (avatar->news.reset) {
        ids = tw_entity_owned_by(world, tw_avatar_entity(world, avatar)->owner, &count);
    } else if (avatar->news.holdings) {
        ids = avatar->reheld.items;
        count = avatar->reheld.count;
        qsort(avatar->reheld.items, count, sizeof *ids, tw_compare_u64);
    }
    for (size_t i = 0; i < count; i++)
        if (i == 0 || ids[i] != ids[i - 1]) add(world, ids[i], scratch, out);
}

uint32_t tw_holdings_checksum(const tw_world *world, const tw_avatar *avatar) {
    uint32_t sum = 0;
    size_t count;
    const tw_entity_id *ids =
        tw_entity_owned_by(world, tw_avatar_entity(world, avatar)->owner, &count);
    for (size_t i = 0; i < count; i++) {
        const tw_entity *entity = tw_entity_get(world, ids[i]);
        if (entity->avatar) continue;
        Tileward__Look look = tw_entities_look(world, entity);
        tw_stretch way = entity->march ? tw_march_way(entity) : (tw_stretch){0};
        sum = tw_checksum_holding(sum, &look, entity->body.position, entity->march ? &way : NULL,
                                  world->tick);
    }
    return sum;
}
