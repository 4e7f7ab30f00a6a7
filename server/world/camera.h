/* Seeing a map from somewhere other than one's body, or with no body at all. */
#pragma once
#include "base/archive.h"
#include "motion/geometry.h"
#include "world/types.h"

/* Zeroed, it stays with the body. */
typedef struct {
    bool free;
    tw_point at, goal;
} tw_camera;

/* Units a tick along each axis. It bounds how much terrain a client can have sent to it. */
int32_t tw_camera_speed(const tw_world *world);

/* A free one, where players start. */
tw_camera tw_camera_at_spawn(const tw_world *world);

/* Sends the camera towards `goal`; or back to the body at once, if that is NULL. An avatar that has
 * not the right, or no body to go back to, gets a result. */
void tw_camera_aim(tw_world *world, tw_avatar *avatar, uint32_t sequence, const tw_point *goal);

/* Moves a free camera, once in each step. It never leaves the map. */
void tw_camera_glide(const tw_world *world, tw_avatar *avatar);

/* The middle of what the avatar sees. */
tw_point tw_camera_focus(const tw_world *world, const tw_avatar *avatar);

/* Takes up a whole archive or part. */
void tw_camera_archive(tw_archive *archive, tw_camera *camera);
