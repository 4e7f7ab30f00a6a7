/* Plays a recording again, and checks that the game comes out the same. It opens no socket and
 * writes no file. Any bytes may be given to it. */
#pragma once
#include "recording/checks.h"

/* Borrowed for as long as the replay lasts. */
typedef struct {
    tw_rpc built_in;                  /* As in tw_game. */
    TW_VEC(const char *) map_folders; /* Where to look for maps, before where they were. */
    const char *only_map;             /* If not NULL, the one file that a map may be read from. */
    const char *rules;                /* A file to play by in place of recorded rules, or NULL. */
    const char *rules_map;            /* Whose, with its instances. NULL for the first map's. */
    uint64_t until_tick;              /* It stops after this one. UINT64_MAX for none. */
    bool keeps_going;                 /* Past a difference. */
} tw_replay_options;

/* Zeroed but for `options`, it is ready. It must stay in place. */
typedef struct {
    tw_replay_options options;
    bool begun; /* There is a game and a config. */
    tw_game game;
    tw_config config;
    tw_checker checker;

    uint64_t first_tick, ticks, events, calls, checkpoints;
    uint64_t swaps; /* How many times other rules have been put in. */
    bool differs;
    uint64_t differing_tick; /* The first. */
    tw_error difference;
} tw_replay;

void tw_replay_clear(tw_replay *replay);

/* Plays one entry of a tape; this is a tw_tape_listener. A difference is no failure. After a
 * failure, only clear the replay. */
tw_status tw_replay_play(void *replay, tw_bytes entry, bool *more, tw_error *err);
