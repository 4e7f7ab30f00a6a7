#include "realm/facts.h"

#include "realm/chat.h"
#include "realm/membership.h"
#include "realm/presence.h"

/* What any kind of fact but a ban holds. Most use only a part. */
typedef struct {
    char *name;
    char *account;
    int64_t number;
    json_t *post;
} contents;

static void archive_contents(tw_archive *archive, contents *it, int64_t highest) {
    tw_archive_text(archive, 1, &it->name);
    tw_archive_text(archive, 2, &it->account);
    TW_ARCHIVE_WITHIN(archive, 3, it->number, 0, highest);
    tw_archive_json(archive, 4, &it->post);
}

/* Each of these fills in what holds now, borrowing from the realm; or returns false. */

static bool tell_retired(const tw_realm *realm, uint64_t id, contents *out) {
    (void)out;
    return tw_table_get(&realm->guilds.retired, id);
}

static bool tell_guild(const tw_realm *realm, uint64_t id, contents *out) {
    const tw_guild *guild = tw_guilds_get(&realm->guilds, (tw_guild_id)id);
    if (guild) *out = (contents){guild->name, .number = guild->rank};
    return guild;
}

static bool tell_tie(const tw_realm *realm, uint64_t key, contents *out) {
    const tw_tie *tie =
        tw_guilds_get_tie(&realm->guilds, (tw_guild_id)(key >> 32), (tw_guild_id)key);
    if (tie) out->number = tie->relation;
    return tie;
}

static bool tell_account(const tw_realm *realm, uint64_t id, contents *out) {
    const tw_account *account = tw_accounts_get(&realm->accounts, id);
    *out = (contents){account->name, account->key};
    return true;
}

static bool tell_member(const tw_realm *realm, uint64_t id, contents *out) {
    const tw_account *account = tw_accounts_get(&realm->accounts, id);
    out->account = account ? account->key : NULL;
    out->number = tw_table_get_number(&realm->changes.keys[TW_FACT_MEMBER], id) - 1;
    return out->number;
}

static bool tell_mute(const tw_realm *realm, uint64_t id, contents *out) {
    const tw_account *account = tw_accounts_get(&realm->accounts, id);
    *out = (contents){.account = account->key, .number = account->muted_until_ms};
    return out->number > realm->time_ms;
}

/* Each of these is given NULL if the fact no longer holds, and returns false if it is damaged. */

static bool learn_retired(tw_realm *realm, uint64_t id, const contents *it) {
    if (it) tw_membership_retire(realm, (tw_guild_id)id);
    return true;
}

/* Clients hold the name of each entity's guild, as it was spelt. */
static void show_again(tw_realm *realm, tw_guild_id guild) {
    TW_EACH (world, &realm->worlds)
        TW_EACH (entity, &(*world)->entities)
            if (entity->alive && entity->guild == guild)
                tw_entity_touch(*world, entity, TW_CHANGED_GUILD);
}

/* Two nodes give a name one id, but for a clash of hashes at the very time of founding. Then one
 * guild must go, and whichever node sees that says which. */
static bool learn_guild(tw_realm *realm, uint64_t id, const contents *it) {
    tw_guilds *guilds = &realm->guilds;
    if (!it || tw_table_get(&guilds->retired, id)) return true;
    if (!it->name) return false;
    tw_guild_id namesake;
    tw_error err;
    if (tw_guilds_find(guilds, it->name, &namesake, &err) == TW_OK && namesake != id) {
        tw_guild_id loser = TW_MAX(namesake, (tw_guild_id)id);
        tw_membership_retire(realm, loser);
        tw_changes_note(&realm->changes, TW_FACT_RETIRED, loser, 0);
        if (loser == id) return true;
    }
    const char *old_name = tw_guilds_name(guilds, (tw_guild_id)id);
    if (old_name && strcmp(old_name, it->name) != 0) show_again(realm, (tw_guild_id)id);
    return tw_guilds_put(guilds, (tw_guild_id)id, it->name, (uint32_t)it->number, &err) == TW_OK;
}

static bool learn_tie(tw_realm *realm, uint64_t key, const contents *it) {
    tw_guilds *guilds = &realm->guilds;
    tw_guild_id a = (tw_guild_id)(key >> 32), b = (tw_guild_id)key;
    if (!tw_guilds_get(guilds, a) || !tw_guilds_get(guilds, b)) return true;
    if (a >= b) return false;
    if (it)
        tw_guilds_put_tie(guilds, a, b, (tw_relation)it->number);
    else
        tw_guilds_untie(guilds, a, b);
    return true;
}

/* Any fact of an account may be the first that is heard of it. NULL if it is another's. */
static tw_account *meet(tw_realm *realm, uint64_t id, const char *key) {
    tw_account *account = tw_accounts_find(&realm->accounts, key);
    if (account) return account->id == id ? account : NULL;
    if (tw_accounts_get(&realm->accounts, id) || tw_table_get(&realm->players, id)) return NULL;
    realm->last_player_id = TW_MAX(realm->last_player_id, (tw_player_id)id);
    return tw_accounts_learn(&realm->accounts, (tw_player_id)id, key);
}

static bool learn_account(tw_realm *realm, uint64_t id, const contents *it) {
    tw_account *account = it && it->account && it->name ? meet(realm, id, it->account) : NULL;
    if (!account) return false;
    free(account->name);
    account->name = tw_strdup(it->name);
    return true;
}

static bool learn_member(tw_realm *realm, uint64_t id, const contents *it) {
    if (it && it->account && !meet(realm, id, it->account)) return false;
    const tw_guild *guild = it ? tw_guilds_get(&realm->guilds, (tw_guild_id)it->number) : NULL;
    tw_membership_put(realm, (tw_player_id)id, guild ? guild->id : 0);
    return true;
}

static bool learn_mute(tw_realm *realm, uint64_t id, const contents *it) {
    if (it && (!it->account || !meet(realm, id, it->account))) return false;
    tw_chat_put_mute(realm, (tw_player_id)id, it ? it->number : 0);
    return true;
}

static bool learn_post(tw_realm *realm, uint64_t key, const contents *it) {
    (void)key;
    return it && tw_chat_deliver(realm, it->post);
}

static const struct kind {
    const char *record;
    bool (*tell)(const tw_realm *realm, uint64_t key, contents *out);
    bool (*learn)(tw_realm *realm, uint64_t key, const contents *it);
    uint64_t lowest_key, highest_key;
    int64_t highest_number;
} kinds[] = {
    [TW_FACT_RETIRED] = {"retired", tell_retired, learn_retired, 1, INT32_MAX},
    [TW_FACT_GUILD] = {"guild", tell_guild, learn_guild, 1, INT32_MAX, UINT32_MAX},
    [TW_FACT_TIE] = {"tie", tell_tie, learn_tie, 0, UINT64_MAX, TW_ENEMY},
    [TW_FACT_ACCOUNT] = {"account", tell_account, learn_account, 1, INT32_MAX - 1},
    [TW_FACT_MEMBER] = {"member", tell_member, learn_member, 1, INT32_MAX - 1, INT32_MAX},
    [TW_FACT_MUTE] = {"mute", tell_mute, learn_mute, 1, INT32_MAX - 1, (int64_t)1 << 48},
    [TW_FACT_BAN] = {"ban", .highest_key = UINT64_MAX},
    [TW_FACT_POST] = {.learn = learn_post},
};

const char *tw_fact_record_kind(tw_fact_kind kind) {
    return kinds[kind].record;
}

void tw_fact_archive(tw_archive *archive, tw_fact *fact) {
    TW_ARCHIVE_WITHIN(archive, 1, fact->kind, 0, TW_FACT_POST);
    TW_ARCHIVE(archive, 2, fact->key);
    fact->value = tw_archive_bytes(archive, 3, fact->value);
}

typedef struct {
    tw_realm *realm;
    tw_fact_visitor *visit;
    void *context;
    tw_buffer value;
} taking;

/* Visits the fact whose value has just been written, if it holds. */
static void give(taking *job, tw_fact_kind kind, uint64_t key, bool holds, bool lasts) {
    tw_vec_reserve(&job->value, 1);
    tw_fact fact = {kind, key, {holds ? job->value.items : NULL, holds ? job->value.count : 0}};
    job->visit(job->context, &fact, lasts);
    job->value.count = 0;
}

static void take_one(taking *job, tw_fact_kind kind, uint64_t key) {
    contents it = {0};
    bool holds = kinds[kind].tell(job->realm, key, &it);
    tw_archive archive = tw_archive_writer(&job->value);
    archive_contents(&archive, &it, kinds[kind].highest_number);
    give(job, kind, key, holds, kind != TW_FACT_MEMBER || it.account);
}

/* Every node lets a ban run out by itself. Were one to say so, it might lift a newer ban. */
static void take_bans(taking *job) {
    tw_bans *bans = &job->realm->bans;
    for (size_t at = 0; tw_table_next(&bans->changed, &at);) {
        uint64_t id = bans->changed.rows[at - 1].key;
        if (job->realm->roster.shared && !tw_facts_has_changed(job->realm, TW_FACT_BAN, id))
            continue;
        tw_ban *ban = tw_table_get(&bans->by_id, id);
        tw_archive archive = tw_archive_writer(&job->value);
        if (ban) tw_ban_archive(&archive, ban);
        give(job, TW_FACT_BAN, id, ban, true);
    }
    tw_table_clear(&bans->changed);
}

void tw_facts_take(tw_realm *realm, tw_fact_visitor *visit, void *context) {
    taking job = {realm, visit, context};
    tw_changes *changes = &realm->changes;
    TW_EACH (account, &realm->accounts.changed)
        tw_changes_note(changes, TW_FACT_ACCOUNT, (*account)->id, 0);
    tw_accounts_forget_changes(&realm->accounts);
    for (tw_fact_kind kind = 0; kind < TW_FACT_BAN; kind++)
        for (size_t at = 0; tw_table_next(&changes->keys[kind], &at);)
            take_one(&job, kind, changes->keys[kind].rows[at - 1].key);
    take_bans(&job);
    for (size_t i = 0; i < json_array_size(changes->posts); i++) {
        tw_archive archive = tw_archive_writer(&job.value);
        archive_contents(&archive, &(contents){.post = json_array_get(changes->posts, i)}, 0);
        give(&job, TW_FACT_POST, 0, true, false);
    }
    tw_changes_clear(changes);
    tw_vec_clear(&job.value);
}

bool tw_facts_has_changed(const tw_realm *realm, tw_fact_kind kind, uint64_t key) {
    const tw_account *account = tw_accounts_get(&realm->accounts, key);
    switch (kind) {
    case TW_FACT_ACCOUNT: return account && account->changed;
    case TW_FACT_BAN: return tw_table_get_number(&realm->bans.changed, key) == TW_BAN_DECIDED;
    case TW_FACT_POST: return false;
    default: return tw_table_get(&realm->changes.keys[kind], key);
    }
}

static void learn_ban(tw_realm *realm, const tw_fact *fact, tw_archive *archive) {
    tw_bans *bans = &realm->bans;
    tw_ban read = {0}, *old = tw_table_get(&bans->by_id, fact->key);
    if (fact->value.data) tw_ban_archive(archive, &read);
    if (old && !archive->problem) tw_bans_lift(bans, old);
    if (fact->value.data && !archive->problem) {
        tw_error err;
        bool has_run_out = read.until_ms && read.until_ms <= realm->time_ms;
        tw_status status = has_run_out ? tw_bans_add(bans, &read, &err)
                                       : tw_presence_ban(realm, &read, &(size_t){0}, &err);
        tw_archive_require(archive, status == TW_OK && tw_table_get(&bans->by_id, fact->key),
                           "it is not the ban of its key");
    }
    tw_table_remove(&bans->changed, fact->key);
    free(read.account);
    free(read.reason);
}

static void learn_other(tw_realm *realm, const tw_fact *fact, tw_archive *archive) {
    const struct kind *kind = &kinds[fact->kind];
    contents it = {0};
    archive_contents(archive, &it, kind->highest_number);
    if (tw_archive_require(archive, fact->key >= kind->lowest_key && fact->key <= kind->highest_key,
                           "its key is out of range"))
        tw_archive_require(archive, kind->learn(realm, fact->key, fact->value.data ? &it : NULL),
                           "it is incomplete, or is at odds with another");
    free(it.name);
    free(it.account);
    json_decref(it.post);
}

tw_status tw_facts_learn(tw_realm *realm, const tw_fact *fact, tw_error *err) {
    tw_archive archive = tw_archive_reader(fact->value);
    (fact->kind == TW_FACT_BAN ? learn_ban : learn_other)(realm, fact, &archive);
    return archive.problem ? tw_fail(err, TW_ERR_FORMAT, "%s", archive.problem) : TW_OK;
}
