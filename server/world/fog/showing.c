#include "world/fog/showing.h"

#include "world/fog/view.h"

void tw_showing_stir(tw_fog *fog, tw_presence *presence) {
    if (!presence->stirred) tw_vec_push(&fog->stirred, presence);
    presence->stirred = true;
}

static bool sees(const tw_view *view, const tw_entity *entity) {
    const tw_presence *presence = entity->presence;
    return presence->side == view->channel->audience ||
           (entity->audience == TW_EVERYONE && tw_vision_has(&view->vision, presence->cell));
}

/* One more than its slot, or 0 if it is not shown. Either of the channel and its view may be NULL.
 */
static uint32_t place_on(const tw_channel *channel, const tw_presence *presence) {
    if (!channel || !channel->view) return 0;
    return tw_table_get_number(&channel->view->slot_of, presence->index);
}

static int compare_newcomers(const void *a, const void *b) {
    tw_entity_id left = ((const tw_view_newcomer *)a)->entity->id,
                 right = ((const tw_view_newcomer *)b)->entity->id;
    return TW_ORDER(left, right);
}

static void record_traits(tw_world *world, tw_channel *channel, uint32_t slot,
                          const tw_entity *entity) {
    uint32_t changed = entity->changed & TW_CHANGED_LOOK;
    if (!changed) return;
    tw_vec_push(&channel->altered, (tw_altered){slot, changed});
    tw_channel_touch(world, channel);
}

static void record_arrival(tw_world *world, tw_channel *channel, uint32_t slot,
                           const tw_view_newcomer *newcomer) {
    const tw_channel *from = newcomer->from;
    tw_arrival arrival = {slot};
    if (from) {
        arrival =
            (tw_arrival){slot, from->index, from->number, newcomer->entity->presence->foreseen};
        record_traits(world, channel, slot, newcomer->entity);
    }
    tw_vec_push(&channel->arrivals, arrival);
    tw_channel_touch(world, channel);
}

static void seat_newcomers(tw_world *world, tw_view *view, bool recorded) {
    tw_channel *channel = view->channel;
    tw_vec_sort(&view->newcomers, compare_newcomers);
    uint32_t slot = 0;
    TW_EACH (newcomer, &view->newcomers) {
        while (slot < channel->slots.count && channel->slots.items[slot]) slot++;
        tw_vec_extend(&channel->slots, slot + 1);
        uint32_t index = channel->slots.items[slot] = newcomer->entity->presence->index;
        tw_table_put_number(&view->slot_of, index, slot + 1);
        channel->entity_count++;
        if (recorded) record_arrival(world, channel, slot, newcomer);
    }
    view->newcomers.count = 0;
}

void tw_showing_fill(tw_world *world, tw_view *view) {
    const tw_channel *veiled = tw_chunk_find_channel(view->channel->chunk, TW_NOBODY);
    if (!veiled) return;
    TW_EACH (index, &veiled->slots) {
        const tw_entity *entity = &world->entities.items[*index];
        if (*index && sees(view, entity)) tw_vec_push(&view->newcomers, (tw_view_newcomer){entity});
    }
    seat_newcomers(world, view, false);
}

void tw_showing_doubt(tw_world *world, const tw_view *view) {
    const tw_channel *veiled = tw_chunk_find_channel(view->channel->chunk, TW_NOBODY);
    if (!veiled) return;
    TW_EACH (index, &veiled->slots) {
        const tw_entity *entity = &world->entities.items[*index];
        if (!*index || sees(view, entity) == (place_on(view->channel, entity->presence) != 0))
            continue;
        entity->presence->doubtful = true;
        tw_showing_stir(world->fog, entity->presence);
    }
}

static void depart(tw_world *world, tw_channel *channel, const tw_presence *presence,
                   bool foreseen) {
    uint32_t slot = place_on(channel, presence) - 1;
    tw_table_remove(&channel->view->slot_of, presence->index);
    channel->slots.items[slot] = 0;
    channel->entity_count--;
    tw_vec_push(&channel->departures, (tw_departure){slot, presence->shown_at, foreseen});
    tw_channel_touch(world, channel);
}

static tw_channel *first_channel(tw_chunk *chunk) {
    return chunk ? chunk->common.next : NULL;
}

void tw_showing_remove(tw_world *world, tw_presence *presence) {
    for (tw_channel *each = first_channel(presence->shown_in); each; each = each->next)
        if (place_on(each, presence)) depart(world, each, presence, false);
    presence->shown_in = NULL;
}

static void welcome(tw_fog *fog, tw_view *view, tw_view_newcomer newcomer) {
    if (!view->newcomers.count) tw_vec_push(&fog->receiving, view);
    tw_vec_push(&view->newcomers, newcomer);
}

/* To `chunk`, or if that is NULL, to where no view shows it. */
static void show_transfer(tw_world *world, const tw_entity *entity, tw_chunk *chunk) {
    tw_presence *presence = entity->presence;
    for (tw_channel *each = first_channel(chunk); each; each = each->next) {
        if (!each->view || !sees(each->view, entity)) continue;
        tw_channel *from =
            presence->shown_in ? tw_chunk_find_channel(presence->shown_in, each->audience) : NULL;
        if (!place_on(from, presence)) from = NULL;
        if (from) depart(world, from, presence, presence->foreseen);
        welcome(world->fog, each->view, (tw_view_newcomer){entity, from});
    }
    tw_showing_remove(world, presence);
    presence->shown_in = chunk;
}

static void show_in_place(tw_world *world, const tw_entity *entity, tw_channel *channel) {
    const tw_presence *presence = entity->presence;
    uint32_t place = place_on(channel, presence);
    if (!sees(channel->view, entity)) {
        if (place) depart(world, channel, presence, false);
    } else if (!place) {
        welcome(world->fog, channel->view, (tw_view_newcomer){entity});
    } else {
        record_traits(world, channel, place - 1, entity);
        if (!presence->moved) return;
        tw_vec_push(&channel->moves, (tw_moved){place - 1, entity->body.position, presence->move,
                                                presence->foreseen});
        tw_channel_touch(world, channel);
    }
}

static void show(tw_world *world, const tw_entity *entity) {
    tw_presence *presence = entity->presence;
    if (presence->transferred) {
        bool veiled = entity->channel && entity->channel->audience == TW_NOBODY;
        show_transfer(world, entity, veiled ? entity->chunk : NULL);
    } else if (presence->doubtful || presence->moved || entity->changed & TW_CHANGED_LOOK) {
        for (tw_channel *each = first_channel(presence->shown_in); each; each = each->next)
            if (each->view) show_in_place(world, entity, each);
    }
    presence->shown_at = entity->body.position;
    presence->stirred = presence->doubtful = presence->transferred = presence->moved = false;
}

void tw_showing_update(tw_world *world) {
    tw_fog *fog = world->fog;
    TW_EACH (each, &fog->stirred) {
        if ((*each)->index)
            show(world, &world->entities.items[(*each)->index]);
        else
            free(*each);
    }
    TW_EACH (each, &fog->receiving) seat_newcomers(world, *each, true);
    fog->stirred.count = fog->receiving.count = 0;
}
