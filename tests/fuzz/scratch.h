/* The only files that a target can reach. Inputs name paths, so the linker sends the server's calls
 * that open one through scratch.c, which refuses any outside a folder of the process's own. */
#pragma once
#include "base/buffer.h"

enum { FUZZ_PATH_BYTES = 256 };

typedef struct {
    char text[FUZZ_PATH_BYTES];
} fuzz_path;

/* Makes the folder if need be, and goes into it, so that a file's name is its path. Until then,
 * nothing is refused. */
void fuzz_scratch_enter(void);

/* Removes every file in it, but no folder. */
void fuzz_scratch_empty(void);

/* Writes the files of a bundle: each is a line "-- NAME", and then its bytes. Characters that could
 * lead out of the folder are replaced. Returns the name of the first. */
fuzz_path fuzz_scratch_unpack(tw_bytes bundle);
