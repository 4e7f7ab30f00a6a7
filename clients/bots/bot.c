#include "bots/bot.h"

#include "base/text.h"

enum {
    CACHED_TERRAINS = 64,
    CHECK_US = 500 * 1000,
    SCAN_TICKS =
        4, /* A bot looks at its own body on every message, and at all others this often. */
};

static void on_closed(uv_handle_t *handle) {
    tw_outbox_clear(&((tw_bot *)handle->data)->outbox);
}

void tw_bot_stop(tw_bot *bot) {
    if (bot->ended) return;
    bot->ended = true;
    uv_close((uv_handle_t *)&bot->tcp, on_closed);
}

static void give_up(tw_bot *bot, const char *cause) {
    tw_bot_hub *hub = bot->hub;
    if (bot->ended) return;
    if (!hub->failed && !hub->dropped)
        tw_error_set(&hub->first_problem, (tw_place){0}, "%s", cause);
    hub->dropped += bot->joined;
    hub->failed += !bot->joined;
    tw_bot_stop(bot);
}

static void flush(tw_bot *bot) {
    tw_buffer *output = tw_client_output(bot->client);
    tw_outbox_send(&bot->outbox, (tw_bytes){output->items, output->count});
    output->count = 0;
}

static bool is_in_wall(const tw_mirror *mirror, tw_walls *walls, const tw_mirror_entity *entity) {
    tw_point position = tw_track_position(&entity->track, mirror->tick);
    if (!tw_rect_contains(tw_rect_grow((tw_rect){0}, TW_WORLD_UNITS), position)) return true;
    tw_rect box = tw_rect_around(position, entity->size);
    return tw_walls_overlap(walls, box) && tw_mirror_covers(mirror, box);
}

static void look_for_bodies_in_walls(tw_bot *bot) {
    const tw_mirror *mirror = tw_client_mirror(bot->client);
    tw_walls walls = tw_mirror_walls(mirror);
    if (mirror->tick - bot->scanned_tick < SCAN_TICKS) {
        const tw_mirror_entity *own =
            tw_table_get(&mirror->entities, tw_client_status(bot->client)->entity);
        bot->hub->in_walls += own && is_in_wall(mirror, &walls, own);
        return;
    }
    bot->scanned_tick = mirror->tick;
    TW_EACH (channel, &mirror->channels)
        if (*channel)
            TW_EACH (entity, &(*channel)->slots)
                bot->hub->in_walls += *entity && is_in_wall(mirror, &walls, *entity);
}

static void time_inputs(tw_bot *bot, const tw_client_state *state, uint64_t now_us) {
    if (state->epoch != bot->timed_epoch) { /* A teleport made them void. */
        bot->timed_epoch = state->epoch;
        bot->timed_sequence = state->sent_sequence;
    }
    while (bot->timed_sequence < TW_MIN(state->acked_sequence, state->sent_sequence)) {
        uint32_t sent_us = bot->sent_us[++bot->timed_sequence % TW_BOT_TIMED_INPUTS];
        tw_histogram_add(&bot->hub->latency, (uint32_t)now_us - sent_us);
    }
}

static void turn(tw_bot *bot, uint64_t now_us) {
    static const tw_point directions[] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                          {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    const tw_client_state *state = tw_client_status(bot->client);
    /* A bot this far ahead of the server waits, so that no input goes untimed. */
    if (state->sent_sequence - bot->timed_sequence >= TW_BOT_TIMED_INPUTS) return;
    bot->direction = (bot->direction + 1 + tw_random_below(&bot->hub->random, 7)) % 8;
    tw_point heading = directions[bot->direction];
    tw_client_steer(bot->client, tw_point_scale(heading, TW_HEADING_FULL), heading.y < 0, 0,
                    now_us);
    bot->sent_us[state->sent_sequence % TW_BOT_TIMED_INPUTS] = (uint32_t)now_us;
    bot->hub->inputs++;
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    tw_bot_hub *hub = ((tw_bot *)handle->data)->hub;
    *buffer = uv_buf_init(hub->read_buffer, sizeof hub->read_buffer);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    tw_bot *bot = stream->data;
    tw_bot_hub *hub = bot->hub;
    uint64_t now_us = uv_hrtime() / 1000;
    tw_error err;
    if (size < 0 ||
        tw_client_receive(bot->client, (tw_bytes){(uint8_t *)buffer->base, (size_t)size}, now_us,
                          &err) != TW_OK) {
        give_up(bot, size == UV_EOF ? "the server closed the connection"
                     : size < 0     ? uv_strerror((int)size)
                                    : err.message);
        return;
    }
    const tw_client_state *state = tw_client_status(bot->client);
    hub->bytes += (size_t)size;
    if (state->tick > hub->newest_tick) {
        hub->newest_tick = state->tick;
        hub->newest_tick_us = now_us;
    }
    time_inputs(bot, state, now_us);
    if (bot->mirrors) look_for_bodies_in_walls(bot);
    if (bot->joined || !state->joined) return;
    bot->joined = true;
    hub->joined++;
    turn(bot, now_us);
    flush(bot);
}

static void on_connected(uv_connect_t *request, int status) {
    tw_bot *bot = request->handle->data;
    if (status < 0) give_up(bot, uv_strerror(status));
    if (bot->ended) return;
    bot->connected = true;
    uv_read_start(bot->outbox.stream, on_allocate, on_read);
    flush(bot);
}

void tw_bot_start(tw_bot *bot, tw_bot_hub *hub, uint32_t number, bool mirrors) {
    *bot = (tw_bot){.hub = hub,
                    .mirrors = mirrors,
                    .direction = tw_random_below(&hub->random, 8),
                    .cache.size = CACHED_TERRAINS,
                    .outbox.stream = (uv_stream_t *)&bot->tcp};
    char name[TW_NAME_MAX_BYTES];
    tw_text_format(name, sizeof name, "bot-%u", number);
    bot->client = tw_client_create(
        &(tw_client_config){
            .name = name, .map = hub->map, .cache = &bot->cache, .glance = !mirrors},
        uv_hrtime() / 1000);
    uv_tcp_init(&hub->loop, &bot->tcp);
    bot->tcp.data = bot;
    uv_tcp_nodelay(&bot->tcp, true);
    int failure = uv_tcp_connect(&bot->connecting, &bot->tcp, hub->address, on_connected);
    if (failure) give_up(bot, uv_strerror(failure));
}

void tw_bot_check(tw_bot *bot, uint64_t now_us) {
    if (!bot->mirrors || !bot->joined || bot->ended) return;
    tw_client_request_check(bot->client, now_us);
    bot->check_due_us = now_us + CHECK_US;
    flush(bot);
}

void tw_bot_act(tw_bot *bot, uint64_t now_us) {
    if (bot->ended || !bot->connected) return;
    if (bot->joined &&
        tw_random_below(&bot->hub->random, 1 << 30) < bot->hub->turn_chance * (1 << 30))
        turn(bot, now_us);
    tw_client_update(bot->client, now_us);
    if (now_us >= bot->check_due_us) tw_bot_check(bot, now_us);
    flush(bot);
}

void tw_bot_clear(tw_bot *bot) {
    tw_client_destroy(bot->client);
    tw_terrain_cache_clear(&bot->cache);
}
