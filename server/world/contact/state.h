/* What the files of this folder share. */
#pragma once
#include "world/contact/box_index.h"
#include "world/contact/figure.h"
#include "world/contact/portal.h"
#include "world/world.h"

/* The last two are triggers: a region is fixed, and an aura is not. */
typedef enum { TW_GATE, TW_BLOCKER, TW_REGION, TW_AURA, TW_ROLE_COUNT } tw_collider_role;

typedef struct {
    tw_figure figure;
    tw_rect filed; /* Its box in the index of its role; empty while it has no effect. */
    tw_entity_id id;
    tw_collider_role role;
    tw_layer_mask mask;
    tw_point anchor; /* Where its entity was when `figure` was last moved. */
    bool round, open, transparent;
    bool dead;           /* As last noted. */
    uint16_t fence_cell; /* From 1, if it is one cell of a pass; see fence.h. */
    uint64_t rank;       /* Among its namesakes: a newer one has a higher. */

    /* Of a trigger. */
    uint64_t area;    /* Of its figure's box, as it was made. */
    tw_point shift;   /* How far it has walked on this step. */
    tw_table members; /* By id, the bodies that it was last known to hold. */
    tw_link *link;    /* NULL unless it is a portal. */
    bool matches_place;
} tw_collider;

/* An entity has one of these from when it first needs it. */
typedef struct tw_contact {
    tw_collider *collider;        /* May be NULL. */
    tw_name layer;                /* 0 for that of its kind. */
    TW_VEC(tw_collider *) within; /* The triggers that have it as a member. */
    uint64_t travel_tick;         /* When it last set out for somewhere. */
    bool leaving[TW_SIDE_COUNT];  /* It is pressing on that edge of the map. */
} tw_contact;

/* All that is needed of most bodies on most steps. It is kept apart, and small, for the cache. */
typedef struct {
    tw_rect calm;  /* Within this, the body enters and leaves no region. May be empty. */
    tw_point from; /* Where its last walk began. */
    uint32_t tick; /* The low bits of when that was. */
    bool noted;    /* It is among this step's walks. */
    bool has_collider;
} tw_stride;

typedef TW_VEC(tw_point) tw_waypoints;
typedef TW_VEC(tw_entity_id) tw_ids;

typedef struct {
    const tw_layer *layer;
    const tw_object *object;
} tw_landmark;

typedef struct {
    tw_entity_id body, trigger;
} tw_membership;

typedef struct tw_contacts {
    tw_box_index indexes[TW_ROLE_COUNT];
    TW_VEC(tw_stride) strides; /* By entity index. */
    bool has_calm;             /* Some stride may have a calm box. */
    tw_table
        named; /* Lists of the ids of fixed colliders, oldest first, by the hash of their name. */
    tw_link edges[TW_SIDE_COUNT];

    /* For the end of the next step. */
    tw_ids moved;  /* Gates and triggers that have moved, come or gone. */
    tw_ids unsure; /* Bodies whose triggers may not be those that they are in. */

    /* While an archive is read: who is in triggers that may be yet to come. */
    TW_VEC(tw_membership) promised;

    TW_VEC(tw_journey) journeys;
    size_t journeys_taken;

    /* The map's objects by all their names, from when one is first looked for. */
    TW_VEC(tw_landmark) landmarks;
    tw_table landmark_numbers; /* From 1. */

    /* Within one step. */
    TW_VEC(struct tw_walk) walks;
    tw_waypoints waypoints; /* Of all the walks. */
    TW_VEC(struct tw_trigger_crossing) crossings;

    /* Within one call. */
    tw_box_hits hits;
    tw_step_numbers steps;
    tw_found found;
    tw_waypoints way;
} tw_contacts;

static inline tw_stride *tw_stride_of(const tw_world *world, const tw_entity *entity) {
    size_t index = (size_t)(entity - world->entities.items);
    if (index >= world->contacts->strides.count)
        tw_vec_extend(&world->contacts->strides, world->entities.count);
    return &world->contacts->strides.items[index];
}

static inline bool tw_collider_is_trigger(const tw_collider *collider) {
    return collider->role >= TW_REGION;
}

/* Each makes what it returns, if need be. */
tw_contacts *tw_contacts_of(tw_world *world);
tw_contact *tw_contact_of(tw_entity *entity);

static inline tw_collider *tw_collider_of(const tw_entity *entity) {
    return entity->contact ? entity->contact->collider : NULL;
}

static inline bool tw_collider_has_effect(const tw_collider *collider) {
    return !tw_rect_is_empty(collider->filed);
}

/* Never on itself, nor on what is fixed. */
bool tw_collider_acts_on(const tw_collider *collider, const tw_entity *body);

/* Files it under `box`, which is empty if it is to have no effect. */
void tw_collider_file(tw_contacts *contacts, tw_collider *collider, tw_rect box);

/* Gives the entity a copy of `made`, with its role, and files it. This tells nobody and repaints no
 * wall. It takes over the figure and link. */
void tw_collider_restore(tw_world *world, tw_entity *entity, const tw_collider *made,
                         bool is_trigger);

/* The shape with which a body meets colliders, around the origin. */
tw_slab tw_contact_slab(const tw_entity *body);
