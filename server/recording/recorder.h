/* Records a game: a checkpoint, and then every input. Call on the thread that steps the game. If
 * the disk fails or falls behind, the recording ends there, with an error in the log; the game goes
 * on. Each note may be given a recorder of NULL, and then does nothing. */
#pragma once
#include "game/game.h"

typedef struct tw_recorder tw_recorder;

/* Between steps. Borrows the game and config. The file is named as by tw_tape_create. */
tw_status tw_recorder_start(const char *path, tw_game *game, const tw_config *config,
                            tw_recorder **out, tw_error *err);

/* Waits for the disk, and frees the recorder, which may be NULL. Fails if the recording is not
 * whole. Any thread may call it, as it leaves the game alone. */
tw_status tw_recorder_stop(tw_recorder *recorder, tw_error *err);

/* An object, which the caller owns: `path`, `first_tick`, `last_tick`, and any `error`. */
json_t *tw_recorder_describe(const tw_recorder *recorder);

/* Before each event that the game is given. */
void tw_recorder_note_event(tw_recorder *recorder, const tw_event *event);

/* After each control call that has run. One that needs more than the game, such as a file, cannot
 * be run again: if it may have changed the game, its outcome is recorded, as a new checkpoint. */
void tw_recorder_note_call(tw_recorder *recorder, const tw_method *method, const json_t *params,
                           tw_status status);

/* Starts any checkpoint or audit that is owed. Call it before each step; and when idle, so that
 * the step seldom has to wait for that. */
void tw_recorder_catch_up(tw_recorder *recorder);

/* After each step. */
void tw_recorder_note_step(tw_recorder *recorder);

/* The game has been changed between steps in a way that is no input. A checkpoint is then owed:
 * one, however often this is said before it is taken. */
void tw_recorder_note_checkpoint(tw_recorder *recorder);

/* Just before stopping, so that a replay checks all of the game as it ends. */
void tw_recorder_note_end(tw_recorder *recorder);
