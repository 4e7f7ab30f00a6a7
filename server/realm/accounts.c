#include "realm/accounts.h"

#include "world/catalog.h"

static void destroy(tw_account *account) {
    free(account->key);
    free(account->name);
    tw_vec_clear(&account->stubs);
    free(account);
}

void tw_accounts_clear(tw_accounts *accounts) {
    void *each;
    for (size_t at = 0; (each = tw_table_next(&accounts->by_id, &at));) destroy(each);
    tw_table_clear(&accounts->by_id);
    tw_table_clear(&accounts->by_key);
    tw_rolls_clear(&accounts->rolls);
    tw_vec_clear(&accounts->changed);
    tw_vec_clear(&accounts->spenders);
}

tw_account *tw_accounts_get(const tw_accounts *accounts, uint64_t id) {
    return tw_table_get(&accounts->by_id, id);
}

/* Players may choose their keys, and so could make two hash alike. Those take the next free row. */
static uint64_t row_of(const tw_accounts *accounts, const char *key) {
    for (uint64_t row = tw_name_of(key);; row++) {
        const tw_account *holder = tw_table_get(&accounts->by_key, row);
        if (!holder || strcmp(holder->key, key) == 0) return row;
    }
}

tw_account *tw_accounts_find(const tw_accounts *accounts, const char *key) {
    return tw_table_get(&accounts->by_key, row_of(accounts, key));
}

static void keep(tw_accounts *accounts, tw_account *account) {
    tw_table_put(&accounts->by_id, account->id, account);
    tw_table_put(&accounts->by_key, row_of(accounts, account->key), account);
    tw_rolls_add(&accounts->rolls, account->guild, account->id);
}

tw_account *tw_accounts_learn(tw_accounts *accounts, tw_player_id id, const char *key) {
    tw_account *account = tw_alloc(1, sizeof *account);
    *account = (tw_account){.id = id, .key = tw_strdup(key), .name = tw_strdup("")};
    keep(accounts, account);
    return account;
}

tw_account *tw_accounts_add(tw_accounts *accounts, tw_player_id id, const char *key) {
    tw_account *account = tw_accounts_learn(accounts, id, key);
    tw_accounts_touch(accounts, account);
    return account;
}

void tw_accounts_touch(tw_accounts *accounts, tw_account *account) {
    if (!account->changed) tw_vec_push(&accounts->changed, account);
    account->changed = true;
}

void tw_accounts_forget_changes(tw_accounts *accounts) {
    TW_EACH (account, &accounts->changed) (*account)->changed = false;
    accounts->changed.count = 0;
}

tw_status tw_accounts_spend(tw_accounts *accounts, tw_account *account, tw_stub stub,
                            int64_t now_ms, tw_error *err) {
    TW_TRY(tw_stubs_spend(&account->stubs, stub, now_ms, err));
    if (!account->has_spent) tw_vec_push(&accounts->spenders, account);
    account->has_spent = true;
    return TW_OK;
}

void tw_accounts_set_guild(tw_accounts *accounts, tw_account *account, tw_guild_id guild) {
    tw_rolls_remove(&accounts->rolls, account->guild, account->id);
    account->guild = guild;
    tw_rolls_add(&accounts->rolls, guild, account->id);
}

static int compare_ids(const void *a, const void *b) {
    tw_player_id left = (*(tw_account *const *)a)->id, right = (*(tw_account *const *)b)->id;
    return TW_ORDER(left, right);
}

static tw_account_list in_order(const tw_table *table) {
    tw_account_list list = {0};
    tw_account *account;
    for (size_t at = 0; (account = tw_table_next(table, &at));) tw_vec_push(&list, account);
    tw_vec_sort(&list, compare_ids);
    return list;
}

static void archive_members(tw_archive *archive, tw_account *account, tw_player_id last_id) {
    TW_ARCHIVE_WITHIN(archive, 1, account->id, 1, TW_MAX(last_id, 1));
    tw_archive_text(archive, 2, &account->key);
    tw_archive_text(archive, 3, &account->name);
    TW_ARCHIVE_WITHIN(archive, 4, account->guild, 0, INT32_MAX);
    TW_ARCHIVE_WITHIN(archive, 5, account->muted_until_ms, 0, INT64_MAX);
}

static void read_account(tw_archive *archive, tw_accounts *accounts, tw_player_id last_id) {
    tw_account *account = tw_alloc(1, sizeof *account);
    archive_members(archive, account, last_id);
    bool sound = account->key && account->name && account->id <= last_id &&
                 !tw_accounts_get(accounts, account->id) &&
                 !tw_accounts_find(accounts, account->key);
    if (tw_archive_require(archive, sound, "an account is incomplete, or is there twice") && sound)
        keep(accounts, account);
    else
        destroy(account);
}

void tw_accounts_archive_stubs(tw_archive *archive, tw_accounts *accounts, tw_account *account) {
    if (account) {
        tw_stubs_archive(archive, &account->id, &account->stubs);
        return;
    }
    tw_player_id id = 0;
    tw_stubs stubs = {0};
    tw_stubs_archive(archive, &id, &stubs);
    /* A cluster keeps stubs for guests too. */
    account = tw_accounts_get(accounts, id);
    tw_vec_clear(account ? &account->stubs : &stubs);
    if (account) account->stubs = stubs;
}

void tw_accounts_archive(tw_archive *archive, uint32_t tag, tw_accounts *accounts,
                         tw_player_id last_id) {
    tw_account_list all = in_order(&accounts->by_id);
    size_t done = 0;
    TW_ARCHIVE_WHILE (part, archive, tag, done < all.count) {
        tw_account *account = done < all.count ? all.items[done++] : NULL;
        TW_ARCHIVE_PART (inner, part, 1, true) {
            if (account)
                archive_members(inner, account, last_id);
            else
                read_account(inner, accounts, last_id);
        }
        TW_ARCHIVE_PART (inner, part, 2, true) tw_accounts_archive_stubs(inner, accounts, account);
    }
    tw_vec_clear(&all);
}
