#include "c/client.h"

#include "ack.h"
#include "c/predictor.h"

enum {
    MAX_MESSAGE_BYTES = 1 << 28,
    KEPT_SCRATCH_BYTES =
        1 << 14, /* More than this is given back after the message that needed it. */
    /* The first pings come quickly, at an interval that lands on different parts of a tick. */
    FIRST_PINGS_US = 137 * 1000,
    PINGS_US = 2011 * 1000,
    RESYNCS_US = 1100 * 1000, /* Within the server's limit. */
};

struct tw_client {
    tw_client_config config; /* Its texts are not kept. */
    tw_client_state state;
    tw_buffer output;
    uint64_t spoke_us, keep_alive_us, ping_due_us, resync_due_us;
    uint32_t sequence;                     /* The last one given out. */
    enum { SOUND, WRONG, MENDING } health; /* Of the mirror. */
    tw_tether tether;
    tw_predictor predictor;
    tw_splitter splitter;
    tw_arena scratch;
    tw_mirror mirror;
    tw_terrain_cache *cache, no_cache;
};

static void put(tw_client *client, const Tileward__ClientMessage *message, uint64_t now_us) {
    tw_wire_add_message(&client->output, &message->base);
    client->spoke_us = now_us;
}

static void greet(tw_client *client, uint64_t now_us) {
    Tileward__Hello hello = TILEWARD__HELLO__INIT;
    hello.version = TILEWARD__VERSION__VERSION_CURRENT;
    tw_tether_introduce(&client->tether, &hello);
    hello.terrain_cache_size = client->cache->size;
    hello.cached_terrain = client->cache->hashes.items;
    hello.n_cached_terrain = client->cache->hashes.count;
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_HELLO;
    message.hello = &hello;
    put(client, &message, now_us);
}

tw_client *tw_client_create(const tw_client_config *config, uint64_t now_us) {
    tw_client *client = tw_alloc(1, sizeof *client);
    *client = (tw_client){.config = *config,
                          .mirror.hooks = config->hooks,
                          .cache = config->cache ? config->cache : &client->no_cache};
    tw_tether_init(&client->tether, &config->tether, now_us);
    greet(client, now_us);
    return client;
}

bool tw_client_resume(tw_client *client, uint64_t now_us, uint64_t *wait_us) {
    if (!tw_tether_retry(&client->tether, now_us, wait_us)) return false;
    client->state.joined = false;
    client->state.reason = TILEWARD__REASON__REASON_UNSPECIFIED;
    client->health = MENDING;
    client->state.clock = (tw_clock){0}; /* The way to the next server may be longer. */
    client->keep_alive_us = client->ping_due_us = 0;
    client->predictor.pending.count = client->output.count = 0;
    tw_splitter_clear(&client->splitter);
    greet(client, now_us);
    return true;
}

void tw_client_destroy(tw_client *client) {
    if (!client) return;
    tw_mirror_clear(&client->mirror);
    tw_briefing_clear(&client->state.briefing);
    tw_belongings_clear(&client->state.belongings);
    tw_terrain_cache_clear(&client->no_cache);
    tw_splitter_clear(&client->splitter);
    tw_arena_clear(&client->scratch);
    tw_predictor_clear(&client->predictor);
    tw_vec_clear(&client->output);
    tw_tether_clear(&client->tether);
    free(client);
}

static bool take_ack(tw_client *client, const Tileward__Ack *ack) {
    tw_client_state *state = &client->state;
    if (!tw_ack_read_body(ack, &state->body)) return false;
    tw_predictor_take(&client->predictor, ack, state->tick);
    state->acked_sequence = ack->sequence;
    state->epoch = ack->epoch;
    state->health = ack->health;
    state->status = ack->status;
    state->routed = ack->routed;
    state->joined = true;
    return true;
}

static void take_view(tw_client_state *state, const Tileward__View *view) {
    state->roaming = view && view->at;
    if (state->roaming) state->camera = tw_wire_read_point(view->at);
    state->span = view ? view->span : 0;
    state->zoomed_out = view && view->zoomed_out;
}

static void take_figures(tw_client_state *state, const Tileward__Figures *figures) {
    state->figures.tick_us = figures->tick_us;
    state->figures.longest_tick_us = figures->longest_tick_us;
    state->figures.players = figures->players;
}

static tw_status take_glance(tw_client *client, const Tileward__Glance *message, uint64_t now_us,
                             tw_error *err) {
    tw_client_state *state = &client->state;
    if (message->welcome) {
        state->clock.tick_rate = message->welcome->tick_rate;
        client->keep_alive_us = (uint64_t)message->welcome->silence_ms * 1000 * 2 / 3;
        state->role = message->welcome->role;
    }
    state->tick += message->advance;
    if (message->reset) {
        /* A move to another map is a teleport too. */
        bool moved = message->ack && message->ack->epoch != state->epoch;
        state->moves += state->joined && moved;
        state->resyncs += state->joined && !moved;
        state->tick = message->reset->tick;
        state->entity = message->reset->entity;
        state->joined |= !state->entity; /* With no body, there is no Ack to wait for. */
        tw_belongings_clear(&state->belongings);
    }
    if (message->reset || message->view) take_view(state, message->view);
    state->camera_puts += message->reset || (message->view && message->view->put);
    if (message->figures) take_figures(state, message->figures);
    tw_briefing_take(&state->briefing, message);
    tw_belongings_take(&state->belongings, message->holdings, message->n_holdings, state->tick);
    if (message->ack && !take_ack(client, message->ack))
        return tw_fail(err, TW_ERR_FORMAT, "the server acknowledged an impossible body");
    if (message->pong)
        tw_clock_add(&state->clock, message->pong->client_time, now_us, message->pong->tick);
    if (message->goodbye) state->reason = message->goodbye->reason;
    return TW_OK;
}

static void step_own_body(tw_client *client, uint32_t ticks) {
    tw_walls walls = tw_mirror_walls(&client->mirror);
    for (uint32_t i = 0; i < TW_MIN(ticks, TW_PREDICTOR_MAX_TICKS); i++)
        tw_body_step(&client->state.body, &client->mirror.physics, &walls);
}

/* Between acknowledgements the client steps its own body, since the mirror has only its position.
 * The message's edits came just before its last tick. */
static bool follow(tw_client *client, const Tileward__ServerMessage *message) {
    uint32_t ticks = message->ack || !client->state.entity ? 0 : message->advance;
    if (ticks) step_own_body(client, ticks - 1);
    if (!tw_mirror_apply(&client->mirror, message, client->cache)) return false;
    if (ticks) step_own_body(client, 1);

    const tw_mirror_entity *own = tw_table_get(&client->mirror.entities, client->state.entity);
    /* After a reload, it may have to wait its turn for any chunk. */
    if (!own) return !message->ack || client->state.roaming || !client->mirror.grounds.count;
    tw_point position = tw_track_position(&own->track, client->mirror.tick);
    /* The acknowledgement and the mirror come by different routes, and must agree. */
    if (message->ack) return tw_point_equal(position, client->state.body.position);
    if (!tw_rect_contains(tw_rect_grow((tw_rect){0}, TW_WORLD_UNITS), position)) return false;
    client->state.body.position = position; /* It differs only if walls were out of sight. */
    return true;
}

static bool matches(const tw_client *client, const Tileward__Check *check) {
    const tw_mirror *mirror = &client->mirror;
    return mirror->map && tw_mirror_matches(mirror, check) &&
           check->holdings == tw_belongings_checksum(&client->state.belongings,
                                                     &mirror->physics.grid, mirror->tick);
}

static void take_world(tw_client *client, const Tileward__ServerMessage *message) {
    for (size_t i = 0; i < message->n_terrains; i++) {
        const Tileward__Terrain *terrain = message->terrains[i];
        tw_terrain_cache_add(client->cache, terrain->hash,
                             (tw_bytes){terrain->data.data, terrain->data.len});
    }
    if (message->reset) client->health = SOUND;
    if (client->health == SOUND &&
        !(follow(client, message) && (!message->check || matches(client, message->check)))) {
        client->health = WRONG;
        client->state.mismatches++;
    }
    client->state.checks += message->check != NULL;
    tw_terrain_cache_trim(client->cache);
    const tw_client_config *config = &client->config;
    for (size_t i = 0; config->on_notice && i < message->n_notices; i++)
        config->on_notice(config->hooks.context, message->notices[i]);
}

static void take_posts(const tw_client_config *config, const Tileward__Glance *message) {
    void *context = config->hooks.context;
    for (size_t i = 0; config->on_result && i < message->n_results; i++)
        config->on_result(context, message->results[i]);
    for (size_t i = 0; config->on_chat && i < message->n_chats; i++)
        config->on_chat(context, message->chats[i]);
    for (size_t i = 0; config->on_custom && i < message->n_customs; i++)
        config->on_custom(context, message->customs[i]->name, message->customs[i]->json);
}

static Tileward__Glance glance_at(const Tileward__ServerMessage *whole) {
    return (Tileward__Glance){.welcome = whole->welcome,
                              .advance = whole->advance,
                              .reset = whole->reset,
                              .rights = whole->rights,
                              .view = whole->view,
                              .n_holdings = whole->n_holdings,
                              .holdings = whole->holdings,
                              .figures = whole->figures,
                              .abilities = whole->abilities,
                              .player = whole->player,
                              .standing = whole->standing,
                              .weather = whole->weather,
                              .ack = whole->ack,
                              .n_results = whole->n_results,
                              .results = whole->results,
                              .n_chats = whole->n_chats,
                              .chats = whole->chats,
                              .n_customs = whole->n_customs,
                              .customs = whole->customs,
                              .pong = whole->pong,
                              .goodbye = whole->goodbye};
}

typedef struct {
    tw_client *client;
    uint64_t now_us;
    tw_status status;
    tw_error *err;
} reception;

static tw_status take_bytes(tw_client *client, tw_bytes bytes, uint64_t now_us, tw_error *err) {
    bool whole = !client->config.glance;
    const ProtobufCMessageDescriptor *type =
        whole ? &tileward__server_message__descriptor : &tileward__glance__descriptor;
    const void *unpacked = tw_wire_unpack(type, bytes, &client->scratch, 4096 + 128 * bytes.size);
    if (!unpacked)
        return tw_fail(err, TW_ERR_FORMAT, "the server sent something that is not a ServerMessage");
    Tileward__Glance glance = whole ? glance_at(unpacked) : *(const Tileward__Glance *)unpacked;
    TW_TRY(take_glance(client, &glance, now_us, err));
    if (whole) take_world(client, unpacked);
    tw_status status = tw_tether_take(&client->tether, &glance, now_us, err);
    take_posts(&client->config, &glance);
    return status;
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
    if (bytes.size) tw_tether_hear(&client->tether, now_us);
    reception r = {client, now_us, TW_OK, err};
    if (tw_splitter_feed(&client->splitter, bytes, MAX_MESSAGE_BYTES, take_message, &r) ==
        TW_SPLIT_TOO_LARGE)
        return tw_fail(err, TW_ERR_FORMAT, "the server sent a length that no message has");
    if (r.status == TW_ERR_FORMAT && bytes.size >= 5 && memcmp(bytes.data, "HTTP/", 5) == 0)
        return tw_fail(err, TW_ERR_FORMAT, "this is the server's HTTP port, not its game port");
    return r.status;
}

static void request(tw_client *client, Tileward__Request what, uint64_t now_us) {
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_REQUEST;
    message.request = what;
    put(client, &message, now_us);
}

void tw_client_leave(tw_client *client, uint64_t now_us) {
    request(client, TILEWARD__REQUEST__REQUEST_LEAVE, now_us);
    tw_tether_end(&client->tether);
}

tw_status tw_client_update(tw_client *client, uint64_t now_us, tw_error *err) {
    TW_TRY(tw_tether_poll(&client->tether, now_us, err));
    if (!client->keep_alive_us) return TW_OK; /* Not yet welcomed. */
    if (client->health == WRONG && now_us >= client->resync_due_us) {
        request(client, TILEWARD__REQUEST__REQUEST_RESYNC, now_us);
        client->health = MENDING;
        client->resync_due_us = now_us + RESYNCS_US;
    }
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    Tileward__Ping ping = TILEWARD__PING__INIT;
    bool wanted = !client->config.glance || tw_tether_is_quiet(&client->tether, now_us);
    if (wanted && now_us >= client->ping_due_us) {
        ping.client_time = now_us;
        message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_PING;
        message.ping = &ping;
        client->ping_due_us =
            now_us + (client->state.clock.count < TW_CLOCK_SAMPLES ? FIRST_PINGS_US : PINGS_US);
    }
    if (message.body_case || now_us - client->spoke_us >= client->keep_alive_us)
        put(client, &message, now_us);
    return TW_OK;
}

tw_buffer *tw_client_output(tw_client *client) {
    return &client->output;
}

/* Sends a message whose body has `sequence`, and returns what that was set to. */
static uint32_t put_numbered(tw_client *client, const Tileward__ClientMessage *message,
                             uint32_t *sequence, uint64_t now_us) {
    if (!client->state.joined) return 0;
    if (++client->sequence == 0) client->sequence = 1;
    *sequence = client->sequence;
    put(client, message, now_us);
    return *sequence;
}

static uint32_t put_input(tw_client *client, tw_pending_input order, uint64_t now_us) {
    Tileward__Point destination = tw_wire_point(order.destination);
    Tileward__Input input = TILEWARD__INPUT__INIT;
    input.tick = order.tick;
    input.epoch = client->state.epoch;
    input.x = order.heading.x;
    input.y = order.heading.y;
    input.jump = order.jump;
    input.destination = order.routed ? &destination : NULL;
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_INPUT;
    message.input = &input;
    if (!put_numbered(client, &message, &input.sequence, now_us)) return 0;
    order.sequence = client->state.sent_sequence = input.sequence;
    tw_vec_push(&client->predictor.pending, order);
    return order.sequence;
}

void tw_client_steer(tw_client *client, tw_point heading, bool jump, uint64_t tick,
                     uint64_t now_us) {
    put_input(client, (tw_pending_input){.tick = tick, .heading = heading, .jump = jump}, now_us);
}

uint32_t tw_client_go(tw_client *client, tw_point destination, uint64_t tick, uint64_t now_us) {
    tw_pending_input order = {.tick = tick, .routed = true, .destination = destination};
    return put_input(client, order, now_us);
}

uint32_t tw_client_act(tw_client *client, const tw_client_action *action, uint64_t now_us) {
    Tileward__Point aim = tw_wire_point(action->aim);
    Tileward__Action body = TILEWARD__ACTION__INIT;
    body.epoch = client->state.epoch;
    if (action->ability) {
        body.ability_case = TILEWARD__ACTION__ABILITY_NAME;
        body.name = (char *)action->ability;
    } else {
        body.ability_case = TILEWARD__ACTION__ABILITY_NUMBER;
        body.number = action->number;
    }
    body.target = action->target;
    body.aim = action->target ? NULL : &aim;
    body.seen_tick = action->seen_tick;
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_ACTION;
    message.action = &body;
    return put_numbered(client, &message, &body.sequence, now_us);
}

uint32_t tw_client_command(tw_client *client, const tw_client_order *order, uint64_t now_us) {
    Tileward__Point cell = tw_wire_point(order->cell);
    Tileward__Order body = TILEWARD__ORDER__INIT;
    body.entity = order->entity;
    body.command = order->command;
    body.cell = order->target ? NULL : &cell;
    body.target = order->target;
    body.purpose = (char *)order->purpose;
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_ORDER;
    message.order = &body;
    return put_numbered(client, &message, &body.sequence, now_us);
}

uint32_t tw_client_say(tw_client *client, Tileward__Scope scope, const char *text,
                       uint64_t now_us) {
    Tileward__Say body = TILEWARD__SAY__INIT;
    body.scope = scope;
    body.text = (char *)text;
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_SAY;
    message.say = &body;
    return put_numbered(client, &message, &body.sequence, now_us);
}

uint32_t tw_client_send(tw_client *client, const char *name, const char *json, uint64_t now_us) {
    Tileward__Custom body = TILEWARD__CUSTOM__INIT;
    body.name = (char *)name;
    body.json = (char *)json;
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_CUSTOM;
    message.custom = &body;
    return put_numbered(client, &message, &body.sequence, now_us);
}

uint32_t tw_client_look(tw_client *client, const tw_client_camera *camera, uint64_t now_us) {
    Tileward__Point at = tw_wire_point(camera ? camera->at : (tw_point){0});
    Tileward__Camera body = TILEWARD__CAMERA__INIT;
    if (camera) {
        body.at = &at;
        body.span = camera->span;
        body.zoomed_out = camera->zoomed_out;
    }
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_CAMERA;
    message.camera = &body;
    return put_numbered(client, &message, &body.sequence, now_us);
}

uint32_t tw_client_paint(tw_client *client, uint32_t canvas, tw_rect cells, uint32_t gid,
                         uint64_t now_us) {
    Tileward__Area area = tw_wire_area(cells);
    Tileward__Paint body = TILEWARD__PAINT__INIT;
    body.layer = canvas;
    body.cells = &area;
    body.gid = gid;
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_PAINT;
    message.paint = &body;
    return put_numbered(client, &message, &body.sequence, now_us);
}

uint32_t tw_client_pick(tw_client *client, uint32_t canvas, tw_rect cells, uint64_t now_us) {
    Tileward__Area area = tw_wire_area(cells);
    Tileward__Pick body = TILEWARD__PICK__INIT;
    body.layer = canvas;
    body.cells = &area;
    Tileward__ClientMessage message = TILEWARD__CLIENT_MESSAGE__INIT;
    message.body_case = TILEWARD__CLIENT_MESSAGE__BODY_PICK;
    message.pick = &body;
    return put_numbered(client, &message, &body.sequence, now_us);
}

void tw_client_request_figures(tw_client *client, uint64_t now_us) {
    if (client->state.joined) request(client, TILEWARD__REQUEST__REQUEST_FIGURES, now_us);
}

void tw_client_request_check(tw_client *client, uint64_t now_us) {
    if (client->state.joined) request(client, TILEWARD__REQUEST__REQUEST_CHECKSUM, now_us);
}

tw_body tw_client_predict(const tw_client *client, uint64_t tick) {
    const tw_mirror *mirror = &client->mirror;
    if (!mirror->map || client->health != SOUND || !client->state.entity) return client->state.body;
    return tw_predictor_run(&client->predictor, mirror, client->state.body, tick);
}

const tw_client_state *tw_client_status(const tw_client *client) {
    return &client->state;
}

const tw_tether *tw_client_tether(const tw_client *client) {
    return &client->tether;
}

const tw_mirror *tw_client_mirror(const tw_client *client) {
    return &client->mirror;
}
