/* What designers mean by the names that they give to kinds of cell, in formats whose cells have a
 * name and nothing else. */
#pragma once
#include "map/map.h"

/* The `collision` value that a name such as "StoneWall" or "one-way" stands for, or NULL. */
const char *tw_naming_collision(const char *name);

/* Whether a result of tw_naming_collision stops anything. */
bool tw_naming_blocks(const char *collision);

/* Gives `tile` the `collision` property that `name` stands for, if any. Of a tile's several names,
 * a shape wins over solid, and solid over none. */
void tw_naming_apply(tw_arena *arena, tw_tile *tile, const char *name);
