/* One bot: a client on a socket that walks at random and, if it keeps a mirror, checks it. */
#pragma once
#include "base/histogram.h"
#include "base/outbox.h"
#include "base/random.h"
#include "c/client.h"

/* What the bots of one loop share: their orders, and the tally of what they have seen. */
typedef struct {
    uv_loop_t loop;
    const struct sockaddr *address;
    const char *map;
    double turn_chance; /* On each of a bot's turns to act. */
    tw_random random;

    uint32_t joined, failed, dropped;
    uint64_t in_walls, bytes, inputs;
    uint64_t newest_tick, newest_tick_us; /* And when it was first seen. */
    tw_histogram latency;
    tw_error first_problem;
    char read_buffer[1 << 18];
} tw_bot_hub;

enum { TW_BOT_TIMED_INPUTS = 64 };

typedef struct {
    tw_bot_hub *hub;
    tw_client *client;
    bool mirrors, connected, joined, ended;
    uint32_t direction;
    uint32_t timed_sequence, timed_epoch;  /* Inputs up to this one have been timed. */
    uint32_t sent_us[TW_BOT_TIMED_INPUTS]; /* By sequence; only differences matter. */
    uint64_t check_due_us, scanned_tick;
    tw_terrain_cache cache;
    tw_outbox outbox;
    uv_connect_t connecting;
    uv_tcp_t tcp;
} tw_bot;

/* The bot must stay in place until it has been stopped and the loop has run. */
void tw_bot_start(tw_bot *bot, tw_bot_hub *hub, uint32_t number, bool mirrors);

/* Gives the bot a turn to act. */
void tw_bot_act(tw_bot *bot, uint64_t now_us);

/* Has a bot that keeps a mirror ask for a checksum now. */
void tw_bot_check(tw_bot *bot, uint64_t now_us);

void tw_bot_stop(tw_bot *bot);

/* Frees a stopped bot's client, whose state can be read until then. */
void tw_bot_clear(tw_bot *bot);
