/* The game that a server plays: its realm, and a stage for each world. It has no socket and no
 * clock, so the same calls in the same order give the same batches. Each tick goes: tw_game_apply
 * for what clients have done; tw_game_step; and any methods, before the next. */
#pragma once
#include "api/api.h"
#include "game/stage.h"
#include "map/revision.h"
#include "net/event.h"

typedef struct {
    tw_realm realm;
    tw_caller caller;          /* The operator. */
    TW_VEC(tw_stage *) stages; /* By their sections in a batch; NULL where there is none. */
    TW_VEC(tw_stage *) coming; /* Those of tw_game_unpack_world, which are not yet in play. */
    tw_saver *saver;           /* NULL if it is not saved. */
    tw_rpc built_in;           /* The server's own methods, whose names no rules may take. */
    struct {
        void *context;
        /* Destroys a closed world, other than an instance's, on any thread. It may be NULL. */
        void (*dispose)(void *context, tw_world *world);
    } disposer;
    uint64_t last_edition; /* Of any stage. */
    tw_error last_complaint;
} tw_game;

/* Starts with no maps, at a time since 1970 in UTC. The game must stay in place. */
void tw_game_init(tw_game *game, const tw_config *config, tw_rpc built_in, int64_t time_ms);
void tw_game_clear(tw_game *game);

/* Reads the config's maps and their rules, and puts them in play. */
tw_status tw_game_load(tw_game *game, const tw_config *config, tw_error *err);

/* The same for a game that is saved, as the store has it, with its instances and the maps that
 * were loaded. It writes nothing: that is up to whoever takes the saver's commits. */
tw_status tw_game_restore(tw_game *game, const tw_config *config, tw_store *store, tw_error *err);

/* Puts a world from tw_stage_read in play, by these settings, with its rules and the entities of
 * its objects. Takes it over, even on failure. */
tw_status tw_game_add_world(tw_game *game, const tw_config *config, tw_world *world, tw_error *err);

/* The same, and at later starts too. `settings`, which may be NULL, are those of `config` that are
 * not the server's. */
tw_status tw_game_load_map(tw_game *game, const tw_config *config, json_t *settings,
                           tw_world *world, tw_error *err);

/* Gives a stage the map of `fresh`, as world/reload.h does, and disposes of that. `revision` is
 * NULL if there is none. */
void tw_game_reload(tw_game *game, tw_stage *stage, tw_world *fresh, const tw_revision *revision);

/* Kicks its players and destroys it; with `forget`, what is saved of it too. It must not be an
 * instance's. */
void tw_game_remove_world(tw_game *game, tw_world *world, bool forget);

/* What those are made of. An instance's world has the stage that it is a copy of, and perhaps data
 * for its rules. A world that is closed must have no players. */
tw_status tw_game_open_world(tw_game *game, const tw_config *config, tw_world *world,
                             const tw_stage *original, json_t *data, tw_error *err);
void tw_game_close_world(tw_game *game, tw_world *world, tw_save_ending ending);

/* For a map of which tw_save_is_bulky: takes over its world, even on failure, and has another
 * thread fill it while the game goes on. That changes nothing in the game. Until
 * tw_game_is_unpacking is false, it may only be dropped; then it is put in play by any call above
 * that takes a world, which ignores `config` and `original`. Meanwhile keep its scope held, and its
 * name free. */
tw_status tw_game_unpack_world(tw_game *game, const tw_config *config, tw_world *world,
                               const tw_stage *original, tw_error *err);

/* Each takes a map's name, and does nothing unless such a world has it. */
tw_world *tw_game_coming_world(const tw_game *game, const char *map);
bool tw_game_is_unpacking(const tw_game *game, const char *map);
void tw_game_drop_coming(tw_game *game, const char *map);

tw_stage *tw_game_stage(const tw_game *game, const tw_world *world);

/* That of the map which a call is for. */
tw_status tw_game_find_stage(const tw_game *game, const json_t *params, tw_stage **out,
                             tw_error *err);

/* A client that cannot join is added to the realm's dismissals. Returns whether the event was
 * an order that was obeyed. No batch tells the client so, since that must wait for the disk. */
bool tw_game_apply(tw_game *game, const tw_event *event);

/* Steps every world, into an empty batch for the tick after the realm's. Then does what has been
 * waiting for that to end: moves between maps, kicks, and instances' openings and closings. */
void tw_game_step(tw_game *game, int64_t time_ms, tw_batch *batch);
