/* The control methods that rules do not have, by subject. Their context is the tw_server. */
#pragma once
#include "app/server.h"

extern const tw_method tw_server_methods[], tw_map_methods[], tw_data_methods[],
    tw_record_methods[];

/* The part of `status` that is about saving. The caller owns it. */
json_t *tw_data_status(const tw_data *data);

/* Those and the API's. `server` may be NULL, to look at the rows without calling any. */
tw_rpc tw_methods(tw_server *server);
