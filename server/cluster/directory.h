/* Which nodes a cluster has, and which of them runs each map, as the database had it at one moment.
 * By the time that it is read it may be out of date: it says where to send a client, and only a
 * commit's fence says who may write. */
#pragma once
#include "base/table.h"
#include "base/vec.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct {
    int64_t session; /* New each time that a node joins, and never used twice. */
    const char *name;
    const char *address, *websocket; /* As clients reach it. The second may be "". */
    bool draining;
    bool silent; /* It has missed renewals, so it is given no more maps. */
    uint32_t players;
    /* By map name: the fingerprint of what it would run; or false, if it cannot. */
    const json_t *offers;
} tw_node;

typedef struct {
    const char *map;
    int64_t epoch;           /* Higher each time that it is taken. */
    const tw_node *holder;   /* NULL if it is free. */
    const tw_node *heir;     /* Another that an operator has chosen for it, or NULL. */
    bool open;               /* Its holder has put it in play. */
    bool pinned;             /* An operator has chosen its holder. */
    bool ending;             /* Another node has asked for the instance to end. */
    bool orphaned;           /* It is free, and no node can run it, so it counts as not in play. */
    int64_t leaver;          /* The draining session that holds it or has freed it; or 0. */
    const char *fingerprint; /* That of its last holder; "" if it has had none. */
    const json_t *origin;    /* From map.load, its `path` and any `settings`. May be NULL. */
    uint64_t instance;       /* Its number, if it is one. */
    const char *source;      /* The map that it is then a copy of; otherwise its own name. */
} tw_lease;

/* Zeroed, it is empty. */
typedef struct {
    TW_VEC(tw_node) nodes;   /* Oldest first, as are the next. */
    TW_VEC(tw_lease) leases; /* One for each map and instance. */
    const tw_node *self;
    tw_table by_map;
    json_t *rows;
} tw_directory;

/* Takes over an object of `nodes`, `offers` and `leases`, as cluster/lease.c reads them. */
void tw_directory_init(tw_directory *directory, json_t *rows, int64_t own_session);
void tw_directory_clear(tw_directory *directory);

/* Each is NULL if there is none. */
const tw_lease *tw_directory_lease(const tw_directory *directory, const char *map);
const tw_node *tw_directory_node(const tw_directory *directory, const char *name);

/* The node that has the map in play; NULL if none has just now. */
const tw_node *tw_directory_runner(const tw_directory *directory, const char *map);

/* The fingerprint of what the node would run as that map; NULL if it cannot. */
const char *tw_node_offer(const tw_node *node, const tw_lease *lease);

/* Whether it would run something other than the map's last holder did. */
bool tw_node_differs(const tw_node *node, const tw_lease *lease);
