/* Bringing back what a lone server has saved of a map that it loads, while the game goes on. The
 * store reads the records on its thread, and if they are many, another fills the world. */
#pragma once
#include "app/data.h"

typedef struct tw_recall tw_recall;

/* Takes over a world from tw_stage_read, and borrows the rest. There may be only one at a time. */
tw_recall *tw_recall_create(tw_data *data, const tw_config *config, tw_world *world);

/* Call it after the world has been put in play, or to give up; and before the game is cleared. */
void tw_recall_destroy(tw_recall *recall);

/* Fails with TW_NOT_YET until the world is ready. Then gives it up, to be put in play at once. */
tw_status tw_recall_collect(tw_recall *recall, tw_world **out, tw_error *err);
