#include "cluster/directory.h"

#include "world/catalog.h"

static const char *text_in(const json_t *row, const char *name) {
    const char *text = json_string_value(json_object_get(row, name));
    return text ? text : "";
}

static int64_t number_in(const json_t *row, const char *name) {
    return json_integer_value(json_object_get(row, name));
}

static bool flag_in(const json_t *row, const char *name) {
    return json_is_true(json_object_get(row, name));
}

static const tw_node *node_of(const tw_directory *directory, int64_t session) {
    TW_EACH (node, &directory->nodes)
        if (node->session == session) return node;
    return NULL;
}

/* A node may refuse one instance, and still offer the map that it is a copy of. */
static const json_t *offer_of(const tw_node *node, const tw_lease *lease) {
    const json_t *own = json_object_get(node->offers, lease->map);
    return json_is_false(own) ? own : json_object_get(node->offers, lease->source);
}

/* A node that has said nothing of a map from map.load has yet to read its file. */
static bool could_be_run(const tw_directory *directory, const tw_lease *lease) {
    const tw_lease *source = tw_directory_lease(directory, lease->source);
    TW_EACH (node, &directory->nodes) {
        const json_t *offer = offer_of(node, lease);
        if (offer ? json_is_string(offer) : source && source->origin) return true;
    }
    return false;
}

static tw_lease read_lease(const tw_directory *directory, const json_t *row) {
    const json_t *origin = json_object_get(row, "origin");
    uint64_t instance = (uint64_t)number_in(origin, "instance");
    const tw_node *holder = node_of(directory, number_in(row, "holder")),
                  *heir = node_of(directory, number_in(row, "heir"));
    return (tw_lease){.map = text_in(row, "map"),
                      .epoch = number_in(row, "epoch"),
                      .holder = holder,
                      .heir = heir == holder ? NULL : heir,
                      .open = holder && flag_in(row, "open"),
                      .pinned = heir && heir == holder,
                      .ending = flag_in(row, "ending"),
                      .leaver =
                          holder && holder->draining ? holder->session : number_in(row, "left_by"),
                      .fingerprint = text_in(row, "fingerprint"),
                      .origin = json_object_get(origin, "path") ? origin : NULL,
                      .instance = instance,
                      .source = instance ? text_in(origin, "source") : text_in(row, "map")};
}

void tw_directory_init(tw_directory *directory, json_t *rows, int64_t own_session) {
    *directory = (tw_directory){.rows = rows};
    const json_t *row, *offers = json_object_get(rows, "offers");
    size_t at;
    json_array_foreach (json_object_get(rows, "nodes"), at, row)
        tw_vec_push(&directory->nodes, (tw_node){.session = number_in(row, "session"),
                                                 .name = text_in(row, "name"),
                                                 .address = text_in(row, "address"),
                                                 .websocket = text_in(row, "websocket"),
                                                 .draining = flag_in(row, "draining"),
                                                 .silent = flag_in(row, "silent"),
                                                 .players = (uint32_t)number_in(row, "players"),
                                                 .offers = json_array_get(offers, at)});
    directory->self = node_of(directory, own_session);
    json_array_foreach (json_object_get(rows, "leases"), at, row)
        tw_vec_push(&directory->leases, read_lease(directory, row));
    TW_EACH (lease, &directory->leases)
        tw_table_put(&directory->by_map, tw_name_of(lease->map), lease);
    TW_EACH (lease, &directory->leases)
        lease->orphaned = !lease->holder && !could_be_run(directory, lease);
}

void tw_directory_clear(tw_directory *directory) {
    tw_vec_clear(&directory->nodes);
    tw_vec_clear(&directory->leases);
    tw_table_clear(&directory->by_map);
    json_decref(directory->rows);
    *directory = (tw_directory){0};
}

const tw_lease *tw_directory_lease(const tw_directory *directory, const char *map) {
    return tw_table_get(&directory->by_map, tw_name_of(map));
}

const tw_node *tw_directory_node(const tw_directory *directory, const char *name) {
    TW_EACH (node, &directory->nodes)
        if (strcmp(node->name, name) == 0) return node;
    return NULL;
}

const tw_node *tw_directory_runner(const tw_directory *directory, const char *map) {
    const tw_lease *lease = tw_directory_lease(directory, map);
    return lease && lease->open ? lease->holder : NULL;
}

const char *tw_node_offer(const tw_node *node, const tw_lease *lease) {
    return json_string_value(offer_of(node, lease));
}

bool tw_node_differs(const tw_node *node, const tw_lease *lease) {
    const char *offer = tw_node_offer(node, lease);
    return offer && *lease->fingerprint && strcmp(offer, lease->fingerprint) != 0;
}
