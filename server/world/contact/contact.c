#include "world/contact/contact.h"

#include "world/world.h"

void tw_contact_attach(tw_world *world, tw_entity *entity, const tw_contact_traits *traits,
                       const struct tw_placement *placement) {
    (void)world, (void)entity, (void)traits, (void)placement;
}

void tw_contact_detach(tw_world *world, tw_entity *entity) {
    (void)world, (void)entity;
}

void tw_contact_note_status(tw_world *world, tw_entity *entity) {
    (void)world, (void)entity;
}

void tw_contact_follow(tw_world *world, tw_entity *entity, tw_point from) {
    (void)world, (void)entity, (void)from;
}

void tw_contact_step(tw_world *world) {
    (void)world;
}

void tw_contact_note_new_map(tw_world *world) {
    (void)world;
}

void tw_contact_clear(tw_world *world) {
    (void)world;
}

void tw_contact_settle(tw_world *world) {
    (void)world;
}
