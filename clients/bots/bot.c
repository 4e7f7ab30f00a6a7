#include "bots/bot.h"

#include "base/text.h"
#include "base/time.h"

enum {
    CACHED_TERRAINS = 64,
    RECKONED_TICKS = 1000, /* Any more at the greatest speed would overflow. */
    CHECK_US = 500 * 1000,
    SCAN_TICKS =
        4, /* A bot looks at its own body on every message, and at all others this often. */
};

static void dial(tw_bot *bot);

static void dial_if_due(tw_bot *bot, uint64_t now_us) {
    if (!bot->ended && bot->socket == TW_BOT_CLOSED && now_us >= bot->dial_us) dial(bot);
}

static void on_closed(uv_handle_t *handle) {
    tw_bot *bot = handle->data;
    tw_outbox_clear(&bot->outbox);
    tw_tunnel_clear(&bot->tunnel);
    bot->socket = TW_BOT_CLOSED;
    dial_if_due(bot, uv_hrtime() / TW_NS_PER_US);
}

static void hang_up(tw_bot *bot) {
    if (bot->socket != TW_BOT_OPEN) return;
    bot->socket = TW_BOT_CLOSING;
    bot->connected = false;
    uv_close((uv_handle_t *)&bot->tcp, on_closed);
}

static void send_all(tw_bot *bot, tw_buffer *bytes) {
    tw_outbox_send(&bot->outbox, tw_buffer_bytes(bytes));
    bytes->count = 0;
}

static void flush(tw_bot *bot) {
    if (!bot->connected) return;
    tw_buffer *output = tw_client_output(bot->client);
    if (bot->hub->websocket) {
        tw_framer_add(bot->hub->framer, tw_buffer_bytes(output), &bot->hub->outgoing);
        output->count = 0;
        output = &bot->hub->outgoing;
    }
    send_all(bot, output);
}

void tw_bot_stop(tw_bot *bot) {
    if (bot->ended) return;
    bot->ended = true;
    tw_client_leave(bot->client, bot->hub->now_us);
    flush(bot);
    hang_up(bot);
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

static void move_on(tw_bot *bot, const char *cause) {
    if (bot->socket != TW_BOT_OPEN) return;
    hang_up(bot);
    uint64_t now_us = uv_hrtime() / TW_NS_PER_US, wait_us;
    if (!tw_client_resume(bot->client, now_us, &wait_us)) {
        give_up(bot, cause);
        return;
    }
    bot->dial_us = now_us + wait_us;
    bot->inputs_timed = bot->inputs_sent;
}

/* A lone server that refuses to connect has stopped, and its resume keys have gone with it. */
static void lose_connection(tw_bot *bot, int failure) {
    const char *cause =
        failure == UV_EOF ? "the server closed the connection" : uv_strerror(failure);
    if (failure == UV_ECONNREFUSED && bot->joined && !tw_client_tether(bot->client)->clustered)
        give_up(bot, cause);
    else
        move_on(bot, cause);
}

/* A server that drops bots or talks nonsense must not pass the test, though a game would go on. */
static void take_failure(tw_bot *bot, const tw_error *err) {
    Tileward__Reason reason = tw_client_status(bot->client)->reason;
    if (reason == TILEWARD__REASON__REASON_UNSPECIFIED ||
        reason == TILEWARD__REASON__REASON_TIMEOUT || reason == TILEWARD__REASON__REASON_TOO_SLOW)
        give_up(bot, err->message);
    else
        move_on(bot, err->message);
}

void tw_bot_conclude(tw_bot *bot) {
    if (bot->joined && !tw_client_status(bot->client)->joined)
        give_up(bot, "the connection was lost");
}

static bool is_in_wall(const tw_mirror *mirror, tw_walls *walls, const tw_mirror_entity *entity) {
    if (entity->status & TILEWARD__STATUS__STATUS_FIXED) return false;
    tw_point position = tw_track_position(&entity->track, mirror->tick);
    if (!tw_rect_contains(tw_rect_grow((tw_rect){0}, TW_WORLD_UNITS), position)) return true;
    tw_rect box = tw_rect_around(position, entity->size);
    return tw_walls_overlap(walls, box) && tw_mirror_covers(mirror, box);
}

static void look_around(tw_bot *bot) {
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
    if (bot->hub->play->survey) bot->hub->play->survey(bot);
}

bool tw_bot_awaits_ack(const tw_bot *bot) {
    return bot->inputs_timed != bot->inputs_sent;
}

static void time_inputs(tw_bot *bot, const tw_client_state *state) {
    if (state->epoch != bot->epoch) { /* A teleport made them void. */
        bot->epoch = state->epoch;
        bot->inputs_timed = bot->inputs_sent;
    }
    for (; tw_bot_awaits_ack(bot); bot->inputs_timed++) {
        size_t oldest = bot->inputs_timed % TW_BOT_TIMED_INPUTS;
        if (bot->inputs[oldest].sequence > state->acked_sequence) return;
        tw_histogram_add(&bot->hub->latency,
                         (uint32_t)bot->hub->now_us - bot->inputs[oldest].sent_us);
    }
}

/* A bot this far ahead of the server waits, so that no input goes untimed. */
static bool is_far_ahead(const tw_bot *bot) {
    return bot->inputs_sent - bot->inputs_timed >= TW_BOT_TIMED_INPUTS;
}

static uint32_t note_input(tw_bot *bot) {
    size_t newest = bot->inputs_sent++ % TW_BOT_TIMED_INPUTS;
    bot->hub->inputs++;
    bot->inputs[newest].sent_us = (uint32_t)bot->hub->now_us;
    return bot->inputs[newest].sequence = tw_client_status(bot->client)->sent_sequence;
}

void tw_bot_steer(tw_bot *bot, tw_point heading, bool jump) {
    if (is_far_ahead(bot)) return;
    tw_client_steer(bot->client, heading, jump, 0, bot->hub->now_us);
    note_input(bot);
}

uint32_t tw_bot_go(tw_bot *bot, tw_point destination) {
    if (is_far_ahead(bot)) return 0;
    tw_client_go(bot->client, destination, 0, bot->hub->now_us);
    return note_input(bot);
}

static tw_bot_timing *find_order(tw_bot *bot, uint32_t sequence) {
    for (size_t i = 0; i < TW_BOT_TIMED_ORDERS; i++)
        if (bot->orders[i].sequence == sequence) return &bot->orders[i];
    return NULL;
}

uint64_t tw_bot_resets(const tw_bot *bot) {
    const tw_client_state *state = tw_client_status(bot->client);
    const tw_tether_tally *tally = &tw_client_tether(bot->client)->tally;
    return state->resyncs + state->moves + tally->resumes + tally->handoffs;
}

void tw_bot_order(tw_bot *bot, const tw_client_order *order) {
    if (bot->resets != tw_bot_resets(bot)) memset(bot->orders, 0, sizeof bot->orders);
    bot->resets = tw_bot_resets(bot);
    tw_bot_timing *timing = find_order(bot, 0);
    if (!timing) return;
    uint64_t now_us = bot->hub->now_us;
    *timing = (tw_bot_timing){tw_client_command(bot->client, order, now_us), (uint32_t)now_us};
    bot->hub->orders++;
}

static void time_order(tw_bot *bot, const Tileward__Result *result) {
    tw_bot_timing *timing = result->sequence ? find_order(bot, result->sequence) : NULL;
    if (!timing) return;
    timing->sequence = 0;
    if (result->outcome != TILEWARD__OUTCOME__OUTCOME_DONE) return;
    bot->hub->orders_confirmed++;
    tw_histogram_add(&bot->hub->order_latency, (uint32_t)bot->hub->now_us - timing->sent_us);
}

tw_point tw_bot_position(const tw_bot *bot) {
    const tw_body *body = &tw_client_status(bot->client)->body;
    uint64_t ticks = TW_MIN(bot->hub->newest_tick - bot->known_tick, (uint64_t)RECKONED_TICKS);
    return tw_point_add(body->position, tw_point_scale(body->velocity, (int32_t)ticks));
}

static void on_result(void *context, const Tileward__Result *result) {
    tw_bot *bot = context;
    time_order(bot, result);
    if (bot->hub->play->on_result) bot->hub->play->on_result(bot, result);
}

static void on_custom(void *context, const char *name, const char *json) {
    tw_bot *bot = context;
    if (bot->hub->play->on_custom) bot->hub->play->on_custom(bot, name, json);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    tw_bot_hub *hub = ((tw_bot *)handle->data)->hub;
    *buffer = uv_buf_init(hub->read_buffer, sizeof hub->read_buffer);
}

static tw_status receive(tw_bot *bot, tw_bytes bytes, tw_error *err) {
    tw_bot_hub *hub = bot->hub;
    if (!hub->websocket) return tw_client_receive(bot->client, bytes, hub->now_us, err);
    hub->stream.count = 0;
    tw_status status = tw_tunnel_receive(&bot->tunnel, bytes, &hub->stream, &hub->outgoing, err);
    send_all(bot, &hub->outgoing);
    if (!bot->connected && bot->tunnel.frames) {
        bot->connected = true;
        flush(bot);
    }
    if (status != TW_OK || !hub->stream.count) return status;
    return tw_client_receive(bot->client, tw_buffer_bytes(&hub->stream), hub->now_us, err);
}

static void time_return(tw_bot *bot) {
    const tw_tether_tally *tally = &tw_client_tether(bot->client)->tally;
    tw_bot_hub *hub = bot->hub;
    if (tally->handoffs != bot->handoffs) tw_histogram_add(&hub->handoff_latency, tally->gap_us);
    hub->longest_gap_us = TW_MAX(hub->longest_gap_us, tally->gap_us);
    bot->handoffs = tally->handoffs;
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
    tw_bot *bot = stream->data;
    tw_bot_hub *hub = bot->hub;
    uint64_t now_us = hub->now_us = uv_hrtime() / TW_NS_PER_US;
    tw_error err;
    if (size < 0) {
        lose_connection(bot, (int)size);
        return;
    }
    tw_bytes bytes = {(uint8_t *)buffer->base, (size_t)size};
    tw_status status = receive(bot, bytes, &err);
    time_return(bot);
    if (status != TW_OK) {
        take_failure(bot, &err);
        return;
    }
    const tw_client_state *state = tw_client_status(bot->client);
    hub->bytes += (size_t)size;
    if (state->tick > hub->newest_tick) {
        hub->newest_tick = state->tick;
        hub->newest_tick_us = now_us;
    }
    if (!tw_point_equal(state->body.position, bot->known_position)) {
        bot->known_position = state->body.position;
        bot->known_tick = state->tick;
    }
    time_inputs(bot, state);
    if (bot->mirrors) look_around(bot);
    if (bot->joined || !state->joined) return;
    bot->joined = true;
    hub->joined++;
    hub->play->act(bot, true);
    flush(bot);
}

static void on_connected(uv_connect_t *request, int status) {
    tw_bot *bot = request->handle->data;
    if (status < 0) lose_connection(bot, status);
    if (bot->socket != TW_BOT_OPEN) return;
    uv_read_start(bot->outbox.stream, on_allocate, on_read);
    tw_bot_hub *hub = bot->hub;
    if (hub->websocket) {
        tw_tunnel_open(&bot->tunnel, hub->framer, bot->place->host, bot->place->path,
                       &hub->outgoing);
        send_all(bot, &hub->outgoing);
    } else {
        bot->connected = true;
        flush(bot);
    }
}

static void dial(tw_bot *bot) {
    bot->socket = TW_BOT_OPEN;
    bot->outbox = (tw_outbox){.stream = (uv_stream_t *)&bot->tcp};
    uv_tcp_init(&bot->hub->loop, &bot->tcp);
    bot->tcp.data = bot;
    uv_tcp_nodelay(&bot->tcp, true);
    tw_error err;
    if (tw_bot_places_find(&bot->hub->places, tw_client_tether(bot->client)->address,
                           uv_hrtime() / TW_NS_PER_US, &bot->place, &err) != TW_OK) {
        move_on(bot, err.message);
        return;
    }
    int failure = uv_tcp_connect(&bot->connecting, &bot->tcp,
                                 (const struct sockaddr *)&bot->place->socket, on_connected);
    if (failure) lose_connection(bot, failure);
}

void tw_bot_start(tw_bot *bot, tw_bot_hub *hub, uint32_t number, bool mirrors) {
    *bot = (tw_bot){.hub = hub,
                    .mirrors = mirrors,
                    .number = number,
                    .memory = tw_alloc(1, hub->play->memory_bytes),
                    .cache.size = CACHED_TERRAINS};
    char name[TW_NAME_MAX_BYTES];
    tw_text_format(name, sizeof name, "bot-%u", number);
    char *ticket = NULL;
    tw_error err;
    tw_status status = tw_bot_papers_issue(hub->papers, number, name, hub->map, &ticket, &err);
    const char **addresses = tw_alloc(hub->address_count + 1, sizeof *addresses);
    for (size_t i = 0; i < hub->address_count; i++)
        addresses[i] = hub->addresses[(number - 1 + i) % hub->address_count];
    tw_tether_config tether = {name, hub->map, ticket, addresses, hub->websocket};
    bot->client = tw_client_create(&(tw_client_config){.tether = tether,
                                                       .cache = &bot->cache,
                                                       .glance = !mirrors,
                                                       .hooks.context = bot,
                                                       .on_result = on_result,
                                                       .on_custom = on_custom},
                                   uv_hrtime() / TW_NS_PER_US);
    free(addresses);
    free(ticket);
    if (!hub->first_mirror) hub->first_mirror = tw_client_mirror(bot->client);
    if (status == TW_OK)
        dial(bot);
    else
        give_up(bot, err.message);
}

void tw_bot_check(tw_bot *bot, uint64_t now_us) {
    if (!bot->mirrors || !bot->joined || bot->ended) return;
    tw_client_request_check(bot->client, now_us);
    bot->check_due_us = now_us + CHECK_US;
    flush(bot);
}

void tw_bot_act(tw_bot *bot, uint64_t now_us) {
    dial_if_due(bot, now_us);
    if (bot->socket != TW_BOT_OPEN) return;
    tw_bot_hub *hub = bot->hub;
    hub->now_us = now_us;
    if (tw_client_status(bot->client)->joined)
        hub->play->act(bot, tw_random_below(&hub->random, 1 << 30) < hub->turn_chance * (1 << 30));
    tw_error err;
    if (tw_client_update(bot->client, now_us, &err) != TW_OK) move_on(bot, err.message);
    if (now_us >= bot->check_due_us) tw_bot_check(bot, now_us);
    flush(bot);
}

void tw_bot_clear(tw_bot *bot) {
    free(bot->memory);
    tw_client_destroy(bot->client);
    tw_terrain_cache_clear(&bot->cache);
}
