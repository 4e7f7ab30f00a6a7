/* Seeing a map from somewhere other than one's body, or with no body at all.
 *
 * A move is paid for in the chunks that it brings into view, and a camera that owes too much waits.
 * So a jump across the map is as quick as a step, but the terrain sent each second is bounded. */
#pragma once
#include "base/archive.h"
#include "motion/geometry.h"
#include "world/types.h"

/* What a client asks to see. */
typedef struct {
    tw_point at;
    int32_t span; /* In chunks, and odd. 0 is the most allowed. */
    bool zoomed_out;
} tw_shot;

/* Zeroed, it stays with the body. */
typedef struct {
    bool free;
    bool zoomed_out; /* It is sent summaries, and holds no channel. Only a free one can be. */
    bool put;     /* The rules have moved it since the last step. What the client asks until then is
                     stale. */
    bool aimed;   /* It has yet to move to `goal`. */
    int32_t span; /* As in a shot. */
    tw_point at;
    tw_shot goal;
    uint32_t debt; /* In chunks times the tick rate. */
} tw_camera;

/* Units a tick along an axis: the pace that a camera of the widest span can keep up for ever. */
int32_t tw_camera_speed(const tw_world *world);

int32_t tw_camera_widest_span(const tw_world *world);
int32_t tw_camera_span(const tw_world *world, const tw_camera *camera);

/* A free one, where players start. */
tw_camera tw_camera_at_spawn(const tw_world *world);

/* Whether the avatar's role, its lack of a body or the rules let it have a free camera. */
bool tw_camera_may_roam(const tw_avatar *avatar);

/* For a client: sends the camera to `at`, as soon as it can pay. With NULL it goes back to the body
 * at once, or if there is none stays. An avatar that may not roam gets a result. */
void tw_camera_aim(tw_world *world, tw_avatar *avatar, uint32_t sequence, const tw_point *at);

/* For a client, likewise: how much the camera is to see while it is free. */
void tw_camera_zoom(const tw_world *world, tw_avatar *avatar, uint32_t span, bool zoomed_out);

/* For the rules: zooms in on a place at once, for nothing; or with NULL, goes back to the body,
 * which there must be. */
void tw_camera_put(tw_world *world, tw_avatar *avatar, const tw_point *at);

/* For a player's new client: back to the body, or if there is none to the widest span. */
void tw_camera_restart(tw_world *world, tw_avatar *avatar);

/* For the rules: lets a player who has a body free its camera, or takes that back. */
void tw_camera_grant(tw_world *world, tw_avatar *avatar, bool granted);

/* In each step that finds it aimed, put or in debt, or its client reset. A free camera never leaves
 * the map. */
void tw_camera_step(tw_world *world, tw_avatar *avatar);

/* The middle of what the avatar sees. */
tw_point tw_camera_focus(const tw_world *world, const tw_avatar *avatar);

/* Takes up a whole archive or part. */
void tw_camera_archive(tw_archive *archive, tw_camera *camera);
