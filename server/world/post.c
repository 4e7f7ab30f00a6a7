#include "world/post.h"

#include "world/world.h"

const char *tw_outcome_name(tw_outcome outcome) {
    (void)outcome;
    return (const char *){0};
}

void tw_post_result(tw_world *world, tw_avatar *avatar, const tw_result *result) {
    (void)world, (void)avatar, (void)result;
}

void tw_post_deed(tw_world *world, tw_point place, tw_audience audience, const tw_deed *deed) {
    (void)world, (void)place, (void)audience, (void)deed;
}

void tw_post_chat(tw_world *world, tw_recipients to, const tw_chat *chat) {
    (void)world, (void)to, (void)chat;
}

void tw_post_custom(tw_world *world, tw_recipients to, const char *name, const json_t *data) {
    (void)world, (void)to, (void)name, (void)data;
}

void tw_post_gather(tw_world *world) {
    (void)world;
}

void tw_post_forget(tw_world *world) {
    (void)world;
}

void tw_post_clear(tw_world *world) {
    (void)world;
}
