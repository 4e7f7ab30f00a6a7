/* The inside of a node, for node.c and the files that work for it. */
#pragma once
#include "app/node/library.h"
#include "app/node/tenure.h"
#include "app/server.h"
#include "cluster/cluster.h"

#define TW_EACH_PART(part, call)                                                                   \
    for (const tw_part *const *part = tw_parts; *part; part++)                                     \
        if ((*part)->call)

/* A map.move that has yet to be answered. */
typedef struct tw_awaited_move tw_awaited_move;

struct tw_station {
    char *name, *address, *websocket;
    tw_cluster *cluster;
    tw_library library;
    tw_tenure tenure;

    bool joined;
    uint64_t joined_ns, sessions_lost;
    uint64_t sound_ns; /* When saving was last seen not to be failing. */
    tw_error trouble;  /* Why it has no session, or must give it up; "" if neither is so. */

    /* steering.c */
    bool has_news;     /* Its part of the plan is to be worked out again. */
    bool awaits_maps;  /* Free ones are to come to it. */
    bool handing_over; /* It is draining, and there are maps on their way to other nodes. */
    bool reserving;
    uint64_t reserved;   /* 1 more than the number before a block of instances' numbers; or 0. */
    json_t *shunned;     /* By name, maps that it could not open, and until when by uv_hrtime. */
    json_t *differences; /* By name, maps in which it differs from the cluster, and how. */

    /* cluster_methods.c */
    struct tw_loading {
        const char *map; /* That which map.load is waiting for, or NULL. */
        bool is_dropped; /* What map.unload waits for. */
        tw_status status;
        tw_error failure;
    } loading;
    TW_VEC(tw_awaited_move *) moves;
};

/* node.c */

/* The tick that the cluster's clock has reached by then. */
uint64_t tw_station_tick(const tw_server *server, uint64_t now_ns);

/* tw_node_input, for one that cannot fail. */
void tw_node_tell(tw_server *server, const char *name, json_t *params);

/* steering.c */

/* Does the node's part of the plan, and keeps what the cluster knows of the node up to date. */
void tw_station_steer(tw_server *server);

/* As in tw_node. The caller owns it. */
json_t *tw_station_offers(struct tw_station *station);

/* cluster_methods.c */

/* Answers each map.move that has come about or been overtaken; or all, if they are `abandoned`. */
void tw_station_answer_moves(tw_server *server, bool abandoned);
