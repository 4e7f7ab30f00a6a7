/* Reading prefabs, for the methods and map objects that make entities of them. */
#pragma once
#include "api/combat_methods.h"
#include "api/contact_methods.h"
#include "api/monster_methods.h"

/* The row of prefab.define, whose parameters are all that a prefab has. */
#define TW_PREFAB_ROW (&tw_prefab_methods[0])

/* The prefab named `kind`, or a plain one if none is, amended by `overrides`. Those are unchecked
 * parameters of that row, or NULL, and their `fields` add to the prefab's. The caller releases the
 * result's head.source, from which the rest borrows. */
tw_status tw_api_vary_prefab(const tw_caller *caller, const tw_world *world, const char *kind,
                             const json_t *overrides, tw_prefab *out, tw_error *err);

/* In units a tick, from the checked parameter `speed`. */
int32_t tw_api_speed(const tw_world *world, const json_t *params, int32_t absent);

/* The same for tw_entity.march_speed, or 0 if there is none. */
uint32_t tw_api_march_speed(const json_t *params);
