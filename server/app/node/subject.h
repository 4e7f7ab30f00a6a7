/* What a control call needs that only another node of the cluster may have. */
#pragma once
#include "app/server.h"

typedef struct {
    const tw_method *method; /* NULL if this node has none of that name. */
    bool is_of_game;         /* Otherwise it is about this process, and is simply run. */
    bool lacks_map;          /* It is a method of the rules, and does not say whose. */
    bool map_is_unknown;     /* It names one that is neither here nor in the directory. */
    /* At most one of these is set. The name lasts until the directory or the request changes. */
    const char *map;
    tw_player_id player;
} tw_subject;

/* The request must have a `method`. */
tw_subject tw_subject_of(tw_server *server, const json_t *request);
