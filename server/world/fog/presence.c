#include "world/fog/presence.h"

#include "world/fog/lookout.h"
#include "world/fog/showing.h"

void tw_presence_note(tw_world *world, tw_entity *entity) {
    if (!world->config.fog) return;
    tw_fog *fog = tw_fog_of(world);
    if (!entity->presence) {
        entity->presence = tw_alloc(1, sizeof *entity->presence);
        entity->presence->index = (uint32_t)(entity - world->entities.items);
    }
    tw_presence *presence = entity->presence;
    if (!presence->unsettled) tw_vec_push(&fog->unsettled, presence);
    presence->unsettled = true;
    tw_showing_stir(fog, presence);
}

void tw_presence_note_transfer(tw_world *world, tw_entity *entity, bool foreseen) {
    if (!world->config.fog) return;
    tw_presence_note(world, entity);
    tw_presence *presence = entity->presence;
    presence->foreseen = foreseen && !presence->transferred;
    presence->transferred = true;
}

void tw_presence_note_move(tw_world *world, tw_entity *entity, const tw_move *move, bool foreseen) {
    if (!world->config.fog) return;
    tw_presence_note(world, entity);
    tw_presence *presence = entity->presence;
    presence->moved = true;
    presence->move = *move;
    presence->foreseen = foreseen;
}

void tw_fog_note_march(tw_world *world, tw_entity *entity, const tw_stretch *way) {
    if (!world->config.fog) return;
    tw_presence_note(world, entity);
    tw_lookouts_recall(world, entity->presence);
    entity->presence->way = way ? *way : (tw_stretch){0};
}

/* It stays on the fog's lists, and the next step frees it. */
void tw_presence_forget(tw_world *world, tw_entity *entity) {
    tw_presence *presence = entity->presence;
    if (!presence) return;
    tw_lookouts_recall(world, presence);
    tw_vec_clear(&presence->lookouts);
    tw_showing_remove(world, presence);
    tw_showing_stir(world->fog, presence);
    presence->index = 0;
    entity->presence = NULL;
}

static void settle(tw_world *world, tw_presence *presence) {
    const tw_entity *entity = &world->entities.items[presence->index];
    tw_point cell = tw_grid_cell_at(&world->map->grid, entity->body.position);
    bool stands = !entity->withdrawn && !presence->way.code_count;
    tw_rect reach = stands ? tw_lookout_reach(world, cell, entity->sight_steps) : (tw_rect){0};
    bool has_moved = !tw_point_equal(cell, presence->cell),
         has_turned = tw_entity_side(entity) != presence->side;
    presence->doubtful |= has_moved || has_turned;
    presence->cell = cell;
    if (has_turned || entity->sight_steps != presence->sight_steps || !presence->lookouts.count ||
        memcmp(&reach, &presence->reach, sizeof reach) != 0) {
        tw_lookouts_recall(world, presence);
        presence->side = tw_entity_side(entity);
        presence->sight_steps = entity->sight_steps;
        presence->reach = reach;
        tw_lookouts_post(world, presence);
    } else if (has_moved) {
        TW_EACH (each, &presence->lookouts) tw_lookout_alert(world->fog, *each);
    }
}

void tw_presences_settle(tw_world *world) {
    tw_fog *fog = tw_fog_of(world);
    TW_EACH (each, &fog->unsettled) {
        (*each)->unsettled = false;
        if ((*each)->index) settle(world, *each);
    }
    fog->unsettled.count = 0;
}
