/* A cluster's maps and instances, those that run here included, as its game has been told of them.
 * Zeroed, it is that of a server which is on its own. */
#pragma once
#include "base/archive.h"

typedef struct {
    bool shared; /* The realm is a node's. */
    /* Oldest first: objects of `name`, the `node` that holds it if one does, and an instance's
     * `instance` number and `source`. */
    json_t *maps;
    json_t *by_name;
    uint64_t last_instance_number; /* The highest that this node may give out. */
    uint32_t tick_rate;            /* For a node that has no world to count ticks by. */
    json_t *condemned; /* By name, instances elsewhere that are to be ended, and their numbers. */
} tw_roster;

/* What it says of one map. Its text lasts until the roster is next set. */
typedef struct {
    const char *name; /* NULL if there is no such map. */
    const char *node; /* NULL if it is between nodes. */
    uint64_t instance;
    const char *source; /* NULL unless it is an instance. */
} tw_listing;

void tw_roster_clear(tw_roster *roster);

/* Takes a reference to `maps`. */
void tw_roster_set(tw_roster *roster, json_t *maps);

tw_listing tw_roster_find(const tw_roster *roster, const char *name);

/* By its place in `maps`. */
tw_listing tw_roster_at(const tw_roster *roster, size_t index);

/* The map that players join if they name none. */
tw_listing tw_roster_first(const tw_roster *roster);

/* The first asks for an instance on another node to be ended. The second moves all such to a list,
 * as objects of `map` and `instance`. */
void tw_roster_condemn(tw_roster *roster, tw_listing instance);
void tw_roster_take_condemned(tw_roster *roster, json_t *list);

void tw_roster_archive(tw_archive *archive, tw_roster *roster);
