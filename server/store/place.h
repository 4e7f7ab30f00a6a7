/* Where data is kept: a folder, or a PostgreSQL database's URL, which may hold a password. */
#pragma once
#include "base/error.h"

#include <stdbool.h>

/* Whether it is a PostgreSQL URL. */
bool tw_place_is_shared(const char *place);

/* The place as it may be shown or recorded. A folder is as it was, and a URL has only its scheme,
 * hosts and database. Free the result. */
char *tw_place_shown(const char *place);
