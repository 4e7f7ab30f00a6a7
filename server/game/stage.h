/* A map on the server: its world, the encoder of that, and the settings that it runs by. */
#pragma once
#include "config/config.h"
#include "realm/realm.h"
#include "save/save.h"
#include "stream/encoder.h"
#include "world/contact/link.h"

typedef struct {
    tw_config config;
    tw_world *world; /* The realm's, once it has been added there. */
    tw_encoder *encoder;
    tw_rules *rules;  /* NULL if it has none. */
    tw_saver *saver;  /* The game's; NULL if that is not saved. */
    tw_rpc built_in;  /* The game's. */
    uint64_t edition; /* Unlike that of any other stage, and new after each reload. */
} tw_stage;

/* Reads a map into a world that has never stepped. It may take seconds, and may run on any thread.
 * `name` replaces the map's own unless it is NULL. The world plays on a copy of the map, whose
 * original stays as the file had it. */
tw_status tw_stage_read(const tw_config *config, const char *path, const char *name, tw_world **out,
                        tw_error *err);

/* Another such world, of the map that `original` plays as its file had it. `instance` is the number
 * of the one that it is for, or 0. */
tw_status tw_stage_copy_world(const tw_world *original, const char *name, uint64_t instance,
                              tw_world **out, tw_error *err);

/* Copies the config. */
tw_stage *tw_stage_create(const tw_config *config, tw_world *world);
void tw_stage_destroy(tw_stage *stage);

tw_rules_config tw_stage_rules_config(const tw_stage *stage);

/* Gives a stage that has no rules those in the file that rules.file names, or else in the one
 * beside the map with its name and the ending ".lua", if there is one. See tw_rules_create. */
tw_status tw_stage_find_rules(tw_stage *stage, tw_realm *realm, tw_error *err);

/* Logs which file its rules are from. */
void tw_stage_announce_rules(const tw_stage *stage);

/* Gives a new stage its rules. An instance has those of `original`, and gives them `data`; either
 * may be NULL. */
tw_status tw_stage_load_rules(tw_stage *stage, tw_realm *realm, const tw_stage *original,
                              json_t *data, tw_error *err);

/* Then, once its world is in the realm: restores what was saved of it, makes entities of its
 * objects and runs its load hook. */
tw_status tw_stage_start(tw_stage *stage, tw_realm *realm, json_t *data, tw_error *err);

/* Logs what a world's map is, and what looks wrong with it. A portal to nowhere is only a warning,
 * since its map may yet be loaded. */
void tw_stage_announce(tw_atlas atlas, tw_world *world);
