/* Where the parts of a cluster's node join in. A server on its own calls none of this. Each call is
 * made on the tick thread, between ticks, and any may be NULL. */
#pragma once
#include "cluster/directory.h"
#include "store/commit.h"
#include "world/world.h"

typedef struct tw_server tw_server;

typedef struct {
    /* The node is joining, at its start or after it has lost its session, and has a new store and
     * an empty game. `prepare` comes before the realm is read from the store; `join` after that,
     * once there is a session, and before any map is taken. Both may wait for the database. */
    tw_status (*prepare)(tw_server *server, tw_error *err);
    tw_status (*join)(tw_server *server, tw_error *err);

    /* The game and the store are about to be thrown away, with whatever is not saved. It follows
     * every attempt to join, however far that got. Clients that have a player or a watcher have
     * been told by then. The store is not polled again. */
    void (*leave)(tw_server *server);

    void (*before_tick)(tw_server *server);

    /* Many times a tick: after each poll of the store, and before a commit is considered. */
    void (*tend)(tw_server *server);

    /* The commit is about to be submitted; and the last that was is on disk. */
    void (*take)(tw_server *server, tw_commit *commit);
    void (*written)(tw_server *server);

    /* The directory has been read again. Pointers into the last one are stale. */
    void (*surveyed)(tw_server *server);

    /* Asked again and again of a map whose lease was held at `since_ns`, by uv_hrtime. It opens
     * once every part has said true. */
    bool (*may_open)(tw_server *server, uint64_t since_ns);

    /* After this or the next, a recording gets a checkpoint, so neither need record anything. */
    void (*opened)(tw_server *server, tw_world *world);

    /* The world is about to be saved and closed, and the next commit gives up its lease. Clients of
     * players that are still on it afterwards are told UNAVAILABLE, and the players leave. */
    void (*handing_over)(tw_server *server, tw_world *world);
} tw_part;

/* In the order in which they are called. Ends with NULL. */
extern const tw_part *const tw_parts[];
