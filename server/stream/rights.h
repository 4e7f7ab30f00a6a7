/* Tells a client what its role lets it do, and where its camera is. */
#pragma once
#include "base/buffer.h"
#include "world/world.h"

/* Appends the Rights and View fields that are due on this tick. */
void tw_rights_add(const tw_world *world, const tw_avatar *avatar, tw_buffer *out);
