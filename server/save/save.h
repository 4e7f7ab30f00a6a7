/* Saving a game as it runs. The saver gathers what changes into a commit, which its caller takes
 * between ticks and gives to the store. Call on the thread that steps the game. */
#pragma once
#include "base/buffer.h"
#include "base/error.h"

#include <stdbool.h>

typedef struct tw_saver tw_saver;
struct tw_commit;

/* Call after each step. It writes this tick's share of the bodies that have only moved. */
void tw_save_tick(tw_saver *saver);

/* Between ticks, yields all that has changed since the last commit, as of now. The caller adds the
 * journal's new events and any receipts, and must submit every commit that it takes, in order.
 * With `everything`, as before a shutdown or a backup, no body's movement is left for later. */
struct tw_commit *tw_save_take(tw_saver *saver, bool everything);

/* Asks for the record of an account, for its join. False means that it is being read: ask again on
 * a later tick. Otherwise *record is the latest, or empty if the account is new or online; it is
 * borrowed, and good only until the game next changes, so apply the join at once. If the store
 * cannot be read, this gives true and *status says why the player must be refused. */
bool tw_save_look_up(tw_saver *saver, const char *account, tw_bytes *record, tw_status *status,
                     tw_error *err);
