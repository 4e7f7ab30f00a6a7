#include "c/client.h"

enum {
    MAX_MESSAGE_BYTES = 1 << 28,
    KEPT_SCRATCH_BYTES =
        1 << 14, /* More than this is given back after the message that needed it. */
    /* The first pings come quickly, at an interval that lands on different parts of a tick. */
    FIRST_PINGS_US = 137 * 1000,
    PINGS_US = 2011 * 1000,
    RESYNCS_US = 1100 * 1000, /* Within the server's limit. */
    MAX_PREDICTED_TICKS = 1024,
};

typedef struct {
    uint64_t tick;
    uint32_t sequence;
    tw_point heading;
    bool jump;
} pending_input;

struct tw_client {
    tw_client_state state;
    tw_buffer output;
    uint64_t spoke_us, keep_alive_us, ping_due_us, resync_due_us;
    bool glance;
    enum { SOUND, WRONG, MENDING } health; /* Of the mirror. */
    TW_VEC(pending_input) pending;
    tw_splitter splitter;
    tw_arena scratch;
    tw_mirror mirror;
    tw_terrain_cache *cache, no_cache;
    void (*on_notice)(void *context, const char *text);
};

static void say(tw_client *client, const Tileward__ClientMessage *message, uint64_t now_us) {
    tw_wire_add_message(&client->output, &message->base);
    client->spoke_us = now_us;
}

tw_client *tw_client_create(const tw_client_config *config, uint64_t now_us) {
    tw_client *client = tw_alloc(1, sizeof *client);
    *client = (tw_client){.glance = config->glance,
                          .mirror.hooks = config->hooks,
                          .cache = config->cache ? config->cache : &client->no_cache,
                          .on_notice = config->on_notice};
    Tileward__Hello hello = TILEWARD__HELLO__INIT;
    hello.version = TILEWARD__VERSION__VERSION_CURRENT;
    hello.name = (char *)config->name;
    hello.map = (char *)config->map;
    hello.terrain_cache_size = client->cache->size;
    hello.cached_terrain = client->cache->hashes.items;
    hello.n_cached_terrain = client->cache->hashes.count;
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_HELLO;
    message.hello = &hello;
    say(client, &message, now_us);
    return client;
}

void tw_client_destroy(tw_client *client) {
    if (!client) return;
    tw_mirror_clear(&client->mirror);
    tw_terrain_cache_clear(&client->no_cache);
    tw_splitter_clear(&client->splitter);
    tw_arena_clear(&client->scratch);
    tw_vec_clear(&client->pending);
    tw_vec_clear(&client->output);
    free(client);
}

static bool take_ack(tw_client *client, const Tileward__Ack *ack) {
    tw_client_state *state = &client->state;
    tw_point position = {ack->x, ack->y}, leg = {ack->leg_x, ack->leg_y};
    if (ack->fall < -TW_BODY_MAX_SPEED || ack->fall > TW_BODY_MAX_SPEED ||
        !tw_rect_contains(tw_rect_grow((tw_rect){0}, TW_BODY_MAX_LEG), leg) ||
        ack->speed > TW_BODY_MAX_SPEED || ack->width > TW_BODY_MAX_SIZE ||
        ack->height > TW_BODY_MAX_SIZE ||
        !tw_rect_contains(tw_rect_grow((tw_rect){0}, TW_WORLD_UNITS), position))
        return false;
    state->body = (tw_body){.position = position,
                            .size = {(int32_t)ack->width, (int32_t)ack->height},
                            .speed = (int32_t)ack->speed,
                            .leg = leg,
                            .fall = ack->fall,
                            .jump_ticks = (int32_t)TW_MIN(ack->jump_ticks, INT8_MAX)};
    tw_body_steer(&state->body, (tw_point){ack->heading_x, ack->heading_y});
    size_t settled = ack->epoch == state->epoch ? 0 : client->pending.count;
    while (settled < client->pending.count &&
           (int32_t)(client->pending.items[settled].sequence - ack->sequence) <= 0)
        settled++;
    tw_vec_shift(&client->pending, settled);
    state->acked_sequence = ack->sequence;
    state->epoch = ack->epoch;
    state->joined = true;
    return true;
}

static tw_status take_glance(tw_client *client, const Tileward__Glance *message, uint64_t now_us,
                             tw_error *err) {
    tw_client_state *state = &client->state;
    if (message->welcome) {
        state->clock.tick_rate = message->welcome->tick_rate;
        client->keep_alive_us = (uint64_t)message->welcome->silence_ms * 1000 * 2 / 3;
    }
    state->tick += message->advance;
    if (message->reset) {
        state->resyncs += state->joined;
        state->tick = message->reset->tick;
        state->entity = message->reset->entity;
    }
    if (message->ack && !take_ack(client, message->ack))
        return tw_fail(err, TW_ERR_FORMAT, "the server acknowledged an impossible body");
    if (message->pong)
        tw_clock_add(&state->clock, message->pong->client_time, now_us, message->pong->tick);
    if (!message->goodbye) return TW_OK;
    state->reason = message->goodbye->reason;
    return tw_fail(err, TW_ERR_SYSTEM, "the server said goodbye (%s): %s",
                   tw_wire_reason_name(state->reason), message->goodbye->text);
}

static void step_own_body(tw_client *client, uint32_t ticks) {
    tw_walls walls = tw_mirror_walls(&client->mirror);
    for (uint32_t i = 0; i < TW_MIN(ticks, MAX_PREDICTED_TICKS); i++)
        tw_body_step(&client->state.body, &client->mirror.physics, &walls);
}

/* Between acknowledgements the client steps its own body, since the mirror has only its position.
 * The message's edits came just before its last tick. */
static bool follow(tw_client *client, const Tileward__ServerMessage *message) {
    uint32_t ticks = message->ack ? 0 : message->advance;
    if (ticks) step_own_body(client, ticks - 1);
    if (!tw_mirror_apply(&client->mirror, message, client->cache)) return false;
    if (ticks) step_own_body(client, 1);

    const tw_mirror_entity *own = tw_table_get(&client->mirror.entities, client->state.entity);
    if (!own) return !message->ack;
    tw_point position = tw_track_position(&own->track, client->mirror.tick);
    /* The acknowledgement and the mirror come by different routes, and must agree. */
    if (message->ack) return tw_point_equal(position, client->state.body.position);
    if (!tw_rect_contains(tw_rect_grow((tw_rect){0}, TW_WORLD_UNITS), position)) return false;
    client->state.body.position = position; /* It differs only if walls were out of sight. */
    return true;
}

static void take_world(tw_client *client, const Tileward__ServerMessage *message) {
    for (size_t i = 0; i < message->n_terrains; i++) {
        const Tileward__Terrain *terrain = message->terrains[i];
        tw_terrain_cache_add(client->cache, terrain->hash,
                             (tw_bytes){terrain->data.data, terrain->data.len});
    }
    if (message->reset) client->health = SOUND;
    if (client->health == SOUND &&
        !(follow(client, message) &&
          (!message->check || tw_mirror_matches(&client->mirror, message->check)))) {
        client->health = WRONG;
        client->state.mismatches++;
    }
    client->state.checks += message->check != NULL;
    tw_terrain_cache_trim(client->cache);
    for (size_t i = 0; client->on_notice && i < message->n_notices; i++)
        client->on_notice(client->mirror.hooks.context, message->notices[i]);
}

typedef struct {
    tw_client *client;
    uint64_t now_us;
    tw_status status;
    tw_error *err;
} reception;

static tw_status take_bytes(tw_client *client, tw_bytes bytes, uint64_t now_us, tw_error *err) {
    const ProtobufCMessageDescriptor *type =
        client->glance ? &tileward__glance__descriptor : &tileward__server_message__descriptor;
    const void *unpacked = tw_wire_unpack(type, bytes, &client->scratch, 4096 + 128 * bytes.size);
    if (!unpacked)
        return tw_fail(err, TW_ERR_FORMAT, "the server sent something that is not a ServerMessage");
    if (client->glance) return take_glance(client, unpacked, now_us, err);
    const Tileward__ServerMessage *whole = unpacked;
    Tileward__Glance glance = {.welcome = whole->welcome,
                               .advance = whole->advance,
                               .reset = whole->reset,
                               .ack = whole->ack,
                               .pong = whole->pong,
                               .goodbye = whole->goodbye};
    TW_TRY(take_glance(client, &glance, now_us, err));
    take_world(client, whole);
    return TW_OK;
}

static bool take_message(void *context, tw_bytes bytes) {
    reception *r = context;
    tw_arena *scratch = &r->client->scratch;
    r->status = take_bytes(r->client, bytes, r->now_us, r->err);
    if (scratch->used_bytes > KEPT_SCRATCH_BYTES) tw_arena_clear(scratch);
    tw_arena_reset(scratch);
    return r->status == TW_OK;
}

tw_status tw_client_receive(tw_client *client, tw_bytes bytes, uint64_t now_us, tw_error *err) {
    reception r = {client, now_us, TW_OK, err};
    if (tw_splitter_feed(&client->splitter, bytes, MAX_MESSAGE_BYTES, take_message, &r) ==
        TW_SPLIT_TOO_LARGE)
        return tw_fail(err, TW_ERR_FORMAT, "the server sent a length that no message has");
    return r.status;
}

static void request(tw_client *client, Tileward__Request what, uint64_t now_us) {
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_REQUEST;
    message.request = what;
    say(client, &message, now_us);
}

void tw_client_update(tw_client *client, uint64_t now_us) {
    if (!client->keep_alive_us) return; /* Not yet welcomed. */
    if (client->health == WRONG && now_us >= client->resync_due_us) {
        request(client, TILEWARD__REQUEST__REQUEST_RESYNC, now_us);
        client->health = MENDING;
        client->resync_due_us = now_us + RESYNCS_US;
    }
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    Tileward__Ping ping = TILEWARD__PING__INIT;
    if (!client->glance && now_us >= client->ping_due_us) {
        ping.client_time = now_us;
        message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_PING;
        message.ping = &ping;
        client->ping_due_us =
            now_us + (client->state.clock.count < TW_CLOCK_SAMPLES ? FIRST_PINGS_US : PINGS_US);
    }
    if (message.body_case || now_us - client->spoke_us >= client->keep_alive_us)
        say(client, &message, now_us);
}

tw_buffer *tw_client_output(tw_client *client) {
    return &client->output;
}

void tw_client_steer(tw_client *client, tw_point heading, bool jump, uint64_t tick,
                     uint64_t now_us) {
    if (!client->state.joined) return;
    Tileward__Input input = TILEWARD__INPUT__INIT;
    input.sequence = ++client->state.sent_sequence;
    input.tick = tick;
    input.epoch = client->state.epoch;
    input.x = heading.x;
    input.y = heading.y;
    input.jump = jump;
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_INPUT;
    message.input = &input;
    say(client, &message, now_us);
    tw_vec_push(&client->pending, (pending_input){tick, input.sequence, heading, jump});
}

void tw_client_request_check(tw_client *client, uint64_t now_us) {
    if (client->state.joined) request(client, TILEWARD__REQUEST__REQUEST_CHECKSUM, now_us);
}

tw_body tw_client_predict(const tw_client *client, uint64_t tick) {
    const tw_mirror *mirror = &client->mirror;
    tw_body body = client->state.body;
    if (!mirror->map || client->health != SOUND) return body;
    tw_walls walls = tw_mirror_walls(mirror);
    size_t next = 0;
    for (uint64_t at = mirror->tick + 1; at <= TW_MIN(tick, mirror->tick + MAX_PREDICTED_TICKS);
         at++) {
        for (; next < client->pending.count && client->pending.items[next].tick <= at; next++) {
            tw_body_steer(&body, client->pending.items[next].heading);
            if (client->pending.items[next].jump) tw_body_jump(&body, &mirror->physics);
        }
        tw_body_step(&body, &mirror->physics, &walls);
    }
    return body;
}

const tw_client_state *tw_client_status(const tw_client *client) {
    return &client->state;
}

const tw_mirror *tw_client_mirror(const tw_client *client) {
    return &client->mirror;
}
