/* Connecting to PostgreSQL. Only libpq's blocking call times each host, so that runs on a thread
 * which can be left to finish by itself. */
#pragma once
#include "store/pipeline.h"

/* Gives `line` a connection to `url`, unless it is interrupted first. After an interruption, the
 * program's exit skips its handlers and destructors. */
tw_status tw_dial(tw_pipeline *line, const char *url, tw_error *err);
