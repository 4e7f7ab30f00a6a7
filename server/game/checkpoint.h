/* A whole game as bytes, and back: all that can affect a later tick, with the settings and the text
 * of the rules, but for the maps' files. A game that is read runs on exactly as the one that was
 * written does. Equal games give equal bytes. Call between steps. */
#pragma once
#include "game/game.h"

/* Appends the game, whose server has `config`. What clients are yet to be told is left out. */
void tw_checkpoint_write(tw_game *game, const tw_config *config, tw_buffer *out);

/* Reads a few milliseconds' worth of the saved data that a checkpoint needs, and returns whether it
 * has all of that. The game may step between calls. It is kept until tw_checkpoint_end. */
bool tw_checkpoint_read_ahead(tw_game *game);

/* Between these two, with the game left alone, a write changes nothing that matters, logs nothing
 * and reads no saved data. So a forked process may do it. */
void tw_checkpoint_begin(tw_game *game);
void tw_checkpoint_end(tw_game *game);

/* Opens a map as tw_stage_read does. Instances share the maps that they were copied from. */
typedef struct {
    void *context;
    tw_status (*read)(void *context, const tw_config *config, const char *path, const char *name,
                      tw_world **out, tw_error *err);
} tw_map_source;

/* Starts `game` and `config`, which the caller clears unless this fails. A zeroed source reads the
 * files. No bytes can crash this or a later step; damage that it finds is TW_ERR_FORMAT. */
tw_status tw_checkpoint_read(tw_bytes bytes, tw_map_source maps, tw_rpc built_in, tw_game *game,
                             tw_config *config, tw_error *err);
