/* The tickets that one player has spent, each kept until it has expired. */
#pragma once
#include "world/login.h"

enum { TW_ACCOUNT_MAX_STUBS = 1024 };

/* A TW_VEC, with one member more. Zeroed, none has been spent. */
typedef struct {
    tw_stub *items;
    size_t count, capacity;
    int64_t forgotten_ms; /* The latest expiry among stubs that have been thrown away. */
} tw_stubs;

/* Fails with TW_ERR_BLOCKED if the ticket has been spent, and TW_ERR_LIMIT if too many have. */
tw_status tw_stubs_check(const tw_stubs *stubs, tw_stub stub, int64_t now_ms, tw_error *err);

/* The same, and then notes it as spent. */
tw_status tw_stubs_spend(tw_stubs *stubs, tw_stub stub, int64_t now_ms, tw_error *err);

/* With their player's id, as a whole archive or part. Reading clears what was there. */
void tw_stubs_archive(tw_archive *archive, tw_player_id *player, tw_stubs *stubs);
