#include "app/backup.h"

#include "base/log.h"
#include "control/session.h"

static void copy(void *context) {
    tw_backup *backup = context;
    backup->status =
        tw_store_backup(backup->store, backup->folder, &backup->last_event, &backup->err);
    backup->done = true;
}

tw_status tw_backup_start(tw_backup *backup, const tw_store *store, const char *folder,
                          json_t **promise, tw_error *err) {
    if (backup->promise)
        return tw_fail(err, TW_ERR_LIMIT, "the backup to %s is still under way", backup->folder);
    backup->store = store;
    backup->folder = tw_strdup(folder);
    backup->done = false;
    int failure = uv_thread_create(&backup->thread, copy, backup);
    if (failure) {
        free(backup->folder);
        return tw_fail(err, TW_ERR_SYSTEM, "cannot start a thread: %s", uv_strerror(failure));
    }
    backup->promise = json_object();
    *promise = json_incref(backup->promise);
    return TW_OK;
}

void tw_backup_finish(tw_backup *backup, bool wait) {
    if (!backup->promise || !(wait || backup->done)) return;
    uv_thread_join(&backup->thread);
    json_t *result = NULL;
    if (backup->status == TW_OK) {
        tw_log(TW_LOG_INFO, "backed up to %s", backup->folder);
        result = json_pack("{s:s, s:I}", "to", backup->folder, "last_event",
                           (json_int_t)backup->last_event);
    } else {
        tw_log(TW_LOG_ERROR, "the backup failed: %s", backup->err.message);
    }
    tw_promise_settle(backup->promise, backup->status, result, &backup->err);
    backup->promise = NULL;
    free(backup->folder);
}
