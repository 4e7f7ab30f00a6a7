#include "world/monsters/watch.h"

#include "world/world.h"

/* Returns false if the table had it already. */
static bool add(tw_table *chunks, tw_point at) {
    uint64_t key = tw_table_key(at.x, at.y);
    if (tw_table_get(chunks, key)) return false;
    tw_table_put_number(chunks, key, 1);
    return true;
}

static void add_view(tw_watch *watch, const tw_world *world, const tw_table *before,
                     tw_point anchor) {
    tw_rect view = tw_rect_intersect(tw_rect_grow(tw_rect_at(anchor), world->config.view_radius),
                                     world->chunk_bounds);
    for (tw_point at = {0, view.top}; at.y < view.bottom; at.y++)
        for (at.x = view.left; at.x < view.right; at.x++)
            if (add(&watch->chunks, at) && !tw_table_get(before, tw_table_key(at.x, at.y)))
                tw_vec_push(&watch->fresh, at);
}

void tw_watch_survey(tw_watch *watch, const tw_world *world) {
    if (world->config.fog) return;
    tw_table before = watch->chunks, anchors = {0};
    watch->chunks = (tw_table){0};
    watch->fresh.count = 0;
    TW_EACH (avatar, &world->avatars) {
        const tw_entity *player = tw_avatar_entity(world, *avatar);
        if (player->audience != TW_EVERYONE) continue;
        /* A client may keep the view from any chunk that it is within the margin of. */
        tw_rect near = tw_rect_cover(
            tw_rect_grow(tw_rect_at(player->body.position), world->config.view_margin),
            world->config.chunk_size * TW_BLOCK_UNITS);
        for (tw_point at = {0, near.top}; at.y < near.bottom; at.y++)
            for (at.x = near.left; at.x < near.right; at.x++)
                if (add(&anchors, at)) add_view(watch, world, &before, at);
    }
    tw_table_clear(&anchors);
    tw_table_clear(&before);
}

bool tw_watch_covers(const tw_watch *watch, const tw_world *world, tw_point position) {
    if (world->config.fog) return true;
    tw_point at = tw_chunk_at(world, position);
    return tw_table_get(&watch->chunks, tw_table_key(at.x, at.y)) != NULL;
}

void tw_watch_clear(tw_watch *watch) {
    tw_table_clear(&watch->chunks);
    tw_vec_clear(&watch->fresh);
}
