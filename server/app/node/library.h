/* What a node has read of the cluster's maps. It keeps each as its file had it, whether or not it
 * runs it: so it can take one over at once, make instances of it, and say if it differs. Files are
 * read on a thread of their own. Zeroed but for `config`, it is empty. */
#pragma once
#include "app/node/fingerprint.h"
#include "cluster/directory.h"
#include "world/contact/link.h"

typedef struct {
    char *name;
    json_t *origin; /* As in tw_lease. */
    tw_config config;
    tw_world *world; /* It is never stepped. NULL if the files cannot be read. */
    uint64_t map_hash;
    tw_fingerprint fingerprint;
    tw_error failure;
    uint64_t read_ns;
    tw_fingerprint sought; /* The cluster's, when it was read. */
} tw_volume;

typedef struct {
    const tw_config *config;
    json_t *paths; /* Of the config's maps, by name, in order. */
    TW_VEC(tw_volume *) volumes;
    tw_table places;                   /* In that, from 1, by tw_name. */
    struct tw_volume_reading *reading; /* That under way, or NULL. */
    TW_VEC(tw_world *) worlds;         /* For tw_library_atlas. */
} tw_library;

/* Reads a map and its rules, on any thread. `name` may be NULL for the file's own, and `origin` for
 * the server's settings. On failure too, *out is set. */
tw_status tw_volume_read(const tw_config *config, const char *path, const char *name,
                         json_t *origin, tw_volume **out, tw_error *err);
void tw_volume_destroy(tw_volume *volume);

/* Reads the config's maps, and waits for that. */
tw_status tw_library_load(tw_library *library, tw_error *err);
void tw_library_clear(tw_library *library);

/* Takes over a volume, in place of any of its name. */
void tw_library_add(tw_library *library, tw_volume *volume);

/* What the node would run as that map or instance. NULL if it has yet to be read. It lasts until
 * the library next changes. */
const tw_volume *tw_library_find(const tw_library *library, const tw_directory *directory,
                                 const tw_lease *lease);

/* Call often. It reads maps that are new to the cluster, and now and then those in which the node
 * differs from it. Returns whether the offers may have changed. */
bool tw_library_tend(tw_library *library, const tw_directory *directory, bool is_fresh);

/* As in tw_node. The caller owns it. */
json_t *tw_library_offers(const tw_library *library);

/* Those of the cluster's maps that it has. It lasts until the library next changes. */
tw_atlas tw_library_atlas(tw_library *library, const tw_directory *directory);
