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

/* The map that players join if they name none. */
tw_listing tw_roster_first(const tw_roster *roster);

void tw_roster_archive(tw_archive *archive, tw_roster *roster);
