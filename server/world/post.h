/* Passing news for clients: what is said or done once, and is no part of their mirror. Each call
 * copies what it is given, and the next step sends it. */
#pragma once
#include "base/arena.h"
#include "base/table.h"
#include "base/vec.h"
#include "motion/geometry.h"
#include "world/types.h"

#include <jansson.h>

/* What came of an action or of a request to go somewhere. The order is the protocol's. */
typedef enum {
    TW_DONE,
    TW_NO_SUCH_ABILITY,
    TW_COOLING_DOWN,
    TW_NO_TARGET,
    TW_OUT_OF_RANGE,
    TW_OUT_OF_SIGHT,
    TW_WRONG_RELATION,
    TW_STUNNED,
    TW_DEAD,
    TW_VETOED,
    TW_TOO_FAST,
    TW_NO_WAY,
    TW_NO_GUILD,
    TW_STALE,
    TW_INVALID,
    TW_CANCELLED,
    TW_NOT_YOURS,
    TW_OUTCOME_COUNT
} tw_outcome;

/* Such as "cooling_down". */
const char *tw_outcome_name(tw_outcome outcome);

typedef struct {
    uint32_t sequence; /* The client's, of what it asked. */
    tw_outcome outcome;
    uint32_t hits;
    int64_t damage;
    uint64_t ready_tick;  /* When the ability can next be used. */
    const char *reason;   /* For a person, or NULL. */
    const uint32_t *gids; /* Those that were picked. */
    uint32_t gid_count;
} tw_result;

void tw_post_result(tw_world *world, tw_avatar *avatar, const tw_result *result);

/* Something to draw. A projectile flies from its actor towards `at` until its impact. */
typedef struct {
    enum { TW_DEED_USE, TW_DEED_IMPACT } kind;
    uint32_t ability; /* Its definition's number. */
    tw_entity_id actor;
    tw_point at;
} tw_deed;

/* For those of `audience` who hold the chunk that `place` is in. */
void tw_post_deed(tw_world *world, tw_point place, tw_audience audience, const tw_deed *deed);

/* Set one member, or none for the whole map. */
typedef struct {
    tw_avatar *avatar;
    tw_guild_id guild;
    const tw_entity *near; /* Those who see this entity. */
} tw_recipients;

typedef enum { TW_CHAT_LOCAL, TW_CHAT_GUILD, TW_CHAT_MAP } tw_chat_scope;

typedef struct {
    tw_chat_scope scope;
    tw_entity_id speaker; /* 0 if it is on another map, or not every recipient may know of it. */
    const char *name, *text;
} tw_chat;

void tw_post_chat(tw_world *world, tw_recipients to, const tw_chat *chat);

#define TW_POST_JSON_FLAGS (JSON_ENCODE_ANY | JSON_COMPACT | (size_t)JSON_REAL_PRECISION(15))

/* A game's own message. `data` may be NULL. */
void tw_post_custom(tw_world *world, tw_recipients to, const char *name, const json_t *data);

/* Has a client told again of its player: call when its body's abilities change. */
void tw_post_briefing(tw_world *world, tw_avatar *avatar);

/* Tells a client that a blocker has taken `lost` off its body's step, for it to predict by. */
void tw_post_blocked(tw_world *world, tw_avatar *avatar, tw_point lost);

/* Has the owner of an entity, if it is here, told of the fields that only it is shown. */
void tw_post_owned(tw_world *world, const tw_entity *entity);

/* For a player who changes maps: gives its new avatar the results, chat and custom messages that
 * wait for its old one, or for all of its old map. */
void tw_post_forward(const tw_world *from, const tw_avatar *old, tw_world *to, tw_avatar *avatar);

/* ---- For the stream ---- */

typedef enum {
    TW_POST_RESULT,
    TW_POST_CHAT,
    TW_POST_CUSTOM,
    TW_POST_BRIEFING,
    TW_POST_BLOCKED,
    TW_POST_OWNED,
} tw_post_kind;

typedef struct {
    tw_post_kind kind;
    uint32_t next;
    tw_point place;   /* If it is on a channel. */
    tw_name whole_of; /* If it was forwarded, any map that has it too, for all its players. */
    union {
        tw_result result;
        tw_chat chat;
        struct {
            const char *name, *json;
        } custom;
        tw_point lost;
        tw_entity_id owned; /* It may be gone. */
    };
} tw_post_item;

/* The posts for one address form a ring, named by the number of the last; 0 is an empty one. An
 * avatar's news has one, and so has a channel. */
struct tw_post {
    TW_VEC(tw_post_item) items; /* Numbered from 1. */
    tw_arena texts;
    uint32_t for_map;
    tw_table for_guilds;
    tw_table noted_on; /* By entity id, the channel that has its guild's fields. */
};

/* Made if need be. */
struct tw_post *tw_post_of(tw_world *world);

/* The post of `ring` that follows `previous`, or its first if that is NULL; NULL at the end. */
const tw_post_item *tw_post_next(const tw_world *world, uint32_t ring,
                                 const tw_post_item *previous);

/* The first of that kind, or NULL. */
const tw_post_item *tw_post_find(const tw_world *world, uint32_t ring, tw_post_kind kind);

/* For the world: after bodies have moved, when changes are forgotten, and at its end. */
void tw_post_gather(tw_world *world);
void tw_post_forget(tw_world *world);
void tw_post_clear(tw_world *world);
