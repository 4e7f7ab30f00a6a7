/* A Tileward client that does no I/O and reads no clock: the game gives it the bytes that arrive
 * and the time, from any steady clock, and sends the bytes that it makes. Use it from one thread.
 */
#pragma once
#include "base/error.h"
#include "c/belongings.h"
#include "c/briefing.h"
#include "c/clock.h"
#include "c/mirror.h"
#include "c/tether.h"
#include "motion/body.h"

typedef struct tw_client tw_client;

typedef struct {
    tw_tether_config tether;
    tw_terrain_cache *cache; /* May be NULL. Must outlive the client. */
    bool glance;             /* Keep no mirror and no clock: follow only what is the player's. */
    tw_mirror_hooks hooks;

    /* Each may be NULL, and is given the hooks' context. All but the first work with no mirror.
     * They may send, but not receive, and what they are given lasts for the call. */
    void (*on_notice)(void *context, const char *text);
    void (*on_result)(void *context, const Tileward__Result *result);
    void (*on_chat)(void *context, const Tileward__Chat *chat);
    void (*on_custom)(void *context, const char *name, const char *json);
} tw_client_config;

typedef struct {
    bool joined;             /* The rest, but for `reason`, means nothing until this is set. */
    uint64_t tick;           /* The last that the server has sent. */
    uint64_t entity;         /* 0 for a watcher or a commander. */
    tw_body body;            /* As of `tick`; or, with no mirror, of the last acknowledgement. */
    uint32_t health, status; /* The latter has bits of Tileward__Status. */
    bool routed;             /* The server is steering it to a destination. */
    tw_briefing briefing;
    tw_belongings belongings;
    uint32_t sent_sequence, acked_sequence; /* Of inputs. */
    uint32_t epoch;
    uint64_t checks, mismatches, resyncs;
    uint64_t moves; /* To another map, on one connection. */
    Tileward__Role role;
    bool roaming;         /* What it sees follows the camera, and not the body. */
    tw_point camera;      /* As last reported, which may be a second after the client moved it. */
    uint32_t camera_puts; /* Times that the server has moved it unasked, resets included. */
    uint32_t span;
    bool zoomed_out;
    struct {
        uint32_t tick_us, longest_tick_us, players;
    } figures;
    Tileward__Reason reason; /* Of the server's Goodbye, if it has said one. */
    tw_clock clock;
} tw_client_state;

typedef struct {
    const char *ability; /* Its name; or NULL, to give its number. */
    uint32_t number;
    uint64_t target; /* Or 0, to aim at `aim`. */
    tw_point aim;
    uint64_t seen_tick; /* The tick that the player was shown, or 0 for now. */
} tw_client_action;

typedef struct {
    tw_point at;
    uint32_t span; /* In chunks, and odd; or 0 for the most that the rights allow. */
    bool zoomed_out;
} tw_client_camera;

typedef struct {
    uint64_t entity;
    Tileward__Command command;
    tw_point cell;
    uint64_t target;     /* In place of the cell, unless it is 0. */
    const char *purpose; /* May be NULL. */
} tw_client_order;

/* The first output is the Hello. */
tw_client *tw_client_create(const tw_client_config *config, uint64_t now_us);
void tw_client_destroy(tw_client *client);

/* Takes any number of bytes from the server. Fails once the connection is over: on a Goodbye, whose
 * reason and text the error gives, or on bytes that are not the protocol. If the mirror is found to
 * be wrong, that is counted and mended with a resync. */
tw_status tw_client_receive(tw_client *client, tw_bytes bytes, uint64_t now_us, tw_error *err);

/* Call when the connection is over, or an attempt at one has failed. False means that all is over.
 * Otherwise connect to the tether's address after *wait_us, and send the output, which is a Hello.
 * The client is not `joined` until the server answers; it keeps its mirror meanwhile. */
bool tw_client_resume(tw_client *client, uint64_t now_us, uint64_t *wait_us);

/* Says that the player is going on purpose, so that its body need not wait for it. Send the output,
 * and then close the connection. */
void tw_client_leave(tw_client *client, uint64_t now_us);

/* Call a few times a second at least, and while connecting too. It keeps the connection alive and
 * the clock in step. Fails if the server has fallen silent, so that the connection is over. */
tw_status tw_client_update(tw_client *client, uint64_t now_us, tw_error *err);

/* What is to be sent. Remove from it what has been. */
tw_buffer *tw_client_output(tw_client *client);

/* Sends a heading, and perhaps a jump, for `tick`. To be predicted exactly, name
 * tw_clock_input_tick; for the least delay, name 0. Does nothing until the client has joined. */
void tw_client_steer(tw_client *client, tw_point heading, bool jump, uint64_t tick,
                     uint64_t now_us);

/* Each of these five returns the sequence number that its Result will have, or 0 if the client has
 * not joined. A destination that another input replaces gets no result, nor does a custom message
 * that is accepted. `json` may be NULL. */
uint32_t tw_client_go(tw_client *client, tw_point destination, uint64_t tick, uint64_t now_us);
uint32_t tw_client_act(tw_client *client, const tw_client_action *action, uint64_t now_us);
uint32_t tw_client_command(tw_client *client, const tw_client_order *order, uint64_t now_us);
uint32_t tw_client_say(tw_client *client, Tileward__Scope scope, const char *text, uint64_t now_us);
uint32_t tw_client_send(tw_client *client, const char *name, const char *json, uint64_t now_us);

/* So do these, which need the briefing's rights. With no `camera`, the view goes back to the body.
 * A `canvas` is a place among the rights' canvases. */
uint32_t tw_client_look(tw_client *client, const tw_client_camera *camera, uint64_t now_us);
uint32_t tw_client_paint(tw_client *client, uint32_t canvas, tw_rect cells, uint32_t gid,
                         uint64_t now_us);
uint32_t tw_client_pick(tw_client *client, uint32_t canvas, tw_rect cells, uint64_t now_us);

/* Asks the server what the mirror should hold, up to four times a second. */
void tw_client_request_check(tw_client *client, uint64_t now_us);

/* Has the figures in the state renewed, if they are offered. Up to twice a second. */
void tw_client_request_figures(tw_client *client, uint64_t now_us);

/* Where the client's own body will be at the end of `tick`, given the inputs not yet acknowledged.
 * It is exact unless one of those arrives late or the server interferes. On a route, the body keeps
 * its heading until the server turns it; and a blocker that is no wall counts once it is felt. */
tw_body tw_client_predict(const tw_client *client, uint64_t tick);

const tw_client_state *tw_client_status(const tw_client *client);
const tw_tether *tw_client_tether(const tw_client *client);
const tw_mirror *tw_client_mirror(const tw_client *client);
