#include "world/post.h"

#include "world/fog/fog.h"
#include "world/march/march.h"

const char *tw_outcome_name(tw_outcome outcome) {
    static const char *const names[] = {
        "done",         "no_such_ability", "cooling_down", "no_target", "out_of_range",
        "out_of_sight", "wrong_relation",  "stunned",      "dead",      "vetoed",
        "too_fast",     "no_way",          "no_guild",     "stale",     "invalid",
        "cancelled",    "not_yours",
    };
    _Static_assert(TW_COUNT(names) == TW_OUTCOME_COUNT, "each outcome has a name");
    return names[outcome];
}

struct tw_post *tw_post_of(tw_world *world) {
    if (!world->post) world->post = tw_alloc(1, sizeof *world->post);
    return world->post;
}

static const char *keep(tw_world *world, const char *text) {
    return tw_arena_strdup(&tw_post_of(world)->texts, text ? text : "");
}

static void append(tw_world *world, uint32_t *ring, tw_post_item item) {
    struct tw_post *post = tw_post_of(world);
    uint32_t number = item.next = (uint32_t)post->items.count + 1;
    if (*ring) {
        tw_post_item *last = &post->items.items[*ring - 1];
        item.next = last->next;
        last->next = number;
    }
    tw_vec_push(&post->items, item);
    *ring = number;
}

const tw_post_item *tw_post_next(const tw_world *world, uint32_t ring,
                                 const tw_post_item *previous) {
    if (!ring) return NULL;
    const tw_post_item *items = world->post->items.items, *last = &items[ring - 1];
    return previous == last ? NULL : &items[(previous ? previous : last)->next - 1];
}

const tw_post_item *tw_post_find(const tw_world *world, uint32_t ring, tw_post_kind kind) {
    const tw_post_item *item = tw_post_next(world, ring, NULL);
    while (item && item->kind != kind) item = tw_post_next(world, ring, item);
    return item;
}

/* The channel for a place and an audience, listed among the changes; or NULL if nobody holds it. */
static tw_channel *watched_channel(tw_world *world, tw_point place, tw_audience audience) {
    tw_chunk *chunk = tw_chunk_find(world, tw_chunk_at(world, place));
    tw_channel *channel = chunk ? tw_chunk_find_channel(chunk, audience) : NULL;
    if (!channel || !channel->viewer_count) return NULL;
    tw_channel_touch(world, channel);
    return channel;
}

/* These go through the held channels of a chunk, but for the common one. */
static tw_channel *first_held(tw_channel *channel) {
    while (channel && !channel->viewer_count) channel = channel->next;
    return channel;
}

static tw_channel *first_held_at(const tw_world *world, tw_point place) {
    const tw_chunk *chunk = tw_chunk_find(world, tw_chunk_at(world, place));
    return chunk ? first_held(chunk->common.next) : NULL;
}

static void deliver_near(tw_world *world, const tw_entity *near, tw_post_item item) {
    item.place = tw_march_position(world, near);
    if (!tw_fog_veils(world, near)) {
        tw_channel *channel = watched_channel(world, item.place, near->audience);
        if (channel) append(world, &channel->post, item);
        return;
    }
    for (tw_channel *each = first_held_at(world, item.place); each; each = first_held(each->next)) {
        if (!tw_fog_sees_entity(world, each->audience, near)) continue;
        tw_channel_touch(world, each);
        append(world, &each->post, item);
    }
}

static void deliver(tw_world *world, tw_recipients to, tw_post_item item) {
    struct tw_post *post = tw_post_of(world);
    if (to.avatar) {
        append(world, &to.avatar->news.post, item);
    } else if (to.guild) {
        uint32_t ring = tw_table_get_number(&post->for_guilds, to.guild);
        append(world, &ring, item);
        tw_table_put_number(&post->for_guilds, to.guild, ring);
    } else if (to.near) {
        deliver_near(world, to.near, item);
    } else {
        append(world, &post->for_map, item);
    }
}

void tw_post_result(tw_world *world, tw_avatar *avatar, const tw_result *result) {
    tw_post_item item = {.kind = TW_POST_RESULT, .result = *result};
    item.result.reason = keep(world, result->reason);
    if (result->gid_count)
        item.result.gids =
            memcpy(tw_arena_alloc(&world->post->texts, result->gid_count, sizeof *result->gids),
                   result->gids, result->gid_count * sizeof *result->gids);
    append(world, &avatar->news.post, item);
}

/* The actor's side is shown all of it. Others must see the place, and are not told of an actor or
 * an aim that they do not see. */
static void post_deed_under_fog(tw_world *world, tw_point place, const tw_deed *deed) {
    const tw_entity *actor = tw_entity_get(world, deed->actor);
    for (tw_channel *each = first_held_at(world, place); each; each = first_held(each->next)) {
        tw_placed_deed shown = {place, *deed};
        if (!actor || tw_entity_side(actor) != each->audience) {
            if (!tw_fog_sees_place(world, each->audience, place)) continue;
            if (!tw_fog_sees_place(world, each->audience, deed->at)) shown.deed.at = place;
            if (!actor || !tw_fog_sees_entity(world, each->audience, actor)) shown.deed.actor = 0;
        }
        tw_vec_push(&each->deeds, shown);
        tw_channel_touch(world, each);
    }
}

void tw_post_deed(tw_world *world, tw_point place, tw_audience audience, const tw_deed *deed) {
    if (world->config.fog && audience == TW_EVERYONE) {
        post_deed_under_fog(world, place, deed);
        return;
    }
    tw_channel *channel = watched_channel(world, place, audience);
    if (channel) tw_vec_push(&channel->deeds, (tw_placed_deed){place, *deed});
}

void tw_post_chat(tw_world *world, tw_recipients to, const tw_chat *chat) {
    tw_chat copy = {chat->scope, chat->speaker, keep(world, chat->name), keep(world, chat->text)};
    deliver(world, to, (tw_post_item){.kind = TW_POST_CHAT, .chat = copy});
}

void tw_post_custom(tw_world *world, tw_recipients to, const char *name, const json_t *data) {
    char *json = data ? tw_allocated(json_dumps(data, TW_POST_JSON_FLAGS)) : NULL;
    deliver(
        world, to,
        (tw_post_item){.kind = TW_POST_CUSTOM, .custom = {keep(world, name), keep(world, json)}});
    free(json);
}

void tw_post_briefing(tw_world *world, tw_avatar *avatar) {
    append(world, &avatar->news.post, (tw_post_item){.kind = TW_POST_BRIEFING});
}

void tw_post_blocked(tw_world *world, tw_avatar *avatar, tw_point lost) {
    avatar->news.ack = true;
    append(world, &avatar->news.post, (tw_post_item){.kind = TW_POST_BLOCKED, .lost = lost});
}

void tw_post_owned(tw_world *world, const tw_entity *entity) {
    tw_avatar *owner = tw_avatar_of(world, entity->owner);
    if (owner)
        append(world, &owner->news.post,
               (tw_post_item){.kind = TW_POST_OWNED, .owned = entity->id});
}

static void forward(const tw_world *from, uint32_t ring, tw_name whole_of, tw_world *to,
                    tw_avatar *avatar) {
    tw_name here = tw_name_of(to->map->name);
    for (const tw_post_item *item = NULL; (item = tw_post_next(from, ring, item));) {
        if (item->whole_of == here) continue;
        tw_post_item copy = {item->kind, .whole_of = whole_of ? whole_of : item->whole_of};
        switch (item->kind) {
        case TW_POST_RESULT: tw_post_result(to, avatar, &item->result); continue;
        case TW_POST_CHAT:
            copy.chat = (tw_chat){item->chat.scope, 0, keep(to, item->chat.name),
                                  keep(to, item->chat.text)};
            break;
        case TW_POST_CUSTOM:
            copy.custom.name = keep(to, item->custom.name);
            copy.custom.json = keep(to, item->custom.json);
            break;
        default: continue; /* It is about the old body. */
        }
        append(to, &avatar->news.post, copy);
    }
}

void tw_post_forward(const tw_world *from, const tw_avatar *old, tw_world *to, tw_avatar *avatar) {
    if (!from->post) return;
    forward(from, old->news.post, 0, to, avatar);
    forward(from, from->post->for_map, tw_name_of(from->map->name), to, avatar);
}

void tw_post_gather(tw_world *world) {
    TW_EACH (id, &world->changes.entities) {
        tw_entity *entity = tw_entity_get(world, *id);
        if (!entity) continue;
        uint32_t changed = entity->changed;
        tw_channel_record_traits(world, entity);
        if (changed & (TW_CHANGED_GUILD | TW_CHANGED_FIELDS << TW_SHOWN_TO_GUILD))
            tw_channel_review_note(world, entity);
        if (changed & TW_CHANGED_FIELDS << TW_SHOWN_TO_OWNER) tw_post_owned(world, entity);
        if (!entity->avatar) continue;
        if (changed & (TW_CHANGED_HEALTH | TW_CHANGED_STATUS)) entity->avatar->news.ack = true;
        if (changed & (TW_CHANGED_GUILD | TW_CHANGED_MAX_HEALTH))
            tw_post_briefing(world, entity->avatar);
    }
}

void tw_post_forget(tw_world *world) {
    TW_EACH (each, &world->changes.channels) {
        tw_channel *channel = *each;
        channel->altered.count = channel->deeds.count = channel->renoted.count = channel->post = 0;
    }
    struct tw_post *post = world->post;
    if (!post) return;
    post->items.count = post->for_map = 0;
    tw_arena_reset(&post->texts);
    tw_table_clear(&post->for_guilds);
}

void tw_post_clear(tw_world *world) {
    struct tw_post *post = world->post;
    if (!post) return;
    tw_vec_clear(&post->items);
    tw_arena_clear(&post->texts);
    tw_table_clear(&post->for_guilds);
    tw_table_clear(&post->noted_on);
    free(post);
    world->post = NULL;
}
