/* Names that the parts of a world share. Other folders may read the structs of this one, but change
 * them only through its functions, and only on the thread that steps the world. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct tw_world tw_world;
typedef struct tw_chunk tw_chunk;
typedef struct tw_channel tw_channel;
typedef struct tw_entity tw_entity;
typedef struct tw_avatar tw_avatar;

/* In each of these, 0 names nobody. They are never used twice, and fit a JSON number. */
typedef uint64_t tw_entity_id; /* In one world. */
typedef uint32_t tw_player_id;
typedef uint32_t tw_guild_id;

/* Who may know of an entity: everyone, nobody, a guild by its id, or a player who is in none. */
typedef uint32_t tw_audience;
enum { TW_EVERYONE = 0 };
#define TW_NOBODY UINT32_MAX

static inline tw_audience tw_audience_of_player(tw_player_id player) {
    return 1U << 31 | player;
}

/* The hash of a definition's name, which outlasts the definition. 0 names nothing. */
typedef uint64_t tw_name;

/* What a client may do besides playing. */
typedef struct {
    bool roam;  /* Have a free camera. */
    bool paint; /* Set and read the cells of any tile layer. */
} tw_rights;

/* The caller's name for a client. An index has one occupant at a time; the serial tells them apart,
 * and is never 0. */
typedef struct {
    uint32_t index, serial;
} tw_seat;
