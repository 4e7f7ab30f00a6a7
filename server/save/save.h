/* Saving a game as it runs, and bringing it back. The saver gathers what changes into a commit,
 * which its caller takes between ticks and gives to the store; it writes nothing itself. Call on
 * the thread that steps the game. */
#pragma once
#include "realm/instance.h"
#include "rules/rules.h"
#include "store/store.h"

typedef struct tw_saver tw_saver;

/* Reads into an empty realm all that is no one map's, and sets its tick to what that would be had
 * it run on until its time. Its instances are then planned, and the caller opens or shelves each
 * that was open. From a shared store it reads no map or instance: see tw_save_adopt.
 * After a failure, the realm is fit only to be cleared. Both must outlive the saver. */
tw_status tw_saver_create(tw_realm *realm, tw_store *store, uint32_t tick_rate, tw_saver **out,
                          tw_error *err);

/* The store must not be polled after this. */
void tw_saver_destroy(tw_saver *saver);

/* Call after each step. It writes this tick's share of the bodies that have only moved. */
void tw_save_tick(tw_saver *saver);

/* About how much memory is taken by changes that await the next commit, of the kinds that pile up
 * with time. The rest are marks on things that are in the game anyway. */
size_t tw_save_backlog_bytes(const tw_saver *saver);

/* Between ticks, yields all that has changed since the last commit, as of now. The caller adds the
 * journal's new events and any receipts, and must submit it at once. With `everything`, as before
 * a shutdown or a backup, no body's movement is left for later. */
tw_commit *tw_save_take(tw_saver *saver, bool everything);

/* Whether the store holds so many of a map's records that to read them would delay a tick. */
bool tw_save_is_bulky(const tw_saver *saver, const char *map);

/* Starts to give such a map's world all that was saved of it, on another thread. The world has its
 * rules, as below, but is in no realm. Leave it alone while tw_save_is_unpacking, but for
 * tw_save_remove_world; and keep its scope held until that or tw_save_add_world. */
tw_status tw_save_unpack(tw_saver *saver, tw_world *world, tw_rules *const *rules, tw_error *err);
bool tw_save_is_unpacking(const tw_saver *saver, const tw_world *world);

/* Once a world is in the realm and has its rules, but no entities: gives both all that was saved of
 * them, and saves them from then on. `rules` is where its rules are kept, or NULL is, and must stay
 * in place; call again if it gains some. *was_ruled says whether rules have run on it before. Fails
 * with TW_ERR_BLOCKED if its name is that of something else that is saved. */
tw_status tw_save_add_world(tw_saver *saver, tw_world *world, tw_rules *const *rules,
                            bool *was_ruled, tw_error *err);

/* Call once that world is sure to be in play, and before the next commit is taken. It queues the
 * hooks of the players who were on it when the server stopped. */
void tw_save_confirm_world(tw_saver *saver, tw_world *world);

typedef enum {
    TW_SAVE_ABANDON,   /* It never came into play, so its records stay as they were. */
    TW_SAVE_KEEP,      /* They await the next map of its name. */
    TW_SAVE_HAND_OVER, /* They await another node. An instance is then to be shelved. */
    TW_SAVE_ERASE,
} tw_save_ending;

/* Call before destroying a world, once it has no players. */
void tw_save_remove_world(tw_saver *saver, tw_world *world, tw_save_ending ending);

/* Notes that a map in play is to be read from `path` at the next start, with `settings`, which may
 * be NULL; or, if `path` is NULL, that it is not. */
void tw_save_note_origin(tw_saver *saver, const char *name, const char *path, json_t *settings);

/* An object with a key for each saved map but instances, oldest first. Its value is null, or an
 * object of the `path` and any `settings` noted above. The caller owns it. */
json_t *tw_save_maps(const tw_saver *saver);

/* Whether it has that key; and whether the last of such a map's records await the next commit. */
bool tw_save_has_map(const tw_saver *saver, const char *name);
bool tw_save_is_closing(const tw_saver *saver, const char *name);

/* Of an instance that has a record: the map, itself no instance, that it is a copy of; and whether
 * it had opened. */
const char *tw_save_source_of(const tw_saver *saver, const tw_instance *instance);
bool tw_save_had_opened(const tw_saver *saver, const tw_instance *instance);

/* For a node, just before it opens a map or an instance that it has taken: the first reads what a
 * lone server reads of every map as it starts. The second plans an instance, from the record that
 * the third names. */
tw_status tw_save_adopt(tw_saver *saver, const char *map, tw_error *err);
tw_status tw_save_adopt_instance(tw_saver *saver, tw_bytes record, tw_instance **out,
                                 tw_error *err);
tw_record_id tw_save_instance_id(uint64_t number, uint8_t room[static 8]);

/* Appends an object of `map` and `origin` for each saved instance, and each map from map.load. */
tw_status tw_save_list(tw_database *database, json_t *list, tw_error *err);

/* Takes an instance that cannot open out of the realm, and keeps its records for the next start. */
void tw_save_shelve(tw_saver *saver, tw_instance *instance);

/* Asks for the record of an account's body, for its join. False means that it is being read: ask
 * again on a later tick. Otherwise *record is the latest, or empty if the account is new or in
 * play; it is borrowed, and good only until the game next changes, so apply the join at once. If
 * the store cannot be read, this gives true and *status says why the player must be refused. */
bool tw_save_look_up(tw_saver *saver, const char *account, tw_bytes *record, tw_status *status,
                     tw_error *err);

/* tw_presence_join, with such a record. It needs no saver, so a replay does just the same. */
void tw_save_join(tw_realm *realm, tw_seat seat, const tw_login *login, tw_bytes record);

/* The name of the map that such a join would put a new body on, whichever node runs that; or NULL
 * if there is none. It lasts until the game next changes. */
const char *tw_save_bound_for(const tw_realm *realm, const tw_login *login, tw_bytes record);

/* Call when a player is about to leave its map. */
void tw_save_leave(tw_saver *saver, const tw_player *player, tw_going going);

/* Reads which players were in play on a map when it last stopped, for tw_save_confirm_world. A
 * cluster's node calls this before it opens each map; NULL means all, for a server on its own. */
tw_status tw_save_read_ghosts(tw_saver *saver, const char *map, tw_error *err);
