/* Keeps the clients whose cameras are zoomed out told of the chunks around them; docs/cameras.md
 * has the rules. It is no part of the world's state. A zeroed summarist is ready. */
#pragma once
#include "stream/summary_reports.h"

enum { TW_SUMMARIES_BYTES_PER_S = 4000 }; /* Of changes, on average. */

typedef struct {
    tw_reports reports;
    TW_VEC(struct tw_reader *) readers; /* By seat index; NULL where there is none. */
    tw_buffer bytes;
} tw_summarist;

void tw_summarist_clear(tw_summarist *summarist);

/* Starts a tick. */
void tw_summarist_begin(tw_summarist *summarist, tw_world *world);

/* Call on each tick for each avatar that has a client. Gives what that must be sent on this tick,
 * as a field of a ServerMessage, which is mostly nothing. It lasts until the next call. */
tw_bytes tw_summarist_write(tw_summarist *summarist, const tw_world *world,
                            const tw_avatar *avatar);
