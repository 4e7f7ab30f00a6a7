/* A server as one node of a cluster: joining it, taking and handing over maps, and starting afresh
 * when its session is lost. Its other parts join in through app/parts.h. */
#pragma once
#include "app/parts.h"

/* For parts and methods. */

/* NULL unless the server is a node that has a session. It changes only just before `surveyed`. */
const tw_directory *tw_node_directory(const tw_server *server);

/* Has the directory read again now. It is anyway, twice a second and whenever a lease changes. */
void tw_node_survey(tw_server *server);

/* Runs a row of app/inputs.h, between ticks, and records that. Takes over `params`. */
tw_status tw_node_input(tw_server *server, const char *name, json_t *params, tw_error *err);

/* Gives up the session as if it had lapsed, before the next tick or commit, and joins afresh. */
void tw_node_resign(tw_server *server, const char *why);
