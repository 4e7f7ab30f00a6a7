/* The file of a recording: a line that says what it is, and then entries, each with its length and
 * checksum, in one Zstandard stream. That is flushed as it goes, so whatever a crash leaves of the
 * file can be read. */
#pragma once
#include "recording/aside.h"

#include <stdbool.h>
#include <stdio.h>

enum { TW_TAPE_MAX_BACKLOG_BYTES = 64 << 20, TW_TAPE_MAX_ENTRY_BYTES = 1 << 30 };

typedef struct tw_tape tw_tape;

/* Makes a new file: `path`, or if that is taken the first free one of `path`.2, `path`.3 and so
 * on. */
tw_status tw_tape_create(const char *path, tw_tape **out, tw_error *err);

const char *tw_tape_path(const tw_tape *tape);

/* Copies an entry for the tape's thread, and never waits for the disk. Fails if an earlier write
 * has, or too much is waiting; then only close the tape. */
tw_status tw_tape_add(tw_tape *tape, tw_bytes entry, tw_error *err);

/* The same for an entry that is still being made, which this takes over. Later ones reach the file
 * only after it. */
tw_status tw_tape_add_aside(tw_tape *tape, tw_aside *aside, tw_error *err);

/* How many of those have yet to be written. */
size_t tw_tape_count_asides(tw_tape *tape);

/* Waits until all is on disk, and frees the tape even on failure. Any thread may call it. */
tw_status tw_tape_close(tw_tape *tape, tw_error *err);

typedef tw_status tw_tape_listener(void *context, tw_bytes entry, bool *more, tw_error *err);

/* Passes each whole entry to `take`, until that fails or clears *more. *cut is whether the file
 * then turned out never to have been closed. */
tw_status tw_tape_read(FILE *file, tw_tape_listener *take, void *context, bool *cut, tw_error *err);
