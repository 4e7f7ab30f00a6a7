/* A backup of a running server, made on a thread of its own. Zeroed, none is under way. */
#pragma once
#include "store/store.h"

#include <jansson.h>
#include <stdatomic.h>
#include <uv.h>

typedef struct {
    const tw_store *store;
    char *folder;
    json_t *promise; /* NULL if none is under way. */
    uv_thread_t thread;
    atomic_bool done;
    uint64_t last_event;
    tw_status status;
    tw_error err;
} tw_backup;

/* Gives the caller a promise, as TW_PROMISES has it. */
tw_status tw_backup_start(tw_backup *backup, const tw_store *store, const char *folder,
                          json_t **promise, tw_error *err);

/* Settles the promise if the copy is done; or in any case, if it may `wait`. */
void tw_backup_finish(tw_backup *backup, bool wait);
