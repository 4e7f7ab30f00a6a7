/* What the parts of the installed interface share: library.c for the connection and playing, and
 * library_world.c and library_strategy.c for reading the world. */
#pragma once
#include "c/client.h"
#include "c/include/tileward.h"

struct tileward_client {
    tw_client *inner;
    tileward_config config; /* Its texts are not kept. */
    tw_terrain_cache cache;
    tw_error error;
    tileward_point heading; /* As last given, until a destination is. */
};

static inline tw_point tw_facade_inner(tileward_point point) {
    return (tw_point){point.x, point.y};
}

static inline tileward_point tw_facade_outer(tw_point point) {
    return (tileward_point){point.x, point.y};
}

static inline const char *tw_facade_text(const char *text) {
    return text ? text : "";
}

static inline const tw_mirror *tw_facade_mirror(const tileward_client *client) {
    return tw_client_mirror(client->inner);
}

tileward_entity tw_facade_entity(const tileward_client *client, const Tileward__Look *look,
                                 tw_point position);

/* One that is in a slot. */
tileward_entity tw_facade_occupant(const tileward_client *client, const tw_mirror_entity *entity);

/* Where a marcher or a holding is on a tick. False if that is not known. */
bool tw_facade_locate(const tileward_client *client, uint64_t id, uint64_t tick, tw_point *out);
