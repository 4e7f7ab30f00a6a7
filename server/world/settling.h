/* The first step of a world that has been read from a save looks at every entity, though most have
 * nothing to do. This does that part of it beforehand, while nobody can see the world. */
#pragma once
#include "world/types.h"

/* Call once all has been read. Bodies that stand still are laid to rest, and all are checked
 * against the triggers. No time passes, and no hook runs. */
void tw_settling_run(tw_world *world);

/* Call if the world's tick has been moved on since it was read, before its first step. */
void tw_settling_catch_up(tw_world *world);
