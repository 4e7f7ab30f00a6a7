/* What operators have defined on a map, over and above its rules. That lasts until the rules are
 * next reloaded. It can have changed only if the catalog's revision has. */
#pragma once
#include "api/api.h"
#include "world/keeping.h"

/* Reading makes each again, in a world that has its rules and no entities yet. One that no longer
 * fits the map is set aside, and the first such is the failure; the rest are still made. Those that
 * are set aside are saved, but are in no checkpoint, since they affect no tick. */
tw_status tw_api_archive_definitions(tw_archive *archive, tw_realm *realm,
                                     const tw_keeping *keeping, tw_error *err);

/* After a map's reload: fails for the first terrain, whoever defined it, that no longer fits. */
tw_status tw_api_check_terrains(const tw_world *world, tw_error *err);
