/* An exact copy of what the server lets one client see, as of the last tick that it was sent.
 * Read its fields freely; pointers into it last until it next takes a message. */
#pragma once
#include "base/table.h"
#include "c/ground.h"
#include "c/land.h"
#include "c/marches.h"
#include "c/notes.h"
#include "c/summaries.h"
#include "c/terrain_cache.h"
#include "motion/body.h"

typedef struct {
    uint64_t id;
    char *name, *kind; /* A player's kind is "". */
    tw_point size;
    int32_t speed;
    uint32_t health, max_health; /* Both 0 if it cannot be hurt. */
    uint32_t status;             /* Bits of Tileward__Status. */
    uint32_t guild;              /* 0 for none. */
    char *guild_name;
    char *fields;   /* Those for everyone, as a JSON object; or "". */
    tw_track track; /* Exact up to the mirror's tick; see tw_track_position. */
    uint32_t references;
    bool announced;
} tw_mirror_entity;

typedef struct {
    tw_point chunk;
    uint32_t audience;
    TW_VEC(tw_mirror_entity *) slots;
    tw_ground ground; /* Only if the audience is 0. */
    tw_notes notes;   /* Only if it is not. */
    tw_table marches; /* Of tw_mirror_march, by entity. */
    tw_mirror_land land;
} tw_mirror_channel;

/* An ability was used, or its projectile struck. One flies from its actor towards `at`. */
typedef struct {
    uint32_t ability; /* Its number. */
    bool impact;
    uint64_t actor; /* May be 0, or an entity that the mirror does not hold. */
    tw_point at;
} tw_mirror_deed;

/* For a game that keeps sprites of its own. Any may be NULL. None may change the mirror. */
typedef struct {
    void (*on_enter)(void *context, const tw_mirror_entity *entity);
    void (*on_leave)(void *context, const tw_mirror_entity *entity);
    /* One trait has taken a new value. */
    void (*on_change)(void *context, const tw_mirror_entity *entity, Tileward__Trait trait);
    void (*on_deed)(void *context, const tw_mirror_deed *deed);
    /* A chunk was loaded or edited; or unloaded, if `ground` is NULL. */
    void (*on_ground)(void *context, tw_point chunk, const tw_ground *ground);
    /* The owners of a chunk's cells, or what is seen of them, came or changed. */
    void (*on_land)(void *context, tw_point chunk);
    void (*on_summary)(void *context, tw_point chunk);
    void *context;
} tw_mirror_hooks;

/* Zeroed but for its hooks, a mirror is empty. */
typedef struct {
    tw_mirror_hooks hooks;
    uint64_t tick;
    Tileward__MapInfo *map;               /* NULL until the first reset. */
    tw_physics physics;                   /* With the map's grid. */
    tw_table entities;                    /* Of tw_mirror_entity, by id. */
    tw_table grounds;                     /* Of tw_ground, by tw_table_key of the chunk. */
    TW_VEC(tw_mirror_channel *) channels; /* By number; NULL where there is none. */
    tw_notes owned;                       /* The owner's fields of all that the player owns. */
    tw_table
        marches;    /* The first tw_mirror_march of each marcher, none of which is in `entities`. */
    tw_table lands; /* Of tw_mirror_land, by tw_table_key of the chunk. */
    tw_notes banners; /* The names of the guilds that own land or are summarised, by id. */
    tw_mirror_summaries summaries;
    uint64_t swept_tick;        /* When marches that are past were last dropped. */
    TW_VEC(uint64_t) unsettled; /* Entities that this message may have added or orphaned. */
} tw_mirror;

void tw_mirror_clear(tw_mirror *mirror);

/* Applies a message whose terrains are already in `cache`. False if it does not fit the mirror,
 * which is then wrong until a message resets it. */
bool tw_mirror_apply(tw_mirror *mirror, const Tileward__ServerMessage *message,
                     const tw_terrain_cache *cache);

bool tw_mirror_matches(const tw_mirror *mirror, const Tileward__Check *check);

/* The fields of an entity that only its guild is shown, as a JSON object; or NULL. */
const char *tw_mirror_guild_fields(const tw_mirror *mirror, uint64_t entity);

/* 0 if the cell is empty or not held. `layer` counts through map->layers. */
uint32_t tw_mirror_tile(const tw_mirror *mirror, size_t layer, tw_point cell);

/* The guild that owns a cell; 0 if none does, or if it is not held or not seen. */
uint32_t tw_mirror_owner(const tw_mirror *mirror, tw_point cell);

/* Whether a cell is held and, under fog, seen. */
bool tw_mirror_sees(const tw_mirror *mirror, tw_point cell);

/* Chunks that are not held count as solid. */
tw_walls tw_mirror_walls(const tw_mirror *mirror);

/* Whether the mirror has the walls for all of `box`. */
bool tw_mirror_covers(const tw_mirror *mirror, tw_rect box);

/* Where to draw an entity on a tick that the mirror has not reached: it follows its track, but
 * against the walls. For free movement near the player, this is exact. */
tw_point tw_mirror_extrapolate(const tw_mirror *mirror, const tw_mirror_entity *entity,
                               uint64_t tick);
