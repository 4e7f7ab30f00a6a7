/* Names that the parts of a world share. Other folders may read the structs of this one, but change
 * them only through its functions, and only on the thread that steps the world. */
#pragma once
#include <stdint.h>

typedef struct tw_world tw_world;
typedef struct tw_chunk tw_chunk;
typedef struct tw_channel tw_channel;
typedef struct tw_entity tw_entity;
typedef struct tw_avatar tw_avatar;

/* An entity's index in the low 24 bits and its generation above. 0 names nobody. An id is never
 * used twice in one world, and fits a JSON number. */
typedef uint64_t tw_entity_id;

/* Who may know of an entity: everyone, or the avatars that belong to one numbered audience. */
typedef uint32_t tw_audience;
enum { TW_EVERYONE = 0 };

/* The caller's name for a client. An index has one occupant at a time; the serial tells them apart,
 * and is never 0. */
typedef struct {
    uint32_t index, serial;
} tw_seat;
