/* The moves and leavings of a node's players, on their way into the rows of players.h. Each goes in
 * the same commit as the player's body, so that commit is the whole of a handoff.
 *
 * Commits are counted from 1 as they are taken. Zeroed, there are none. */
#pragma once
#include "realm/realm.h"
#include "store/commit.h"

typedef struct {
    uint64_t taken;
    tw_table by_player; /* The latest of each. */
    TW_VEC(struct tw_latest_passage *) untaken;
    TW_VEC(tw_login_id) ended;
} tw_passages;

void tw_passages_clear(tw_passages *passages);

void tw_passages_add(tw_passages *passages, const tw_passage *passage);

/* Call with each commit, even if nothing has been added. */
void tw_passages_take(tw_passages *passages, tw_commit *commit);

/* Whether the database had all that has become of the player, once so many commits were on disk.
 * If not, what was read of it then is out of date. */
bool tw_passages_were_saved(const tw_passages *passages, tw_player_id player, uint64_t commits);

/* That will not be asked again of fewer commits than this. */
void tw_passages_forget(tw_passages *passages, uint64_t commits);
