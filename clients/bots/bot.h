/* One bot: a client on a socket that follows a play and, if it keeps a mirror, checks it. */
#pragma once
#include "base/histogram.h"
#include "base/outbox.h"
#include "base/random.h"
#include "bots/papers.h"
#include "bots/places.h"
#include "bots/play.h"
#include "bots/tunnel.h"
#include "c/client.h"

/* What the bots of one loop share: their orders, and the tally of what they have seen. */
typedef struct {
    uv_loop_t loop;
    const char *const *addresses;
    size_t address_count;
    bool websocket;
    tw_bot_places places;
    const tw_bot_portal *portals;
    size_t portal_count;
    bool ending; /* The time is up, and the last checks are being made. */
    const char *map;
    const tw_bot_papers *papers;
    double turn_chance; /* On each of a bot's turns to act. */
    const tw_play *play;
    void *shared; /* The play's. */
    /* The first bot's, from which all learn the map's shape. Its map is NULL if it did not join. */
    const tw_mirror *first_mirror;
    tw_random random;
    uint64_t now_us; /* Whenever a play is called. */

    uint32_t joined, failed, dropped;
    uint64_t in_walls, bytes, inputs;
    uint64_t orders, orders_confirmed;
    uint64_t actions, hits, deaths;       /* The play counts these. */
    uint64_t newest_tick, newest_tick_us; /* And when it was first seen. */
    tw_histogram latency, order_latency, handoff_latency;
    uint64_t longest_gap_us;
    tw_error first_problem;
    tw_framer *framer;
    tw_buffer stream, outgoing; /* For a moment, on the way through a tunnel. */
    char read_buffer[1 << 18];
} tw_bot_hub;

enum { TW_BOT_TIMED_INPUTS = 64, TW_BOT_TIMED_ORDERS = 16 };

typedef struct {
    uint32_t sequence, sent_us; /* Of the times, only differences matter. */
} tw_bot_timing;

struct tw_bot {
    tw_bot_hub *hub;
    tw_client *client;
    uint32_t number; /* From 1. */
    void *memory;    /* The play's. */
    bool mirrors, connected, joined, ended;
    enum { TW_BOT_CLOSED, TW_BOT_OPEN, TW_BOT_CLOSING } socket;
    uint64_t dial_us;                          /* When to connect again, if the socket is closed. */
    tw_bot_timing inputs[TW_BOT_TIMED_INPUTS]; /* A ring of those that are not yet acknowledged. */
    tw_bot_timing
        orders[TW_BOT_TIMED_ORDERS]; /* Those not yet answered; a sequence of 0 is free. */
    uint32_t inputs_sent, inputs_timed, epoch;
    uint64_t resets;   /* After one, no earlier order is answered. */
    uint64_t handoffs; /* Those that have been timed. */
    const tw_bot_place *place;
    tw_point known_position; /* The last that the client gave, and since when. */
    uint64_t known_tick;
    uint64_t check_due_us, scanned_tick;
    tw_terrain_cache cache;
    tw_tunnel tunnel;
    tw_outbox outbox;
    uv_connect_t connecting;
    uv_tcp_t tcp;
};

/* The bot must stay in place until it has been stopped and the loop has run. */
void tw_bot_start(tw_bot *bot, tw_bot_hub *hub, uint32_t number, bool mirrors);

/* Gives the bot a turn to act. */
void tw_bot_act(tw_bot *bot, uint64_t now_us);

/* For plays: inputs that are timed. None is sent while TW_BOT_TIMED_INPUTS are unacknowledged.
 * The second returns the sequence number that its result will have, or 0. */
void tw_bot_steer(tw_bot *bot, tw_point heading, bool jump);
uint32_t tw_bot_go(tw_bot *bot, tw_point destination);
bool tw_bot_awaits_ack(const tw_bot *bot);

/* Likewise an order, unless TW_BOT_TIMED_ORDERS are unanswered. */
void tw_bot_order(tw_bot *bot, const tw_client_order *order);

/* Where the bot reckons that it is, if no wall has been in the way since it was last told. */
tw_point tw_bot_position(const tw_bot *bot);

/* How often it has been started afresh, which stands in for any answer that it awaited. */
uint64_t tw_bot_resets(const tw_bot *bot);

/* Has a bot that keeps a mirror ask for a checksum now. */
void tw_bot_check(tw_bot *bot, uint64_t now_us);

/* Leaves the game, if it is in it. */
void tw_bot_stop(tw_bot *bot);

/* Counts the bot as dropped if it is still trying to get back in. */
void tw_bot_conclude(tw_bot *bot);

/* Frees a stopped bot's client, whose state can be read until then. */
void tw_bot_clear(tw_bot *bot);
