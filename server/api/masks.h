/* Finds masks that name a layer which nothing is on. That is mostly a slip, but any spawn may bring
 * the layer into use, so it earns only a warning: one for each name and map file. A name waits to
 * be judged until the tick ends, when all that is made along with its mask is there. */
#pragma once
#include "api/api.h"

/* Notes the names in the mask of a prefab that the caller has defined or varied. */
void tw_masks_note(const tw_caller *caller, const tw_world *world, const tw_prefab *prefab);

/* Judges names that wait, up to the first that earns a warning. False if none does. */
bool tw_masks_judge(tw_realm *realm, tw_error *warning);

/* For when the rules that gave them have failed to load. */
void tw_masks_forget_waiting(tw_realm *realm);
