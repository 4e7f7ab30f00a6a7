#include "stream/posts.h"

#include "stream/secrets.h"

_Static_assert(TW_OUTCOME_COUNT == TILEWARD__OUTCOME__OUTCOME_NOT_YOURS + 1 &&
                   TW_CHAT_MAP == (int)TILEWARD__SCOPE__SCOPE_MAP,
               "outcomes and scopes are sent as they are");

static void add_result(const tw_result *source, tw_buffer *out) {
    Tileward__Result result = TILEWARD__RESULT__INIT;
    result.sequence = source->sequence;
    result.outcome = (Tileward__Outcome)source->outcome;
    result.hits = source->hits;
    result.damage = source->damage;
    result.ready_tick = source->ready_tick;
    result.reason = (char *)source->reason;
    result.gids = (uint32_t *)source->gids;
    result.n_gids = source->gid_count;
    tw_wire_add_field(out, TW_FIELD_RESULT, &result.base);
}

static void add_chat(const tw_chat *source, tw_buffer *out) {
    Tileward__Chat chat = TILEWARD__CHAT__INIT;
    chat.scope = (Tileward__Scope)source->scope;
    chat.speaker = source->speaker;
    chat.name = (char *)source->name;
    chat.text = (char *)source->text;
    tw_wire_add_field(out, TW_FIELD_CHAT, &chat.base);
}

static void add_custom(const char *name, const char *json, tw_buffer *out) {
    Tileward__Custom custom = TILEWARD__CUSTOM__INIT;
    custom.name = (char *)name;
    custom.json = (char *)json;
    tw_wire_add_field(out, TW_FIELD_CUSTOM, &custom.base);
}

void tw_posts_add(const tw_world *world, uint32_t ring, tw_buffer *out) {
    for (const tw_post_item *item = NULL; (item = tw_post_next(world, ring, item));) {
        switch (item->kind) {
        case TW_POST_RESULT: add_result(&item->result, out); break;
        case TW_POST_CHAT: add_chat(&item->chat, out); break;
        case TW_POST_CUSTOM: add_custom(item->custom.name, item->custom.json, out); break;
        case TW_POST_OWNED: tw_secrets_add_owned(world, item->owned, out); break;
        case TW_POST_BRIEFING:
        case TW_POST_BLOCKED: break; /* These shape other messages. */
        }
    }
}

void tw_posts_add_local(const tw_world *world, const tw_channel *channel, Tileward__Delta *delta,
                        tw_batch *batch, tw_arena *scratch) {
    tw_posts_add(world, channel->post, &batch->bytes);
    for (const tw_post_item *item = NULL; (item = tw_post_next(world, channel->post, item));)
        tw_vec_push(&batch->spots, item->place);

    if (!channel->deeds.count) return;
    tw_rect box = channel->chunk->box;
    int64_t half = tw_rect_width(box) / 2;
    delta->deeds = tw_arena_alloc(scratch, channel->deeds.count * TW_DEED_VALUES, sizeof(int64_t));
    TW_EACH (each, &channel->deeds) {
        const tw_deed *deed = &each->deed;
        int64_t *row = delta->deeds + delta->n_deeds;
        row[0] = (int64_t)deed->ability << 1 | (deed->kind == TW_DEED_IMPACT);
        row[1] = (int64_t)deed->actor;
        row[2] = deed->at.x - (box.left + half);
        row[3] = deed->at.y - (box.top + half);
        delta->n_deeds += TW_DEED_VALUES;
        tw_vec_push(&batch->spots, each->place);
    }
}
