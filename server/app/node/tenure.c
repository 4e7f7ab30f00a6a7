#include "app/node/tenure.h"

#include "app/node/opening.h"
#include "app/node/share.h"
#include "app/node/station.h"
#include "base/log.h"
#include "base/time.h"
#include "save/pages.h"

enum { OPENINGS_PER_TICK = TW_INSTANCE_OPENINGS_PER_TICK };

/* How long answers wait for an instance to open, and how long a node keeps off a map that it could
 * not open. */
static const uint64_t CLAIM_PATIENCE_NS = 30 * TW_NS_PER_S, SHUN_NS = 30 * TW_NS_PER_S;

typedef enum {
    CLAIMED, /* An instance that was planned here, whose name may turn out to be another's. */
    TAKEN,
    OPEN,
    CLOSED, /* The next commit releases it. */
    ENDED,  /* The next commit deletes its lease. */
    GONE,   /* Kept until the directory is sure to say so too. */
} holding_state;

typedef struct tw_holding_of_map {
    char *map;
    uint64_t instance;
    int64_t epoch; /* 0 until the directory has shown it. */
    holding_state state;
    bool is_new; /* It is an instance that was planned here. */
    bool has_ended;
    uint64_t since_ns, since_tick;
    uint64_t commit;     /* That which claims it or gives it up. */
    uint64_t written_ns; /* When that was known to be on disk; 0 until then. */

    enum { UNREAD, READING, READ } reading;
    bool fetching;
    tw_buffer record; /* An instance's, if it was planned elsewhere. */
    tw_status read_status;
    tw_error read_failure;

    uint64_t map_hash;
    tw_fingerprint fingerprint;
    bool announces; /* The next commit says that it is open, and with that fingerprint. */
} holding;

static void destroy_holding(holding *it) {
    tw_vec_clear(&it->record);
    free(it->map);
    free(it);
}

void tw_tenure_clear(tw_tenure *tenure) {
    TW_EACH (it, &tenure->holdings) destroy_holding(*it);
    tw_vec_clear(&tenure->holdings);
}

static holding *add(tw_tenure *tenure, const char *map, uint64_t instance, holding_state state) {
    holding *it = tw_alloc(1, sizeof *it);
    *it = (holding){tw_strdup(map), instance, .state = state, .since_ns = uv_hrtime()};
    tw_vec_push(&tenure->holdings, it);
    return it;
}

static holding *find(const tw_tenure *tenure, const char *map) {
    TW_EACH (it, &tenure->holdings)
        if ((*it)->state <= OPEN && strcmp((*it)->map, map) == 0) return *it;
    return NULL;
}

static tw_instance *instance_of(const tw_tenure *tenure, const holding *it) {
    tw_instance *instance = tw_instance_named(&tenure->server->game.realm, it->map);
    return instance && instance->number == it->instance ? instance : NULL;
}

static tw_world *world_of(const tw_tenure *tenure, const holding *it) {
    tw_world *world = NULL;
    tw_realm_find_world(&tenure->server->game.realm, it->map, &world, &(tw_error){0});
    return world;
}

static void give_up(tw_tenure *tenure, holding *it, holding_state state) {
    it->state = state;
    it->has_ended = state == ENDED;
    it->written_ns = 0;
    tw_game_drop_coming(&tenure->server->game, it->map);
    tw_store_release(tenure->server->data.store, it->map, NULL);
    tenure->server->data.ledger.awaited = true;
}

/* What has ended here is left out at once, so that its name is free. */
static void tell_game(const tw_tenure *tenure) {
    const tw_directory *directory = tw_node_directory(tenure->server);
    tw_table ended = {0};
    TW_EACH (it, &tenure->holdings)
        if ((*it)->has_ended) tw_table_put(&ended, (uint64_t)(*it)->epoch, *it);
    json_t *maps = json_array();
    TW_EACH (lease, &directory->leases) {
        if (lease->orphaned || tw_table_get(&ended, (uint64_t)lease->epoch)) continue;
        json_array_append_new(
            maps, json_pack("{s:s, s:s*, s:o*, s:s*}", "name", lease->map, "node",
                            lease->holder ? lease->holder->name : NULL, "instance",
                            lease->instance ? json_integer((json_int_t)lease->instance) : NULL,
                            "source", lease->instance ? lease->source : NULL));
    }
    tw_table_clear(&ended);
    if (!json_equal(maps, tenure->server->game.realm.roster.maps))
        tw_node_tell(tenure->server, "roster.set", json_pack("{s:O}", "maps", maps));
    json_decref(maps);
}

static void note_lease(const tw_tenure *tenure, holding *it, const tw_lease *lease) {
    it->state = TAKEN;
    it->epoch = lease->epoch;
    it->since_ns = uv_hrtime();
    /* Its last holder may have got as far as this, and no map's time may run backwards. */
    it->since_tick = it->is_new ? 0 : tw_station_tick(tenure->server, it->since_ns);
}

static void settle_claim(tw_tenure *tenure, holding *it, const tw_directory *directory) {
    const tw_lease *lease = tw_directory_lease(directory, it->map);
    if (lease && lease->holder == directory->self && lease->instance == it->instance) {
        note_lease(tenure, it, lease);
        return;
    }
    it->state = GONE;
    tw_error why;
    tw_error_set(&why, (tw_place){0}, "the name %s is taken", it->map);
    tw_share_note_failure(tenure->server, it->instance, TW_ERR_BLOCKED, &why);
    if (instance_of(tenure, it))
        tw_node_tell(tenure->server, "instance.refuse",
                     json_pack("{s:s, s:s}", "name", it->map, "reason", why.message));
}

static void note_endings(tw_tenure *tenure) {
    size_t open = 0;
    TW_EACH (it, &tenure->holdings) open += (*it)->state == OPEN;
    bool has_all_worlds = open == tenure->server->game.realm.worlds.count, any = false;
    TW_EACH (each, &tenure->holdings) {
        holding *it = *each;
        bool is_in_game = it->state == OPEN || (it->state < OPEN && it->is_new);
        if (!is_in_game || (it->instance ? instance_of(tenure, it) != NULL
                                         : has_all_worlds || world_of(tenure, it)))
            continue;
        give_up(tenure, it, ENDED);
        any = true;
    }
    if (any) tell_game(tenure);
}

void tw_tenure_follow(tw_tenure *tenure) {
    const tw_cluster_view *view = tw_cluster_state(tenure->server->station->cluster);
    const tw_directory *directory = &view->directory;
    note_endings(tenure);
    tw_table known = {0};
    size_t kept = 0;
    TW_EACH (each, &tenure->holdings) {
        holding *it = *each;
        bool is_shown = it->written_ns && it->written_ns < view->surveyed_ns;
        if (it->state == CLAIMED && is_shown) settle_claim(tenure, it, directory);
        if (it->state == GONE && is_shown && !it->fetching) {
            destroy_holding(it);
            continue;
        }
        if (it->read_status == TW_ERR_SYSTEM && it->reading == READ && !it->fetching)
            it->reading = UNREAD;
        tw_table_put(&known, tw_name_of(it->map), it);
        tenure->holdings.items[kept++] = it;
    }
    tenure->holdings.count = kept;
    TW_EACH (lease, &directory->leases) {
        if (lease->holder != directory->self) continue;
        if (!tw_table_get(&known, tw_name_of(lease->map)))
            note_lease(tenure, add(tenure, lease->map, lease->instance, TAKEN), lease);
        const tw_instance *instance = tw_instance_named(&tenure->server->game.realm, lease->map);
        if (lease->ending && instance && instance->number == lease->instance && !instance->ending)
            tw_node_tell(tenure->server, "instance.end", json_pack("{s:s}", "name", lease->map));
    }
    tw_table_clear(&known);
    tell_game(tenure);
}

static void note_read(holding *it, tw_status status, const tw_error *err) {
    if (status == TW_OK) return;
    it->read_status = status;
    it->read_failure = *err;
}

static void on_held(void *context, tw_status status, const tw_error *err) {
    ((holding *)context)->reading = READ;
    note_read(context, status, err);
}

static void on_fetched(void *context, tw_status status, tw_bytes value, const tw_error *err) {
    holding *it = context;
    it->fetching = false;
    it->record.count = 0;
    if (status == TW_OK) tw_buffer_append(&it->record, value.data, value.size);
    note_read(it, status, err);
}

static void start_reading(const tw_tenure *tenure, holding *it) {
    tw_store *store = tenure->server->data.store;
    it->read_status = tw_store_hold(store, it->map, on_held, it, &it->read_failure);
    it->reading = it->read_status == TW_OK ? READING : READ;
    if (!it->instance || it->is_new) return;
    it->fetching = true;
    tw_store_fetch(store, tw_save_instance_id(it->instance, (uint8_t[8]){0}), on_fetched, it);
}

/* A failure of the database is tried again after the next survey. */
static bool is_ready(const tw_tenure *tenure, const holding *it) {
    tw_server *server = tenure->server;
    const tw_realm *realm = &server->game.realm;
    bool has_namesake = !it->is_new && tw_instance_named(realm, it->map);
    if (it->reading != READ || it->fetching || it->read_status == TW_ERR_SYSTEM || has_namesake ||
        realm->tick < it->since_tick || tw_game_is_unpacking(&server->game, it->map))
        return false;
    bool ready = true;
    TW_EACH_PART(part, may_open) ready &= (*part)->may_open(server, it->since_ns);
    return ready;
}

static void fail(tw_tenure *tenure, holding *it, tw_status status, const tw_error *err) {
    struct tw_station *station = tenure->server->station;
    struct tw_loading *loading = &station->loading;
    bool is_loading = loading->map && strcmp(loading->map, it->map) == 0;
    bool is_void = it->is_new || it->read_status == TW_ERR_NOT_FOUND;
    give_up(tenure, it, is_void || is_loading ? ENDED : CLOSED);
    if (is_loading) loading->status = tw_fail(&loading->failure, status, "%s", err->message);
    if (it->is_new) tw_share_note_failure(tenure->server, it->instance, status, err);
    if (is_void || is_loading) return;
    if (json_object_get(station->library.paths, it->map)) tenure->failure = *err;
    tw_log(TW_LOG_ERROR, "this node cannot open map %s, and leaves it to others: %s", it->map,
           err->message);
    json_object_set_new(station->shunned, it->map,
                        json_integer((json_int_t)uv_hrtime() + (json_int_t)SHUN_NS));
    station->has_news = true;
}

static void stamp(const tw_tenure *tenure, holding *it, const tw_world *world) {
    const tw_stage *stage = tw_game_stage(&tenure->server->game, world);
    if (!it->instance)
        it->fingerprint = tw_fingerprint_of(it->map_hash, stage->rules, &stage->config);
    it->announces = tenure->server->data.ledger.awaited = true;
}

static void try_to_open(tw_tenure *tenure, holding *it) {
    tw_server *server = tenure->server;
    const tw_directory *directory = tw_node_directory(server);
    const tw_lease *lease = tw_directory_lease(directory, it->map);
    if (!lease) return; /* Only by hand; and the fence will say so. */
    const tw_volume *volume = tw_library_find(&server->station->library, directory, lease);
    if (!volume && tw_directory_lease(directory, lease->source) && server->station->library.reading)
        return;
    tenure->openings++;
    if (!tw_game_coming_world(&server->game, it->map)) it->map_hash = volume ? volume->map_hash : 0;
    tw_error err = it->read_failure;
    tw_status status = it->read_status;
    if (it->is_new)
        status = tw_open_planned(server, lease, volume, &err);
    else if (status == TW_OK)
        status = tw_open_taken(server, lease, volume, tw_buffer_bytes(&it->record), &err);
    if (status == TW_NOT_YET) return;
    if (status != TW_OK) {
        fail(tenure, it, status, &err);
        return;
    }
    tw_store_release(server->data.store, it->map, TW_PAGE_KIND);
    it->state = OPEN;
    stamp(tenure, it, world_of(tenure, it));
    if (!it->instance && *lease->fingerprint &&
        strcmp(lease->fingerprint, it->fingerprint.text) != 0)
        tw_log(TW_LOG_WARNING, "map %s is not as it last ran: this node differs in its %s", it->map,
               tw_fingerprint_difference(lease->fingerprint, it->fingerprint.text));
}

/* So whoever has made an instance can use it as soon as it is told the name. */
static void withhold_answers(const tw_tenure *tenure) {
    uint64_t first = 0, now_ns = uv_hrtime();
    TW_EACH (each, &tenure->holdings) {
        const holding *it = *each;
        if (!first && it->is_new && it->state < OPEN && now_ns - it->since_ns < CLAIM_PATIENCE_NS)
            first = it->commit;
    }
    tenure->server->data.withheld_commit = first;
}

void tw_tenure_tend(tw_tenure *tenure) {
    note_endings(tenure);
    uint64_t tick = tenure->server->game.realm.tick;
    if (tenure->opened_tick != tick) tenure->opened_tick = tick, tenure->openings = 0;
    TW_EACH (each, &tenure->holdings) {
        holding *it = *each;
        if (it->state != TAKEN) continue;
        if (it->reading == UNREAD) start_reading(tenure, it);
        if (tenure->openings < OPENINGS_PER_TICK && is_ready(tenure, it)) try_to_open(tenure, it);
    }
    withhold_answers(tenure);
}

void tw_tenure_hand_over(tw_tenure *tenure, const char *map, const char *heir) {
    holding *it = find(tenure, map);
    if (!it || (it->is_new && it->state != OPEN)) return;
    tw_log(TW_LOG_INFO, "handing map %s over to node %s", map, heir);
    if (it->state == OPEN) tw_close_for_heir(tenure->server, world_of(tenure, it));
    give_up(tenure, it, CLOSED);
}

static void claim_instances(tw_tenure *tenure, json_t *claims) {
    tw_game *game = &tenure->server->game;
    tw_table known = {0};
    TW_EACH (it, &tenure->holdings)
        if ((*it)->instance) tw_table_put(&known, (*it)->instance, *it);
    TW_EACH (each, &game->realm.instances) {
        const tw_instance *instance = *each;
        if (tw_table_get(&known, instance->number)) continue;
        holding *it = add(tenure, instance->name, instance->number, CLAIMED);
        it->is_new = true;
        it->commit = tenure->server->data.ledger.next_commit;
        json_int_t number = (json_int_t)instance->number;
        json_array_append_new(claims,
                              json_pack("{s:s, s:I, s:{s:I, s:s}}", "map", it->map, "instance",
                                        number, "origin", "instance", number, "source",
                                        tw_save_source_of(game->saver, instance)));
    }
    tw_table_clear(&known);
}

bool tw_tenure_take(tw_tenure *tenure, tw_commit *commit) {
    note_endings(tenure);
    json_t *lists[TW_LEASE_CHANGE_COUNT];
    for (int change = 0; change < TW_LEASE_CHANGE_COUNT; change++) lists[change] = json_array();
    TW_EACH (each, &tenure->holdings) {
        holding *it = *each;
        if (it->state == GONE) continue;
        json_t *row = json_pack("{s:s, s:I}", "map", it->map, "epoch", (json_int_t)it->epoch);
        if (it->epoch) json_array_append(lists[TW_LEASES_HELD], row);
        if (it->announces) {
            json_object_set_new(row, "fingerprint", json_string(it->fingerprint.text));
            json_array_append(lists[TW_LEASES_OPENED], row);
            it->announces = false;
        }
        if (it->state > OPEN) {
            json_array_append(lists[it->state == ENDED ? TW_LEASES_ENDED : TW_LEASES_RELEASED],
                              row);
            it->state = GONE;
            it->written_ns = 0;
            it->commit = tenure->server->data.ledger.next_commit;
        }
        json_decref(row);
    }
    claim_instances(tenure, lists[TW_LEASES_CLAIMED]);
    tw_roster_take_condemned(&tenure->server->game.realm.roster, lists[TW_LEASES_CONDEMNED]);
    withhold_answers(tenure);
    return tw_lease_fence(commit, tw_node_directory(tenure->server)->self->session, lists);
}

void tw_tenure_written(tw_tenure *tenure) {
    bool any = false;
    TW_EACH (each, &tenure->holdings) {
        holding *it = *each;
        if (it->written_ns || (it->state != CLAIMED && it->state != GONE)) continue;
        it->written_ns = uv_hrtime();
        any = true;
    }
    if (any) tw_node_survey(tenure->server);
}

bool tw_tenure_is_opening(const tw_tenure *tenure) {
    TW_EACH (it, &tenure->holdings)
        if ((*it)->state < OPEN) return true;
    return false;
}

void tw_tenure_note_reload(tw_tenure *tenure, const tw_world *world, const uint64_t *map_hash) {
    holding *it = find(tenure, world->map->name);
    if (!it) return;
    if (map_hash) it->map_hash = *map_hash;
    stamp(tenure, it, world);
}
