/* Everyone who has ever logged in with a ticket, playing or not. Their bodies are not here. */
#pragma once
#include "realm/rolls.h"
#include "realm/stubs.h"

typedef struct {
    tw_player_id id; /* Its player's, at every login. */
    tw_guild_id guild;
    char *key;  /* Its tickets' `sub`. */
    char *name; /* As of its last login. */
    int64_t muted_until_ms;
    tw_stubs stubs; /* A cluster's node has none, and spends tickets in the database. */
    bool changed, has_spent;
} tw_account;

typedef TW_VEC(tw_account *) tw_account_list;

/* Zeroed, there are none. An account stays in place for as long as the rest. */
typedef struct {
    tw_table by_id, by_key;
    tw_rolls rolls;
    tw_account_list changed;  /* Whoever saves them calls tw_accounts_forget_changes. */
    tw_account_list spenders; /* Those that have `has_spent`. Whoever saves them resets both. */
} tw_accounts;

void tw_accounts_clear(tw_accounts *accounts);

/* Each is NULL if there is none. */
tw_account *tw_accounts_get(const tw_accounts *accounts, uint64_t id);
tw_account *tw_accounts_find(const tw_accounts *accounts, const char *key);

/* Neither the id nor the key may be in use. */
tw_account *tw_accounts_add(tw_accounts *accounts, tw_player_id id, const char *key);

/* The same for one that is on record already, so it has not changed. */
tw_account *tw_accounts_learn(tw_accounts *accounts, tw_player_id id, const char *key);

/* Call after changing an account's name. */
void tw_accounts_touch(tw_accounts *accounts, tw_account *account);
void tw_accounts_forget_changes(tw_accounts *accounts);

/* Fails as tw_stubs_spend does. */
tw_status tw_accounts_spend(tw_accounts *accounts, tw_account *account, tw_stub stub,
                            int64_t now_ms, tw_error *err);

void tw_accounts_set_guild(tw_accounts *accounts, tw_account *account, tw_guild_id guild);

/* Writes the stubs of `account`; or, if that is NULL, gives those that it reads to theirs. */
void tw_accounts_archive_stubs(tw_archive *archive, tw_accounts *accounts, tw_account *account);

/* All of them, with their stubs, each as a part with this tag. No id may be above `last_id`. */
void tw_accounts_archive(tw_archive *archive, uint32_t tag, tw_accounts *accounts,
                         tw_player_id last_id);
