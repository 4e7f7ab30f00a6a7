#include "realm/stubs.h"

tw_status tw_stubs_check(const tw_stubs *stubs, tw_stub stub, int64_t now_ms, tw_error *err) {
    /* A clock that is put back must not bring a forgotten ticket to life. */
    bool spent = stub.expires_ms <= stubs->forgotten_ms;
    size_t live = 0;
    TW_EACH (each, stubs) {
        spent |= each->digest == stub.digest;
        live += each->expires_ms > now_ms;
    }
    if (spent) return tw_fail(err, TW_ERR_BLOCKED, "the ticket has been used");
    if (live >= TW_ACCOUNT_MAX_STUBS)
        return tw_fail(err, TW_ERR_LIMIT, "the account has used %d tickets that have yet to expire",
                       TW_ACCOUNT_MAX_STUBS);
    return TW_OK;
}

tw_status tw_stubs_spend(tw_stubs *stubs, tw_stub stub, int64_t now_ms, tw_error *err) {
    TW_TRY(tw_stubs_check(stubs, stub, now_ms, err));
    size_t kept = 0;
    TW_EACH (each, stubs) {
        if (each->expires_ms > now_ms)
            stubs->items[kept++] = *each;
        else
            stubs->forgotten_ms = TW_MAX(stubs->forgotten_ms, each->expires_ms);
    }
    stubs->count = kept;
    tw_vec_push(stubs, stub);
    return TW_OK;
}

void tw_stubs_archive(tw_archive *archive, tw_player_id *player, tw_stubs *stubs) {
    if (tw_archive_reads(archive)) tw_vec_clear(stubs);
    TW_ARCHIVE_WITHIN(archive, 1, *player, 1, INT32_MAX);
    TW_ARCHIVE_EACH (part, archive, 2, stub, stubs) tw_stub_archive(part, stub);
    TW_ARCHIVE_WITHIN(archive, 3, stubs->forgotten_ms, 0, INT64_MAX);
}
