#include "stream/feed.h"

#include "wire.h"

#include <assert.h>

void tw_history_add(tw_history *history, tw_batch *batch) {
    tw_vec_push(&history->batches, batch);
}

static void drop_oldest(tw_history *history, size_t count) {
    for (size_t i = 0; i < count; i++) tw_batch_release(history->batches.items[i]);
    tw_vec_shift(&history->batches, count);
}

void tw_history_trim(tw_history *history) {
    size_t count = history->batches.count, kept = history->batches.items[count - 1]->delay_ticks;
    if (count > kept) drop_oldest(history, count - kept);
}

void tw_history_clear(tw_history *history) {
    drop_oldest(history, history->batches.count);
    tw_vec_clear(&history->batches);
}

void tw_feed_clear(tw_feed *feed) {
    tw_vec_clear(&feed->held);
    tw_vec_clear(&feed->cached);
}

void tw_feed_note_cached(tw_feed *feed, uint64_t hash) {
    if (feed->cached.count < feed->cache_size) {
        tw_vec_push(&feed->cached, hash);
    } else if (feed->cache_size) {
        feed->cached.items[feed->oldest_cached] = hash;
        feed->oldest_cached = (feed->oldest_cached + 1) % feed->cache_size;
    }
}

static bool is_cached(const tw_feed *feed, uint64_t hash) {
    TW_EACH (cached, &feed->cached)
        if (*cached == hash) return true;
    return false;
}

void tw_feed_pause(tw_feed *feed) {
    feed->live = false;
}

static bool is_near(const tw_batch *batch, const tw_delta *delta, const tw_seat_news *player) {
    tw_point position = player->position;
    uint64_t near = (uint64_t)batch->sections.items[player->section].near_units,
             reach = near * near;
    if (tw_distance_squared(tw_rect_nearest(delta->bounds, position), position) > reach)
        return false;
    const tw_point *spots = batch->spots.items + delta->spots.start;
    for (uint32_t i = 0; i < delta->spots.count; i++)
        if (tw_distance_squared(spots[i], position) <= reach) return true;
    return !delta->spots.count && !tw_rect_is_empty(delta->bounds);
}

tw_feed_need tw_feed_poll(tw_feed *feed, const tw_batch *batch, uint32_t heartbeat_ticks) {
    const tw_seat_news *news = tw_batch_seat(batch, feed->seat);
    if (!news) {
        feed->live = false;
        return TW_FEED_WAIT;
    }
    const tw_letter *letter = &batch->letters.items[news->letter];
    if (!feed->live && !letter->map) return TW_FEED_WAIT;
    /* A joiner's frame is large, and it has no input to wait for, so it lets others go first. */
    if (news->letter) return letter->has_ack && !letter->map ? TW_FEED_SEND_FIRST : TW_FEED_SEND;

    const tw_section *section = &batch->sections.items[feed->section];
    bool due = batch->notices.count || section->bytes.count || section->posts.count ||
               batch->tick - feed->sent_tick >= heartbeat_ticks;
    for (size_t number = 0; number < feed->held.count && !due; number++) {
        const tw_delta *delta =
            tw_batch_delta(batch, section->first_channel + feed->held.items[number]);
        if (!delta) continue;
        if (!feed->waiting_since) feed->waiting_since = batch->tick;
        due =
            batch->tick - feed->waiting_since >= batch->delay_ticks || is_near(batch, delta, news);
    }
    due |= feed->waiting_since && batch->tick - feed->waiting_since >= batch->delay_ticks;
    return due ? TW_FEED_SEND : TW_FEED_WAIT;
}

static void splice(tw_buffer *out, const tw_batch *batch, tw_span bytes) {
    if (bytes.count) tw_buffer_append(out, batch->bytes.items + bytes.start, bytes.count);
}

static bool holds(const tw_feed *feed, uint32_t number, uint32_t index) {
    return index && number < feed->held.count && feed->held.items[number] == index;
}

static void write_deltas(const tw_feed *feed, const tw_batch *batch, tw_buffer *out) {
    uint32_t first = batch->sections.items[feed->section].first_channel;
    TW_EACH (index, &feed->held) {
        const tw_delta *delta = tw_batch_delta(batch, first + *index);
        if (!delta) continue;
        splice(out, batch, delta->bytes);
        for (uint32_t i = 0; i < delta->introductions.count; i++) {
            const tw_introduction *each =
                &batch->introductions.items[delta->introductions.start + i];
            if (!holds(feed, each->from_number, each->from_index)) splice(out, batch, each->bytes);
        }
    }
}

static void write_subscriptions(tw_feed *feed, const tw_batch *batch, tw_span span,
                                tw_buffer *out) {
    for (uint32_t i = 0; i < span.count; i++) {
        const tw_subscription *each = &batch->subscriptions.items[span.start + i];
        tw_vec_extend(&feed->held, each->number + 1);
        feed->held.items[each->number] = each->index;
        if (!each->index) tw_wire_add_number(out, TW_FIELD_UNLOAD, each->number);
        if (each->terrain && !is_cached(feed, each->terrain->hash)) {
            tw_buffer_append(out, each->terrain->data, each->terrain->size);
            tw_feed_note_cached(feed, each->terrain->hash);
        }
        splice(out, batch, each->snapshot);
    }
}

static void write_letter(const tw_letter *letter, const tw_batch *batch, tw_buffer *out) {
    splice(out, batch, letter->opening);
    splice(out, batch, letter->standing);
    splice(out, batch, letter->bytes);
    splice(out, batch, letter->guild_posts);
}

/* Starts the message for a tick, and returns what tw_varint_end needs. */
static size_t begin_tick(const tw_feed *feed, uint64_t tick, tw_buffer *out) {
    size_t begun = tw_varint_begin(out);
    if (feed->live) tw_wire_add_number(out, TW_FIELD_ADVANCE, tick - feed->sent_tick);
    return begun;
}

/* Writes the ticks before the newest on which something changed. A letter is sent on its own tick,
 * so the channels held have been the same throughout. */
static void write_waiting(tw_feed *feed, const tw_history *history, tw_buffer *out) {
    tw_batch *const *batches = history->batches.items;
    assert(feed->waiting_since >= batches[0]->tick);
    for (size_t i = feed->waiting_since - batches[0]->tick; i + 1 < history->batches.count; i++) {
        size_t start = out->count, begun = begin_tick(feed, batches[i]->tick, out),
               bare = out->count;
        write_deltas(feed, batches[i], out);
        if (out->count == bare) {
            out->count = start;
            continue;
        }
        tw_varint_end(out, begun);
        feed->sent_tick = batches[i]->tick;
    }
}

bool tw_feed_write(tw_feed *feed, const tw_history *history, tw_buffer *out) {
    const tw_batch *batch = history->batches.items[history->batches.count - 1];
    const tw_seat_news *news = tw_batch_seat(batch, feed->seat);
    const tw_letter *letter = &batch->letters.items[news->letter];
    if (letter->map) {
        feed->live = false;
        feed->section = news->section;
        feed->held.count = 0;
    } else if (feed->waiting_since) {
        write_waiting(feed, history, out);
    }

    size_t begun = begin_tick(feed, batch->tick, out);
    if (letter->map)
        tw_buffer_append(out, letter->map->data, letter->map->size);
    else
        splice(out, batch, batch->sections.items[feed->section].bytes);
    write_deltas(feed, batch, out);
    write_subscriptions(feed, batch, letter->subscriptions, out);
    if (news->letter) write_letter(letter, batch, out);
    splice(out, batch, batch->sections.items[feed->section].posts);
    splice(out, batch, batch->notices);
    tw_varint_end(out, begun);
    feed->live = true;
    feed->sent_tick = batch->tick;
    feed->waiting_since = 0;
    return letter->subscriptions.count > 0;
}
