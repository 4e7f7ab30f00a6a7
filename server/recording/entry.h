/* What a recording holds. Each entry of its tape is an archive of inputs, in the order in which the
 * game took them, and usually ends with a step. The first input of all is a checkpoint. */
#pragma once
#include "recording/checks.h"

typedef enum {
    TW_TAKEN_CHECKPOINT,
    TW_TAKEN_EVENT,
    TW_TAKEN_CALL,
    TW_TAKEN_STEP,
    TW_TAKEN_AUDIT
} tw_taken_kind;

/* A map that a checkpoint needs. */
typedef struct {
    char *name, *path;
    uint64_t fingerprint;
} tw_needed_map;

typedef TW_VEC(tw_needed_map) tw_needed_maps;

/* One input. Only the members of its kind are used. */
typedef struct {
    tw_taken_kind kind;
    tw_bytes checkpoint; /* Borrowed. */
    tw_needed_maps maps;
    tw_event event;
    char *method;
    json_t *params;
    bool failed;
    int64_t time_ms;
    tw_checks checks; /* As they were after the step, or at the audit. */
} tw_taken;

void tw_entry_add(tw_buffer *entry, tw_taken *taken);

/* Takes the next input from the reader of an entry. False at its end, or if the reader then has a
 * problem. Otherwise the caller clears *out. */
bool tw_entry_next(tw_archive *entry, tw_taken *out);

void tw_taken_clear(tw_taken *taken);

/* The methods whose calls are recorded: those that need nothing but the game. */
tw_rpc tw_entry_methods(tw_game *game);
