/* Who may not play. */
#pragma once
#include "base/agenda.h"
#include "base/host.h"
#include "base/table.h"

enum { TW_BANS_MAX_COUNT = 20000 };

typedef struct {
    uint64_t id;   /* A hash of its account or range. */
    char *account; /* NULL if the ban is of `range`. */
    tw_range range;
    char *reason;
    int64_t until_ms; /* Since 1970 in UTC, or 0 for ever. */
} tw_ban;

enum { TW_BAN_DECIDED = 1, TW_BAN_RAN_OUT };

/* Zeroed, there are none. */
typedef struct {
    tw_table by_id;
    TW_VEC(tw_ban *) in_order; /* Accounts and then ranges, each sorted. */
    uint32_t count_with_bits[TW_HOST_BITS + 1];
    tw_agenda endings;
    /* By id, why each of those was added or lifted. Whoever saves them clears it. */
    tw_table changed;
} tw_bans;

void tw_bans_clear(tw_bans *bans);

/* Fails if there are as many as an operator may add, and this would replace none. */
tw_status tw_bans_check_room(const tw_bans *bans, const tw_ban *ban, tw_error *err);

/* Copies all but the id, in place of any ban of the same account or range. */
tw_status tw_bans_add(tw_bans *bans, const tw_ban *ban, tw_error *err);
void tw_bans_lift(tw_bans *bans, tw_ban *ban);

/* Lifts some of those that have run out. Call it often. */
void tw_bans_expire(tw_bans *bans, int64_t now_ms);

/* The ban of just the account or range that `like` has, or NULL. */
tw_ban *tw_bans_find(const tw_bans *bans, const tw_ban *like);

/* Whether the ban is of that account, which may be NULL, or that host. */
bool tw_ban_covers(const tw_ban *ban, const char *account, tw_host host);

/* One that covers them and has not run out, or NULL. */
const tw_ban *tw_bans_match(const tw_bans *bans, const char *account, tw_host host, int64_t now_ms);

/* What the banned are told. */
void tw_ban_explain(const tw_ban *ban, tw_error *out);

/* All but its id. After reading, the caller owns its texts. */
void tw_ban_archive(tw_archive *archive, tw_ban *ban);

/* All of them, each as a part with this tag. */
void tw_bans_archive(tw_archive *archive, uint32_t tag, tw_bans *bans);
