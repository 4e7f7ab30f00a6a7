/* Kinds of entity, with all that the world's modules give them. */
#pragma once
#include "map/map.h"
#include "world/combat/combat.h"
#include "world/contact/contact.h"
#include "world/entity.h"
#include "world/land/building.h"
#include "world/monsters/monsters.h"

typedef struct {
    tw_definition head; /* Its text is the entity's kind. */
    tw_point size;
    int32_t speed;
    uint32_t march_speed;
    bool fixed, hidden;
    bool fleeting;        /* Its entities are not saved. */
    const json_t *fields; /* May be NULL. */
    bool landmark;        /* It is named in summaries. */
    bool is_public;       /* Under fog, everyone knows of it. A pass always is. */
    bool has_sight; /* Otherwise a player's body sees as far as is usual, and no other does. */
    int16_t sight_steps;
    tw_building_traits building;
    tw_combat_traits combat;
    tw_contact_traits contact;
    tw_monster_traits monster;
} tw_prefab;

/* What is particular to one entity. */
typedef struct tw_placement {
    tw_point position, heading;
    const char *name; /* May be NULL. */
    tw_guild_id guild;
    tw_player_id owner;
    bool fleeting;     /* It is not saved, whatever its prefab says. */
    tw_avatar *avatar; /* Set by tw_avatar_create alone. */
    /* The map's object that it stands for, whose shape may be larger than any body; or NULL. */
    const tw_layer *layer;
    const tw_object *object;
} tw_placement;

/* Fails as tw_entity_spawn does. */
tw_status tw_prefab_spawn(tw_world *world, const tw_prefab *prefab, const tw_placement *placement,
                          tw_entity **out, tw_error *err);

/* The prefab named "player", or else one that has only the config's size and speed. */
tw_prefab tw_prefab_of_players(const tw_world *world);

/* Has the world take over `catalog`, which is left empty, in place of its own. */
void tw_prefab_adopt_catalog(tw_world *world, tw_catalog *catalog);

/* The kind of entity that a map's objects of this class become, or NULL. LDtk capitalises its
 * names, so letter case is ignored unless that leaves a choice. Some kinds need no prefab. */
const char *tw_prefab_kind_of(const tw_world *world, const char *class_name);
