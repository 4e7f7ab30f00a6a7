/* A file that is written whole or not at all: it takes its name only once it is complete. */
#pragma once
#include "base/error.h"

#include <stdio.h>

/* Has `write` fill a new file, which then replaces any at `path`. If anything fails, what was at
 * `path` stays. A NULL `path` means standard output. `write` need not check its writes. */
tw_status tw_output_write(const char *path, void (*write)(FILE *file, void *context), void *context,
                          tw_error *err);
