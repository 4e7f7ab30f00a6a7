#include "realm/bans.h"

#include "base/text.h"
#include "world/catalog.h"

#include <time.h>

enum { MAX_ENDINGS_AT_ONCE = 256 };

static void destroy(tw_ban *ban) {
    free(ban->account);
    free(ban->reason);
    free(ban);
}

void tw_bans_clear(tw_bans *bans) {
    TW_EACH (ban, &bans->in_order) destroy(*ban);
    tw_vec_clear(&bans->in_order);
    tw_table_clear(&bans->by_id);
    tw_table_clear(&bans->changed);
    tw_agenda_clear(&bans->endings);
}

/* Accounts' are odd, and ranges' even. */
static uint64_t id_of(const tw_ban *ban) {
    if (ban->account) return tw_name_of(ban->account);
    char text[TW_RANGE_TEXT_BYTES];
    tw_range_format(ban->range, text);
    return tw_name_of(text) - 1;
}

static int compare_subjects(const tw_ban *a, const tw_ban *b) {
    if (a->account && b->account) return strcmp(a->account, b->account);
    if (a->account || b->account) return a->account ? -1 : 1;
    int order = memcmp(&a->range.first, &b->range.first, sizeof a->range.first);
    return order ? order : (int)a->range.bits - (int)b->range.bits;
}

tw_ban *tw_bans_find(const tw_bans *bans, const tw_ban *like) {
    tw_ban *ban = tw_table_get(&bans->by_id, id_of(like));
    return ban && compare_subjects(ban, like) == 0 ? ban : NULL;
}

/* How many come before it. */
static size_t rank_of(const tw_bans *bans, const tw_ban *ban) {
    size_t low = 0;
    for (size_t high = bans->in_order.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_subjects(bans->in_order.items[middle], ban) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void keep(tw_bans *bans, tw_ban *ban) {
    size_t rank = rank_of(bans, ban);
    tw_vec_reserve(&bans->in_order, bans->in_order.count + 1);
    tw_ban **place = bans->in_order.items + rank;
    memmove(place + 1, place, (bans->in_order.count++ - rank) * sizeof(tw_ban *));
    *place = ban;
    ban->id = id_of(ban);
    tw_table_put(&bans->by_id, ban->id, ban);
    if (!ban->account) bans->count_with_bits[ban->range.bits]++;
    if (ban->until_ms) tw_agenda_set(&bans->endings, ban->id, (uint64_t)ban->until_ms);
}

void tw_bans_lift(tw_bans *bans, tw_ban *ban) {
    size_t rank = rank_of(bans, ban);
    tw_ban **place = bans->in_order.items + rank;
    memmove(place, place + 1, (--bans->in_order.count - rank) * sizeof(tw_ban *));
    tw_table_remove(&bans->by_id, ban->id);
    if (!ban->account) bans->count_with_bits[ban->range.bits]--;
    tw_agenda_cancel(&bans->endings, ban->id);
    tw_table_put_number(&bans->changed, ban->id, TW_BAN_DECIDED);
    destroy(ban);
}

tw_status tw_bans_check_room(const tw_bans *bans, const tw_ban *ban, tw_error *err) {
    if (bans->by_id.count < TW_BANS_MAX_COUNT || tw_bans_find(bans, ban)) return TW_OK;
    return tw_fail(err, TW_ERR_LIMIT, "there may be at most %d bans", TW_BANS_MAX_COUNT);
}

tw_status tw_bans_add(tw_bans *bans, const tw_ban *ban, tw_error *err) {
    tw_ban *old = tw_bans_find(bans, ban);
    if (old) tw_bans_lift(bans, old);
    if (tw_table_get(&bans->by_id, id_of(ban)))
        return tw_fail(err, TW_ERR_BLOCKED, "the ban cannot be told from another that exists");
    tw_ban *copy = tw_alloc(1, sizeof *copy);
    *copy = (tw_ban){.account = tw_strdup_or_null(ban->account),
                     .range = ban->range,
                     .reason = tw_strdup(ban->reason),
                     .until_ms = ban->until_ms};
    keep(bans, copy);
    tw_table_put_number(&bans->changed, copy->id, TW_BAN_DECIDED);
    return TW_OK;
}

void tw_bans_expire(tw_bans *bans, int64_t now_ms) {
    tw_agenda_item due;
    for (int left = MAX_ENDINGS_AT_ONCE;
         left && tw_agenda_take(&bans->endings, (uint64_t)now_ms, &due); left--) {
        uint32_t why = tw_table_get_number(&bans->changed, due.key);
        tw_bans_lift(bans, tw_table_get(&bans->by_id, due.key));
        tw_table_put_number(&bans->changed, due.key, why ? why : TW_BAN_RAN_OUT);
    }
}

bool tw_ban_covers(const tw_ban *ban, const char *account, tw_host host) {
    if (ban->account) return account && strcmp(ban->account, account) == 0;
    return tw_range_contains(ban->range, host);
}

static const tw_ban *in_force(const tw_bans *bans, tw_ban like, int64_t now_ms) {
    const tw_ban *ban = tw_bans_find(bans, &like);
    return ban && (!ban->until_ms || now_ms < ban->until_ms) ? ban : NULL;
}

const tw_ban *tw_bans_match(const tw_bans *bans, const char *account, tw_host host,
                            int64_t now_ms) {
    const tw_ban *ban =
        account ? in_force(bans, (tw_ban){.account = (char *)account}, now_ms) : NULL;
    for (uint32_t bits = 0; !ban && bits <= TW_HOST_BITS; bits++) {
        if (!bans->count_with_bits[bits]) continue;
        tw_range range = tw_host_range(host, bits);
        if (tw_range_contains(range, host)) ban = in_force(bans, (tw_ban){.range = range}, now_ms);
    }
    return ban;
}

void tw_ban_explain(const tw_ban *ban, tw_error *out) {
    char until[48] = "";
    struct tm date;
    if (ban->until_ms && gmtime_r(&(time_t){ban->until_ms / 1000}, &date))
        strftime(until, sizeof until, " until %Y-%m-%d %H:%M:%S UTC", &date);
    tw_error_set(out, (tw_place){0}, "banned%s%s%s", until, *ban->reason ? ": " : "", ban->reason);
}

void tw_ban_archive(tw_archive *archive, tw_ban *ban) {
    tw_archive_text(archive, 1, &ban->account);
    if (!ban->account) tw_host_archive(archive, 2, &ban->range.first);
    TW_ARCHIVE_WITHIN(archive, 3, ban->range.bits, 0, TW_HOST_BITS);
    tw_archive_text(archive, 4, &ban->reason);
    TW_ARCHIVE_WITHIN(archive, 5, ban->until_ms, 0, INT64_MAX);
    tw_archive_require(archive, ban->reason, "a ban is incomplete");
}

static void read_ban(tw_archive *archive, tw_bans *bans) {
    tw_ban *ban = tw_alloc(1, sizeof *ban);
    tw_ban_archive(archive, ban);
    if (tw_archive_require(archive, !tw_table_get(&bans->by_id, id_of(ban)),
                           "a ban is there twice"))
        keep(bans, ban);
    else
        destroy(ban);
}

void tw_bans_archive(tw_archive *archive, uint32_t tag, tw_bans *bans) {
    size_t count = bans->in_order.count, done = 0;
    TW_ARCHIVE_WHILE (part, archive, tag, done < count) {
        if (done < count)
            tw_ban_archive(part, bans->in_order.items[done++]);
        else
            read_ban(part, bans);
    }
}
