/* Who stands where. Calls change an entity at once; its viewers are told by the next step. */
#pragma once
#include "base/error.h"
#include "motion/body.h"
#include "motion/track.h"
#include "world/fields.h"
#include "world/room.h"
#include "world/space.h"

enum { TW_ENTITY_MAX_COUNT = 1 << 24 };

/* Ids from this on are of entities that were spawned hidden, or under fog. */
#define TW_FIRST_UNSEEN_ID ((int64_t)1 << 52)

/* What viewers mirror of an entity besides its motion, as bits of tw_entity.changed. */
enum {
    TW_CHANGED_HEALTH = 1 << 0,
    TW_CHANGED_MAX_HEALTH = 1 << 1,
    TW_CHANGED_SPEED = 1 << 2,
    TW_CHANGED_GUILD = 1 << 3,
    TW_CHANGED_STATUS = 1 << 4,
    TW_CHANGED_FIELDS = 1 << 5, /* Shifted up by the tw_visibility of those that did. */
    TW_CHANGED_LOOK =
        (TW_CHANGED_FIELDS << TW_SHOWN_TO_GUILD) - 1, /* All that every viewer sees. */
    TW_CHANGED_MARCH = 1 << 9, /* It has set out, arrived, or has another way or pace. */
};

/* Bits of tw_entity.status. */
enum {
    TW_STATUS_FIXED = 1 << 0, /* It never moves, and may stand in a wall. */
    TW_STATUS_HIDDEN = 1 << 1,
    TW_STATUS_DEAD = 1 << 2,
    TW_STATUS_STUNNED = 1 << 3,
    TW_STATUS_SLOWED = 1 << 4,
    TW_STATUS_SOLID = 1 << 5, /* Its collider blocks, as that of a closed gate does. */
};

struct tw_entity {
    tw_body body;
    tw_audience audience; /* Follows from its status, guild and owner. */
    uint8_t status;
    bool alive;       /* It exists, if only as a corpse. */
    bool awake;       /* Listed for the next step. */
    bool jumped;      /* Put somewhere, or before another audience, since viewers were last told. */
    bool check_walls; /* A wall may have been put on it. */
    bool buried;      /* It is in a wall, and there was no room to move it to. */
    bool lasting;     /* It is saved. */
    uint8_t unsaved;  /* See unsaved.h. */
    bool withdrawn;   /* It is on no channel and in no search, and its body is not stepped. */

    /* As viewers know it. */
    uint32_t slot;
    tw_chunk *chunk;     /* Its channel's, without the cache miss of asking that. */
    tw_channel *channel; /* NULL until its first step. */
    tw_track track;

    tw_space_link link;
    uint32_t changed; /* Since the changes were last forgotten. */

    /* A step of a body that only walks reads nothing from here on. */
    tw_entity_id id;
    uint64_t serial; /* Counts spawns. Unlike an id, it tells which of any two is the older. */
    tw_guild_id guild;
    tw_player_id owner;
    int32_t health, max_health; /* Both 0 if it cannot be hurt. */
    uint32_t march_speed;       /* As in an errand, which is finer than a body's. It may be 0. */
    int16_t sight_steps;        /* Under fog, how far it sees. With 0, it sees nothing. */
    bool landmark;              /* It is named in its chunk's summary. */
    bool is_public;             /* Fog does not cover it. */
    tw_avatar *avatar;          /* If a client steers it. */
    char *name, *kind;          /* A player's kind is "". */
    tw_fields fields;

    /* Each is NULL, or belongs to the module of that name. */
    struct tw_fighter *fighter;
    struct tw_contact *contact;
    struct tw_monster *monster;
    struct tw_route *route;
    struct tw_march *march;
    struct tw_building *building;
    struct tw_presence *presence; /* The fog's. */
};

typedef struct {
    const char *name, *kind; /* Copied. NULL means "". */
    tw_point position, size, heading;
    int32_t speed;
    uint32_t march_speed;
    tw_guild_id guild;
    tw_player_id owner;
    bool fixed, hidden;
    bool fleeting; /* It is not to be saved. */
    int16_t sight_steps;
    bool landmark, is_public;
    bool withdrawn; /* For good, as a commander is. Its position is not checked. */
} tw_entity_def;

/* Fails with TW_ERR_BLOCKED in a wall or off the map, and TW_ERR_LIMIT when the world is full.
 * Like every pointer to an entity, the result lasts until the next spawn. */
tw_status tw_entity_spawn(tw_world *world, const tw_entity_def *def, tw_entity **out,
                          tw_error *err);

/* For archives. Takes over what `read` holds, which is all but its modules, as a new entity. Once
 * all have come, their owners' lists are put in order. */
tw_entity *tw_entity_adopt(tw_world *world, const tw_entity *read);
void tw_entity_order_possessions(tw_world *world);

/* NULL if the entity was removed, or `id` is 0. */
tw_entity *tw_entity_get(const tw_world *world, tw_entity_id id);

/* The same, but fails with TW_ERR_NOT_FOUND. */
tw_status tw_entity_find(const tw_world *world, tw_entity_id id, tw_entity **out, tw_error *err);

/* An avatar's entity is removed by tw_avatar_destroy alone. */
void tw_entity_remove(tw_world *world, tw_entity *entity);

/* The entities that a player owns, oldest first. Valid until the next spawn or removal. */
const tw_entity_id *tw_entity_owned_by(const tw_world *world, tw_player_id owner, size_t *count);

/* Whether hiding lets `viewer`, and so its owner, know of `seen`. Fog may still not. */
static inline bool tw_entity_sees(const tw_entity *viewer, const tw_entity *seen) {
    return seen->audience == TW_EVERYONE || viewer == seen ||
           seen->audience == (viewer->guild ? viewer->guild : tw_audience_of_player(viewer->owner));
}

/* Its guild, or failing that its owner, or failing that TW_NOBODY. */
static inline tw_audience tw_entity_side(const tw_entity *entity) {
    if (entity->guild) return entity->guild;
    return entity->owner ? tw_audience_of_player(entity->owner) : TW_NOBODY;
}

/* Notes TW_CHANGED bits, so that viewers are told. The setters below do so themselves. */
void tw_entity_touch(tw_world *world, tw_entity *entity, uint32_t changed);

/* Sets or clears TW_STATUS bits, other than FIXED. A hidden entity is known to its guild, or
 * failing that its owner, or failing that nobody. */
void tw_entity_set_status(tw_world *world, tw_entity *entity, uint32_t bits, bool on);
void tw_entity_set_guild(tw_world *world, tw_entity *entity, tw_guild_id guild);
void tw_entity_set_speed(tw_world *world, tw_entity *entity, int32_t speed);

/* The dead and the fixed keep a heading of zero. */
void tw_entity_steer(tw_world *world, tw_entity *entity, tw_point heading);

/* Call after changing a body in a way that its client could not predict. It is stepped again, and
 * its client is sent the new state. */
void tw_entity_disturb(tw_world *world, tw_entity *entity);

/* Ends any route or march. A player is also halted, and its inputs under way are made void; a
 * commander's camera goes instead. Fails with TW_ERR_BLOCKED in a wall or off the map. */
tw_status tw_entity_teleport(tw_world *world, tw_entity *entity, tw_point position, tw_error *err);

/* Halts the entity, and takes it off its channel and out of searches. Does nothing if it is. */
void tw_entity_withdraw(tw_world *world, tw_entity *entity);

/* Puts a withdrawn entity back, at a place on the map. Its next step gets it out of any wall. */
void tw_entity_return(tw_world *world, tw_entity *entity, tw_point position);

/* Has the next step move the entity out of any wall that it is in. */
void tw_entity_recheck(tw_world *world, tw_entity *entity);
