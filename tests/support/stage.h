/* A world streamed to real clients in one thread, with no sockets and no clock. */
#pragma once
#include "c/client.h"
#include "stream/encoder.h"
#include "stream/feed.h"
#include "support/worlds.h"

enum { STAGE_SEATS = 16, STAGE_HEARTBEAT_TICKS = 20 };

typedef struct {
    tw_avatar *avatar; /* NULL if the seat is free. */
    tw_feed feed;
    tw_terrain_cache cache;
    tw_client *client;
    tw_buffer frame; /* What the last step sent it. */
} test_seat;

typedef struct {
    tw_world *world;
    tw_encoder *encoder;
    tw_history history;
    int32_t near_units;
    uint32_t delay_ticks, serial;
    test_seat seats[STAGE_SEATS];
} test_stage;

/* Takes over the world. Every change is sent on its own tick until the fields above say otherwise.
 */
test_stage *stage_create(tw_world *world);
void stage_destroy(test_stage *stage);

/* The seat's terrain cache lasts from one occupant to the next. */
test_seat *stage_join(test_stage *stage, uint32_t index, uint32_t cache_size);
void stage_leave(test_stage *stage, test_seat *seat);

/* Passes on the clients' inputs, steps the world, and gives each client its frame. */
void stage_step(test_stage *stage);

/* Fails unless the client's mirror is the world as its avatar should see it now. */
void stage_require_mirrored(const test_stage *stage, const test_seat *seat);
