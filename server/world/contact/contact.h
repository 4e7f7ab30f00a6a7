/* Colliders: what bodies run into or through. A region is a fixed, hidden entity with a trigger,
 * and a portal is a trigger with a link. A gate is a fixed blocker of every layer, which is
 * painted into the walls while it is closed. */
#pragma once
#include "map/walls/canvas.h"
#include "world/contact/link.h"
#include "world/space.h"

struct tw_placement;

enum { TW_LAYER_MASK_MAX = 8 };

/* Whom a collider acts on: the layers that are named, if any are, and never those left out. */
typedef struct {
    uint8_t count;
    uint8_t left_out; /* A bit for each of `layers`. */
    tw_name layers[TW_LAYER_MASK_MAX];
} tw_layer_mask;

typedef enum { TW_COLLIDER_NONE, TW_COLLIDER_BLOCK, TW_COLLIDER_TRIGGER } tw_collider_kind;

typedef struct {
    tw_collider_kind collider;
    tw_name layer; /* 0 for that of its kind. */
    tw_layer_mask mask;
    tw_point extent; /* Its size, if that is not its body's or its map object's; else zero. */
    bool round;
    bool open, transparent; /* Of a blocker. */
    tw_link link;
    bool matches_place;  /* It is an exit: see docs/regions.md. */
    const char *weather; /* Borrowed. NULL if it has none. */
    uint32_t weather_percent;
} tw_contact_traits;

/* The box around the entity's collider, or else around its body. */
tw_rect tw_contact_extent(const tw_entity *entity);

tw_collider_kind tw_contact_kind(const tw_entity *entity);

/* What masks call it. */
tw_name tw_contact_layer(const tw_entity *body);

/* The oldest fixed entity with that name and kind of collider, or NULL. */
tw_entity *tw_contact_named(const tw_world *world, const char *name, tw_collider_kind kind);

/* Of a blocker. One that is dead or hidden blocks nobody even if closed; see TW_STATUS_SOLID. */
void tw_contact_set_open(tw_world *world, tw_entity *entity, bool open);

/* Adds patches for the parts of closed gates that are within `blocks`. */
void tw_contact_raster_gates(const tw_world *world, tw_rect blocks, tw_patches *patches);

/* Fails with TW_ERR_NOT_FOUND if the traits lead to a place on this map that does not exist. */
tw_status tw_contact_check(tw_world *world, const tw_contact_traits *traits, tw_error *err);

/* For the world. */
void tw_contact_attach(tw_world *world, tw_entity *entity, const tw_contact_traits *traits,
                       const struct tw_placement *placement);
void tw_contact_detach(tw_world *world, tw_entity *entity);
void tw_contact_note_status(tw_world *world, tw_entity *entity);

/* Called in a step, while world->follows_contacts is set, for each body that has just walked from
 * `from`, or was put somewhere since the last step (its `jumped` is then set). It may pull the body
 * back along its way, but wakes, spawns and removes nothing. */
void tw_contact_follow(tw_world *world, tw_entity *entity, tw_point from);

/* In each step, these are called before the hooks, and once all bodies have moved. */
void tw_contact_step(tw_world *world);
void tw_contact_settle(tw_world *world);

/* Called for the first map too. */
void tw_contact_note_new_map(tw_world *world);

/* Called when a new map has put every body somewhere afresh. */
void tw_contact_note_all_moved(tw_world *world);

/* Called once every entity has been removed. */
void tw_contact_clear(tw_world *world);
