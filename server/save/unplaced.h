/* Telling the operator of edits that a map has no place for. */
#pragma once
#include "world/types.h"

#include <jansson.h>
#include <stdbool.h>

/* The result of `map.edits`, which the caller owns. With `log`, warns of the same. */
json_t *tw_unplaced_report(tw_world *world, bool log);
