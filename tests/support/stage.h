/* A world streamed to real clients in one thread, with no sockets and no clock. */
#pragma once
#include "c/client.h"
#include "stream/encoder.h"
#include "stream/feed.h"
#include "support/worlds.h"

enum { STAGE_SEATS = 16, STAGE_HEARTBEAT_TICKS = 20 };

typedef struct {
    tw_avatar *avatar; /* NULL if the seat is free. */
    tw_world *world;
    tw_feed feed;
    tw_terrain_cache cache;
    tw_client *client;
    tw_buffer frame; /* What the last step sent it. */
    /* A line for each result, chat, custom message and deed that it has been sent. */
    TW_VEC(char) heard;
} test_seat;

typedef struct {
    tw_world *world;
    tw_encoder *encoder;
    tw_world *annex; /* A second world, or NULL. */
    tw_encoder *annex_encoder;
    tw_guilds guilds; /* The world's, unless it came with others. */
    bool glance;      /* For those who join from now on. */
    tw_history history;
    int32_t near_units;
    uint32_t delay_ticks, serial;
    test_seat seats[STAGE_SEATS];
} test_stage;

/* Takes over the world. Every change is sent on its own tick until the fields above say otherwise.
 */
test_stage *stage_create(tw_world *world);
void stage_destroy(test_stage *stage);

/* One whose map is 64 cells square, with no walls. */
test_stage *stage_open(void);

/* The seat's terrain cache lasts from one occupant to the next. */
test_seat *stage_join(test_stage *stage, uint32_t index, uint32_t cache_size);
test_seat *stage_watch(test_stage *stage, uint32_t index);
void stage_leave(test_stage *stage, test_seat *seat);

/* Takes over a second world, and moves a seat's player to the world that it is not in. */
void stage_add_annex(test_stage *stage, tw_world *annex);
void stage_cross(test_stage *stage, test_seat *seat);

static inline tw_entity *stage_body(const test_seat *seat) {
    return tw_avatar_entity(seat->world, seat->avatar);
}

/* Whether the last step sent it these bytes. */
bool stage_mentions(const test_seat *seat, const char *text);

/* Whether the last steps of two stages sent that seat the same bytes, or both sent it none. */
bool stage_sent_alike(const test_stage *a, const test_stage *b, uint32_t seat);

/* Fails unless that is all that it has heard since the last call. */
void stage_require_heard(test_seat *seat, const char *lines);

/* Passes on the clients' inputs and actions, steps the world, and gives each client its frame. */
void stage_step(test_stage *stage);

/* Fails unless the client's mirror is the world as its avatar should see it now. */
void stage_require_mirrored(const test_stage *stage, const test_seat *seat);
