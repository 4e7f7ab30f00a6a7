/* What the two halves of the installed interface share: library.c for the connection and playing,
 * and library_world.c for reading the world. */
#pragma once
#include "c/client.h"
#include "c/include/tileward.h"

struct tileward_client {
    tw_client *inner;
    tileward_config config; /* Its texts are not kept. */
    tw_terrain_cache cache;
    tw_error error;
};

static inline tw_point tw_facade_inner(tileward_point point) {
    return (tw_point){point.x, point.y};
}

static inline tileward_point tw_facade_outer(tw_point point) {
    return (tileward_point){point.x, point.y};
}

tileward_entity tw_facade_entity(const tileward_client *client, const tw_mirror_entity *entity);
