#include "net/dialogue.h"

#include "base/text.h"
#include "net/request.h"

enum {
    BYTES_PER_MESSAGE = 256, /* A longer message counts as several. */
    MAP_NAME_MAX_BYTES = 255,
    CHECKS_PER_S = 4,
    RESYNCS_PER_S = 1,
    CUSTOMS_PER_S = 20, /* Each runs the rules. */
    ORDERS_PER_S = 10,  /* Each may search for a way, too. */
    FIGURES_PER_S = 2,
    OVERVIEWS_PER_S = 1,
    STROKES_PER_S = 30,
    CELLS_PER_STROKE = 256, /* A larger one counts as several. */
};

static Tileward__Node node_at(const tw_gate *gate) {
    Tileward__Node node = TILEWARD__NODE__INIT;
    node.address = gate->address;
    node.websocket = gate->websocket;
    return node;
}

void tw_dialogue_dismiss(tw_connection *connection, const tw_farewell *farewell) {
    if (!farewell->ticket) tw_connection_drop(connection, farewell->reason, "%s", farewell->text);
    if (connection->state >= TW_PARTING) return;
    Tileward__Node node = node_at(&farewell->gate);
    Tileward__Redirect redirect = TILEWARD__REDIRECT__INIT;
    redirect.node = &node;
    redirect.ticket = farewell->ticket;
    redirect.waited_ms = farewell->waited_ms;
    Tileward__Goodbye goodbye = TILEWARD__GOODBYE__INIT;
    goodbye.reason = farewell->reason;
    goodbye.text = farewell->text;
    goodbye.redirect = &redirect;
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.goodbye = &goodbye;
    connection->hub->shared->stats.drops[farewell->reason]++;
    tw_connection_reply(connection, &message);
    tw_connection_part(connection);
}

static void reply_welcome(tw_connection *connection, Tileward__Welcome terms) {
    tw_hub *hub = connection->hub;
    const tw_gates *gates = &hub->shared->gates;
    uv_mutex_lock(&hub->shared->gates_lock);
    Tileward__Node *nodes = tw_alloc(gates->count + 1, sizeof *nodes);
    terms.nodes = tw_alloc(gates->count + 1, sizeof(Tileward__Node *));
    for (; terms.n_nodes < gates->count; terms.n_nodes++) {
        nodes[terms.n_nodes] = node_at(&gates->items[terms.n_nodes]);
        terms.nodes[terms.n_nodes] = &nodes[terms.n_nodes];
    }
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.welcome = &terms;
    tw_connection_reply(connection, &message);
    uv_mutex_unlock(&hub->shared->gates_lock);
    free(terms.nodes);
    free(nodes);
}

static void welcome(tw_connection *connection, const Tileward__Hello *hello) {
    const tw_net_config *config = &connection->hub->shared->config;
    Tileward__Welcome terms = TILEWARD__WELCOME__INIT;
    tw_error err;
    if (tw_door_identify(config->door, hello, connection->peer, connection->feed.seat,
                         &connection->login, &terms, &err) != TW_OK) {
        TW_CONNECTION_DROP(connection, UNAUTHORIZED, "%s", err.message);
        return;
    }
    connection->watches = connection->login.role == TW_ROLE_WATCHER;
    /* They would show a player that somebody hidden is there, or busy. */
    connection->gets_figures = config->public_figures || connection->login.role != TW_ROLE_PLAYER;
    terms.figures = connection->gets_figures;
    connection->feed.cache_size = hello->terrain_cache_size;
    for (size_t i = 0; i < hello->n_cached_terrain; i++)
        tw_feed_note_cached(&connection->feed, hello->cached_terrain[i]);
    tw_connection_enter(connection, TW_QUEUED);
    tw_vec_push(&connection->hub->queue, connection->feed.seat);

    terms.version = TILEWARD__VERSION__VERSION_CURRENT;
    terms.tick_rate = config->tick_rate;
    terms.silence_ms = config->silence_ms;
    terms.input_lead_ticks = config->input_lead_ticks;
    reply_welcome(connection, terms);
    free(terms.resume_key);
}

static void take_hello(tw_connection *connection, const Tileward__ClientMessage *message) {
    if (message->body_case != TILEWARD__CLIENT_MESSAGE__BODY_HELLO)
        TW_CONNECTION_DROP(connection, PROTOCOL, "the first message must be a Hello");
    else if (message->hello->version != TILEWARD__VERSION__VERSION_CURRENT)
        TW_CONNECTION_DROP(connection, VERSION,
                           "the client speaks version %u, and this server speaks %d",
                           message->hello->version, TILEWARD__VERSION__VERSION_CURRENT);
    else if (strlen(message->hello->name) > TW_NAME_MAX_BYTES ||
             !tw_text_is_plain(message->hello->name))
        TW_CONNECTION_DROP(connection, PROTOCOL,
                           "a name is up to %d bytes of UTF-8, with no control character",
                           TW_NAME_MAX_BYTES);
    else if (strlen(message->hello->map) > MAP_NAME_MAX_BYTES ||
             !tw_text_is_plain(message->hello->map))
        TW_CONNECTION_DROP(connection, REFUSED,
                           "no map is named so: a name is up to %d bytes of plain UTF-8",
                           MAP_NAME_MAX_BYTES);
    else if (message->hello->terrain_cache_size > TW_TERRAIN_CACHE_MAX)
        TW_CONNECTION_DROP(connection, PROTOCOL, "terrain_cache_size is at most %d",
                           TW_TERRAIN_CACHE_MAX);
    else
        welcome(connection, message->hello);
}

static void reply_result(tw_connection *connection, const tw_answer *answer) {
    if (connection->state != TW_QUEUED &&
        (connection->state != TW_PLAYING || !tw_connection_has_room(connection)))
        return;
    Tileward__Result result = TILEWARD__RESULT__INIT, *results[] = {&result};
    result.sequence = answer->sequence;
    result.outcome = (Tileward__Outcome)answer->outcome;
    result.reason = (char *)answer->reason;
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.results = results;
    message.n_results = 1;
    tw_connection_reply(connection, &message);
}

void tw_dialogue_answer(tw_connection *connection, const tw_answer *answer) {
    reply_result(connection, answer);
    tw_connection_flush(connection);
}

static void refuse(tw_connection *connection, const Tileward__ClientMessage *asked,
                   tw_outcome outcome, char *reason) {
    tw_text_make_plain(reason);
    reply_result(connection,
                 &(tw_answer){connection->feed.seat, tw_request_sequence(asked), outcome, reason});
}

static bool afford_stroke(tw_connection *connection, const tw_stroke *stroke) {
    return tw_hub_afford(connection->hub, &connection->stroke_allowance_us,
                         1 + tw_rect_area(stroke->cells) / CELLS_PER_STROKE, STROKES_PER_S);
}

/* What a player types may be at fault here, so a refusal does not cost the connection. */
static void take_play(tw_connection *connection, const Tileward__ClientMessage *message) {
    tw_event event;
    tw_error err;
    if (connection->watches && message->body_case != TILEWARD__CLIENT_MESSAGE__BODY_CAMERA) {
        refuse(connection, message, TW_VETOED, (char[]){"watching"});
    } else if (message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_CUSTOM &&
               !tw_hub_afford(connection->hub, &connection->custom_allowance_us, 1,
                              CUSTOMS_PER_S)) {
        tw_error_set(&err, (tw_place){0}, "more than %d custom messages a second", CUSTOMS_PER_S);
        refuse(connection, message, TW_TOO_FAST, err.message);
    } else if (message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_ORDER &&
               !tw_hub_afford(connection->hub, &connection->order_allowance_us, 1, ORDERS_PER_S)) {
        tw_error_set(&err, (tw_place){0}, "more than %d orders a second", ORDERS_PER_S);
        refuse(connection, message, TW_TOO_FAST, err.message);
    } else if (tw_request_read(message, &event, &err) != TW_OK) {
        refuse(connection, message, TW_INVALID, err.message);
    } else if (event.kind == TW_EVENT_STROKE && !afford_stroke(connection, &event.stroke)) {
        refuse(connection, message, TW_TOO_FAST, (char[]){"too much painting and picking at once"});
    } else if (!tw_connection_has_joined(connection)) {
        tw_answer answer;
        if (tw_event_is_untimely(&event, &answer)) reply_result(connection, &answer);
        tw_event_clear(&event);
    } else {
        tw_connection_emit(connection, event);
        if (event.kind != TW_EVENT_INPUT || connection->moving) return;
        connection->moving = true;
        connection->alarm_ms = 0;
    }
}

static void take_ping(tw_connection *connection, const Tileward__Ping *ping) {
    if (connection->state == TW_STALLED) return;
    Tileward__Pong pong = TILEWARD__PONG__INIT;
    pong.client_time = ping->client_time;
    pong.tick = connection->hub->tick + 1;
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.pong = &pong;
    tw_connection_reply(connection, &message);
}

static void leave(tw_connection *connection) {
    connection->may_resume = false;
    if (connection->websocket)
        tw_connection_part(
            connection); /* A browser reports a socket that ends with no close frame. */
    else
        tw_connection_close(connection);
}

/* Whether a request is within its rate, and can be answered now. */
static bool allow(tw_connection *connection, uint64_t *allowance_us, uint32_t per_s,
                  const char *what) {
    if (!tw_hub_afford(connection->hub, allowance_us, 1, per_s))
        TW_CONNECTION_DROP(connection, TOO_FAST, "more than %u %s a second", per_s, what);
    return connection->state == TW_PLAYING;
}

static void send_figures(tw_connection *connection) {
    Tileward__Figures figures = tw_figures_read(&connection->hub->shared->figures);
    Tileward__ServerMessage message = TILEWARD__SERVER_MESSAGE__INIT;
    message.figures = &figures;
    tw_connection_reply(connection, &message);
}

static void take_request(tw_connection *connection, Tileward__Request request) {
    switch (request) {
    case TILEWARD__REQUEST__REQUEST_LEAVE: leave(connection); break;
    case TILEWARD__REQUEST__REQUEST_CHECKSUM:
        if (allow(connection, &connection->check_allowance_us, CHECKS_PER_S, "checksum requests"))
            tw_connection_emit(connection, (tw_event){.kind = TW_EVENT_CHECK});
        break;
    case TILEWARD__REQUEST__REQUEST_RESYNC:
        if (allow(connection, &connection->resync_allowance_us, RESYNCS_PER_S, "resync request"))
            tw_connection_emit(connection, (tw_event){.kind = TW_EVENT_RESYNC});
        break;
    case TILEWARD__REQUEST__REQUEST_OVERVIEW:
        if (allow(connection, &connection->overview_allowance_us, OVERVIEWS_PER_S,
                  "request for the overview"))
            tw_connection_emit(connection, (tw_event){.kind = TW_EVENT_OVERVIEW});
        break;
    case TILEWARD__REQUEST__REQUEST_FIGURES:
        if (allow(connection, &connection->figures_allowance_us, FIGURES_PER_S,
                  "requests for figures") &&
            connection->gets_figures)
            send_figures(connection);
        break;
    default: TW_CONNECTION_DROP(connection, PROTOCOL, "there is no request %d", request);
    }
}

bool tw_dialogue_pay(tw_connection *connection, uint64_t count) {
    uint32_t per_s = connection->hub->shared->config.messages_per_s;
    if (tw_hub_afford(connection->hub, &connection->message_allowance_us, count, per_s))
        return true;
    TW_CONNECTION_DROP(connection, TOO_FAST, "more than %u messages a second", per_s);
    return false;
}

bool tw_dialogue_take(void *context, tw_bytes bytes) {
    tw_connection *connection = context;
    tw_hub *hub = connection->hub;
    connection->heard_ms = hub->now_ms;
    if (!tw_dialogue_pay(connection, 1 + bytes.size / BYTES_PER_MESSAGE)) return false;
    tw_arena_reset(&hub->scratch);
    const Tileward__ClientMessage *message = tw_wire_unpack(
        &tileward__client_message__descriptor, bytes, &hub->scratch, 4096 + 8 * bytes.size);
    if (!message)
        TW_CONNECTION_DROP(connection, PROTOCOL, "a message is not a valid ClientMessage");
    else if (connection->state == TW_GREETING)
        take_hello(connection, message);
    else if (message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_HELLO)
        TW_CONNECTION_DROP(connection, PROTOCOL, "a second Hello");
    else if (tw_request_is_for_game(message))
        take_play(connection, message);
    else if (message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_PING)
        take_ping(connection, message->ping);
    else if (message->body_case == TILEWARD__CLIENT_MESSAGE__BODY_REQUEST)
        take_request(connection, message->request);
    return connection->state < TW_PARTING;
}
