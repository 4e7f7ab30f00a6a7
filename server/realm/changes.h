/* What has changed of a realm's facts since they were last taken: see realm/facts.h. Nothing in the
 * game may depend on this. Zeroed, it notes nothing. */
#pragma once
#include "base/table.h"

#include <jansson.h>
#include <stdbool.h>

/* In the order in which they must be learnt. Nodes send these numbers to one another. */
typedef enum {
    TW_FACT_RETIRED, /* By guild id: that it has been disbanded, so the id is never used again. */
    TW_FACT_GUILD,   /* By its id. */
    TW_FACT_TIE,     /* By tw_tie_key. */
    TW_FACT_ACCOUNT, /* By its player's id, as are the next two. */
    TW_FACT_MEMBER,
    TW_FACT_MUTE,
    TW_FACT_BAN,  /* By its id. */
    TW_FACT_POST, /* A line or a message for a guild. It has no key, and is soon over. */
} tw_fact_kind;

typedef struct {
    bool is_kept; /* Set by whoever takes the changes. */
    /* Each is a table of numbers, which hold 1 more than what was noted. Accounts and bans keep
     * their own lists. */
    tw_table keys[TW_FACT_POST];
    json_t *posts;
} tw_changes;

void tw_changes_clear(tw_changes *changes);

/* `number` is a member's guild, since a guest may have gone by the time that it is taken. */
void tw_changes_note(tw_changes *changes, tw_fact_kind kind, uint64_t key, uint32_t number);

/* Takes over `post`. */
void tw_changes_post(tw_changes *changes, json_t *post);
