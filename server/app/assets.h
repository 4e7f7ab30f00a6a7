/* The images that the maps in play name, which are all of the disk that a browser may ask for. */
#pragma once
#include "game/game.h"
#include "http/answer.h"

#include <uv.h>

typedef struct tw_assets tw_assets;

tw_assets *tw_assets_create(uv_loop_t *loop);
void tw_assets_destroy(tw_assets *assets);

/* Follows the game's maps as they come and go, on the loop's thread. Soon after a map has come, the
 * log says which of its images will not be served. */
void tw_assets_update(tw_assets *assets, const tw_game *game);

/* Makes the answer the image that clients know by `path` on that map, or a 404. Any thread. */
void tw_assets_answer(tw_assets *assets, const char *map, const char *path, tw_http_answer *answer);
