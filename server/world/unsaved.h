/* What has changed in a world since it was last saved. Nothing is listed until `tracked` is set. */
#pragma once
#include "base/vec.h"
#include "world/types.h"

#include <stdbool.h>

/* Bits of tw_entity.unsaved. */
enum {
    TW_UNSAVED_MOTION = 1 << 0, /* Its position or heading, or its progress along a route. */
    TW_UNSAVED_CHANGE = 1 << 1, /* Anything else, its coming included. */
};

typedef TW_VEC(tw_entity_id) tw_entity_ids;

/* Whoever saves takes ids off these lists as it likes, and clears each one's bit for that list. An
 * entity is added to a list when it gains the bit, so one that is listed may be gone, or saved
 * already. Only entities that last are listed; players' bodies are among those. */
typedef struct {
    bool tracked;
    tw_entity_ids moved, changed, removed; /* `removed` has no players' bodies. */
    TW_VEC(uint64_t) timers;               /* Serials of those set, fired or cancelled; repeats. */
    bool placed;                           /* The world's placed objects. */
} tw_unsaved;

/* A module calls one of these whenever it changes what it saves of an entity. The setters of
 * entity.h and fields.h do so themselves, and so does tw_entity_touch. */
void tw_unsaved_note_change(tw_world *world, tw_entity *entity);
void tw_unsaved_note_motion(tw_world *world, tw_entity *entity);

void tw_unsaved_clear(tw_unsaved *unsaved);
