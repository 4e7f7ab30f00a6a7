/* A way for bots to behave. A bot sees to its connection and its checks, and a play to the rest. */
#pragma once
#include "wire.h"

typedef struct tw_bot tw_bot;

typedef struct {
    double x, y; /* In tiles. */
} tw_bot_portal;

typedef struct {
    const char *name;
    uint32_t scouts;     /* The first this many bots keep a mirror, whatever the others do. If there
 are any, the others wait until the first has joined. */
    size_t memory_bytes; /* Each bot's `memory`, and what all share. Both start as zeroes. */
    size_t shared_bytes;

    /* On joining, and then up to 20 times a second. `turn` comes up every --turn-ms on average. */
    void (*act)(tw_bot *bot, bool turn);

    /* These may be NULL. The first is called when a bot's mirror has moved on a few ticks. */
    void (*survey)(tw_bot *bot);
    void (*on_result)(tw_bot *bot, const Tileward__Result *result);
    void (*on_custom)(tw_bot *bot, const char *name, const char *json);
    bool (*is_busy)(const tw_bot *bot); /* The run does not end while it is. */
} tw_play;

extern const tw_play tw_walk_play, tw_siege_play, tw_conquest_play, tw_travel_play;
