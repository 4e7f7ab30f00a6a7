/* What operators have defined on a map, over and above its rules. That lasts until the rules are
 * next reloaded. It can have changed only if the catalog's revision has. */
#pragma once
#include "api/api.h"
#include "base/archive.h"

/* Reading makes each again, in a world that has its rules and no entities yet. One that no longer
 * fits the map is left out, and the first such is the failure; the rest are still made. */
tw_status tw_api_archive_definitions(tw_archive *archive, tw_realm *realm, tw_world *world,
                                     tw_error *err);
