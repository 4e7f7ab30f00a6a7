/* What designers mean by the names that they give to kinds of cell, in formats whose cells have a
 * name and nothing else. */
#pragma once
#include "map/map.h"

/* The `collision` value that a name such as "StoneWall" or "one-way" stands for, or NULL. */
const char *tw_naming_collision(const char *name);

/* Whether a result of tw_naming_collision stops anything. */
bool tw_naming_blocks(const char *collision);

/* Borrows its arguments. */
static inline tw_property tw_property_of(const char *name, const char *type, const char *value) {
    return (tw_property){.name = name, .type = type, .type_name = "", .value = value};
}

/* Appends to properties that have been built by this call alone. */
void tw_properties_add(tw_arena *arena, tw_properties *properties, tw_property property);

/* Gives `tile` the `collision` property that `name` stands for, if any. Of a tile's several names,
 * a shape wins over solid, and solid over none. */
void tw_naming_apply(tw_arena *arena, tw_tile *tile, const char *name);
