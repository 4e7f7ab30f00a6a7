/* For the mirror: all of an entity but its motion. */
#pragma once
#include "c/mirror.h"

/* With none of its traits yet. NULL if no entity could have that size. */
tw_mirror_entity *tw_looks_create(const Tileward__Look *look);
void tw_looks_destroy(tw_mirror_entity *entity);

/* Sets one trait, or all. Each is false if it is given what no entity could have. */
bool tw_looks_set(const tw_mirror_hooks *hooks, tw_mirror_entity *entity, Tileward__Trait trait,
                  uint32_t value, const char *text);
bool tw_looks_update(const tw_mirror_hooks *hooks, tw_mirror_entity *entity,
                     const Tileward__Look *look);

/* The result borrows from the entity. */
Tileward__Look tw_looks_of(const tw_mirror_entity *entity);
