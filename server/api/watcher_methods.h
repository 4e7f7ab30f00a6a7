/* The operator's methods for watchers, of whom rules know nothing. */
#pragma once
#include "api/api.h"

extern const tw_method tw_watcher_methods[];
