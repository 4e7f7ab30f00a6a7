/* What the files of this folder share. docs/saving.md lists the records. */
#pragma once
#include "base/archive.h"
#include "save/pages.h"
#include "save/save.h"

#include <stdatomic.h>

/* Spreads a queue's work evenly over ticks, so that nothing in it waits longer than a window. */
typedef struct {
    size_t peaks[2]; /* Its greatest length in this window, and in the last. */
    size_t credit;
    uint32_t age_ticks;
} tw_spread;

/* A world that is being saved, and what is known of the records that it has. */
typedef struct {
    tw_world *world;
    tw_rules *const *rules;
    size_t moved_done, changed_done; /* How far its lists of those have been written. */
    tw_spread spread;
    uint32_t catalog_revision;
    bool ruled;     /* It is on record as having had rules. */
    tw_buffer rest; /* As last written. */
} tw_saved_world;

struct tw_saver {
    tw_realm *realm;
    tw_store *store;
    tw_pages *pages;
    uint32_t tick_rate;
    tw_commit *commit; /* The next. */
    tw_buffer scratch;
    TW_VEC(tw_saved_world) worlds;

    /* realm_records.c */
    uint64_t signature;   /* The key of its clock record. */
    uint64_t event_bytes; /* The journal's `added_bytes`, as of the last commit. */

    /* maps.c */
    json_t *maps; /* By name, each that has records: how it was loaded, or null. */
    uint64_t last_rank;
    tw_table instances; /* By number. */
    uint64_t last_instance_number;
    tw_table shelved; /* Its keys are the tw_names of instances that could not be opened again. */
    tw_table closed;  /* Likewise, of maps closed since the last commit was taken. */

    /* unpacking.c */
    TW_VEC(struct tw_unpacking *) unpackings;

    /* players.c */
    tw_table bodies; /* By player id, records that have just been written or asked for. */
    json_t *ghosts;  /* By map name, lists of players whose going its rules have yet to hear of. */
};

/* records.c */

/* Starts a record, whose bytes tw_save_written then gives. Only one may be under way. */
tw_archive tw_save_begin(tw_saver *saver);
tw_bytes tw_save_written(const tw_saver *saver);

/* Each adds to the next commit. The first puts the record under way, or deletes it unless `exists`.
 * The second puts it as the only one of its kind, unless it is just as `last`, which it updates. */
void tw_save_numbered(tw_saver *saver, const char *scope, const char *kind, uint64_t number,
                      bool exists);
void tw_save_single(tw_saver *saver, const char *scope, const char *kind, tw_buffer *last);

/* Passes each record of a kind to `read`. A problem that it notes is a failure, which names it. */
typedef void tw_record_reader(tw_archive *archive, void *context);
tw_status tw_save_read(tw_saver *saver, const char *scope, const char *kind, tw_record_reader *read,
                       void *context, tw_error *err);

/* Where records are read: from the store; or if that is NULL, from one held scope, on any thread,
 * until another cancels that. */
typedef struct {
    tw_store *store;
    const tw_holding *held;
    const atomic_bool *cancelled;
} tw_records;

/* As tw_save_read and tw_store_scan. */
tw_status tw_save_read_from(tw_records from, const char *scope, const char *kind,
                            tw_record_reader *read, void *context, tw_error *err);
tw_status tw_save_scan(tw_records from, const char *scope, const char *kind,
                       tw_record_visitor *visitor, void *context, tw_error *err);

/* realm_records.c. Write the realm last, since it looks at whether anything else was. */
tw_status tw_save_read_realm(tw_saver *saver, tw_error *err);
void tw_save_write_realm(tw_saver *saver);

/* maps.c */
tw_status tw_save_read_maps(tw_saver *saver, tw_error *err);
void tw_save_write_maps(tw_saver *saver);
void tw_save_write_instances(tw_saver *saver);
void tw_save_clear_maps(tw_saver *saver);

/* worlds.c */
tw_status tw_save_read_rules(tw_records from, const tw_saved_world *saved, tw_error *err);
tw_status tw_save_read_world(tw_saver *saver, tw_saved_world *saved, tw_error *err);

/* That starts with these two: its edits and definitions; and all the rest, which touches only the
 * world and its rules. */
tw_status tw_save_read_setting(tw_saver *saver, tw_saved_world *saved, tw_error *err);
tw_status tw_save_read_contents(tw_records from, const tw_saved_world *saved, tw_error *err);

void tw_save_write_share(tw_saver *saver, tw_saved_world *saved);
void tw_save_write_world(tw_saver *saver, tw_saved_world *saved, bool everything);

/* unpacking.c. Finishing takes the place of tw_save_read_world, for a world that has an unpacking.
 * Cancelling does nothing to any other. */
bool tw_save_has_unpacking(const tw_saver *saver, const tw_world *world);
tw_status tw_save_finish_unpacking(tw_saver *saver, tw_saved_world *saved, tw_error *err);
void tw_save_cancel_unpacking(tw_saver *saver, const tw_world *world);

/* land.c */
tw_status tw_save_read_land(tw_records from, tw_world *world, tw_error *err);
void tw_save_write_land(tw_saver *saver, tw_world *world);

/* players.c */
void tw_save_write_player(tw_saver *saver, const tw_player *player, bool only_moved);
void tw_save_forget_bodies(tw_saver *saver, bool all);
tw_status tw_save_read_stubs(tw_saver *saver, tw_error *err);
void tw_save_write_stubs(tw_saver *saver);

/* ghosts.c */
void tw_save_write_presence(tw_saver *saver, const tw_player *player);
void tw_save_lay_ghosts(tw_saver *saver, tw_world *world);
