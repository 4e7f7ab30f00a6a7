/* Instances: maps that are copied on demand from one in play, as its file had it. The realm's host
 * opens and closes their worlds, between steps. In a cluster, one stays planned until its node has
 * the lease of its name, and opens it. */
#pragma once
#include "realm/realm.h"

enum {
    TW_INSTANCE_MAX_NAME_BYTES = 255,
    TW_INSTANCE_MAX_DATA_BYTES = 1 << 16,
    TW_INSTANCE_FIRST_VISIT_S = 60,    /* How long it waits for its first player, at least. */
    TW_INSTANCE_OPENINGS_PER_TICK = 2, /* Each loads its rules, and spawns its objects. */
    TW_INSTANCE_CLOSINGS_PER_TICK = 4,
};

typedef struct {
    const char *name;               /* NULL to have one made up. */
    const char *of;                 /* The map to copy. */
    const char *home, *home_object; /* Where its players go when it ends; the object may be "". */
    json_t *data;                   /* For its load hook. May be NULL. */
    bool ends_when_empty;
    uint64_t linger_ticks;      /* How long it may then stand empty. */
    uint64_t first_visit_ticks; /* The same, until it has had a player. */
} tw_instance_def;

struct tw_instance {
    uint64_t number; /* From 1, and never used twice. */
    char *name, *of, *home, *home_object;
    json_t *data;
    tw_world *world; /* NULL until it has opened. */
    bool ending;     /* Its players are being sent home. */
    bool ends_when_empty;
    uint64_t linger_ticks, end_tick;
};

/* Reserves a name, and leaves the opening to tw_instances_settle. The realm owns the result. Fails
 * with TW_ERR_BLOCKED if the name is taken or the realm has all the instances that it may. */
tw_status tw_instance_plan(tw_realm *realm, const tw_instance_def *def, tw_instance **out,
                           tw_error *err);

/* Takes over an instance that was saved, as the newest. Its name must be free. */
void tw_instance_add(tw_realm *realm, tw_instance *instance);

/* Destroys one that has no world. */
void tw_instance_forget(tw_realm *realm, tw_instance *instance);

/* All but its world, exactly. Its times are in ticks. */
void tw_instance_archive(tw_archive *archive, tw_instance *instance);

/* Opens a planned instance now, between steps. On failure it is destroyed. */
tw_status tw_instance_open(tw_realm *realm, tw_instance *instance, tw_error *err);

/* For a node. The first opens a planned instance as a copy of `map`, and on failure leaves it be.
 * The others tell the backend that one has opened otherwise; or that it cannot, and destroy it. */
tw_status tw_instance_open_from(tw_realm *realm, tw_instance *instance, const char *map,
                                tw_error *err);
void tw_instance_note_opened(tw_realm *realm, const tw_instance *instance);
void tw_instance_fail(tw_realm *realm, tw_instance *instance, const char *reason);

/* NULL if there is none. */
tw_instance *tw_instance_named(const tw_realm *realm, const char *name);

/* A player is on its way, so the instance, which may be NULL, must not end for being empty yet. */
void tw_instance_expect(const tw_realm *realm, tw_instance *instance);

/* For tw_travel_settle, before it moves anyone: opens some that are planned, and closes those that
 * are over. One that is ending closes after a step with no players, in which its rules hear of the
 * last to leave. */
void tw_instances_settle(tw_realm *realm);

/* For the realm's end. */
void tw_instance_destroy(tw_instance *instance);
