/* The plain data that a game hangs on an entity. Each field's definition says who is sent it, and
 * one with no definition is sent to nobody. */
#pragma once
#include "world/catalog.h"

typedef enum {
    TW_SHOWN_TO_EVERYONE,
    TW_SHOWN_TO_GUILD, /* To its owner, if the entity is in no guild. */
    TW_SHOWN_TO_OWNER,
    TW_SHOWN_TO_NOBODY,
} tw_visibility;

enum { TW_FIELDS_MAX_SHOWN_BYTES = 4096, TW_FIELDS_MAX_BYTES = 1 << 16 };

typedef struct {
    tw_definition head;
    tw_visibility visibility;
} tw_field_rule;

typedef struct {
    json_t *values; /* An object, never changed in place. NULL if there are none. */
    char *shown[TW_SHOWN_TO_NOBODY]; /* Those of each visibility, as a JSON object; or NULL. */
    uint32_t bytes;                  /* Of all the values, as JSON. */
    uint32_t untold; /* As an entity's `changed`: the losses that are waiting their turn. */
} tw_fields;

/* How far entities have been reviewed since a definition changed. It is never saved,
 * since an entity that is read back is reviewed then. */
typedef struct {
    uint32_t next; /* An entity's index; 0 if there is nothing to do. */
    bool again;    /* Definitions have changed since this round began. */
    /* Those that have lost a field, of which its viewers have yet to be told. */
    TW_VEC(tw_entity_id) untold;
    uint64_t untold_tick; /* The last whose step has left any; or 0. */
} tw_field_sweep;

/* Sets the fields that the object `changes` has; null removes one. Fails past the limits above. */
tw_status tw_fields_update(tw_world *world, tw_entity *entity, const json_t *changes,
                           tw_error *err);

/* Gives the entity fields that it once had, over those that it has, whatever the limits are now.
 * `values` may be NULL. */
void tw_fields_restore(tw_world *world, tw_entity *entity, const json_t *values);

/* Works out again who is shown what, after a change of definitions or of guild. */
void tw_fields_review(tw_world *world, tw_entity *entity);

tw_visibility tw_fields_visibility(const tw_catalog *catalog, tw_name field);

/* What a change of definitions does to those who were sent fields: either, both or neither. */
typedef enum { TW_FIELDS_ALIKE, TW_FIELDS_REVEALED, TW_FIELDS_WITHDRAWN } tw_fields_change;

tw_fields_change tw_fields_compare(tw_visibility before, tw_visibility after);

/* Call once the world has the new definitions, with all that they change.
 * What is withdrawn goes at once, so that no newcomer is sent it; those who have it are told of a
 * few thousand entities a step.
 * What is revealed reaches about a thousand entities now, as many on each step, and the rest
 * on tw_fields_finish. */
void tw_fields_note_change(tw_world *world, tw_fields_change change);
void tw_fields_step(tw_world *world);
void tw_fields_finish(tw_world *world);

/* Whether a client's mirror may be checked on this tick. None may while viewers are still to be
 * told, and then they take turns, lest all that have waited be checked at once. */
bool tw_fields_allow_check(const tw_world *world, const tw_avatar *avatar);

void tw_fields_clear(tw_fields *fields);
