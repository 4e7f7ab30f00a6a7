#include "world/unsaved.h"

#include "world/world.h"

static void note(const tw_world *world, tw_entity *entity, uint8_t bit, tw_entity_ids *list) {
    if (!world->unsaved.tracked || !entity->lasting || entity->unsaved & bit) return;
    entity->unsaved |= bit;
    tw_vec_push(list, entity->id);
}

void tw_unsaved_note_change(tw_world *world, tw_entity *entity) {
    note(world, entity, TW_UNSAVED_CHANGE, &world->unsaved.changed);
}

void tw_unsaved_note_motion(tw_world *world, tw_entity *entity) {
    note(world, entity, TW_UNSAVED_MOTION, &world->unsaved.moved);
}

void tw_unsaved_clear(tw_unsaved *unsaved) {
    tw_vec_clear(&unsaved->moved);
    tw_vec_clear(&unsaved->changed);
    tw_vec_clear(&unsaved->removed);
    tw_vec_clear(&unsaved->timers);
}
