#include "app/server.h"

static tw_status run_reload(void *context, const json_t *params, json_t **result, tw_error *err) {
    (void)params;
    tw_server *server = context;
    TW_TRY(tw_admission_reload(&server->admission, server->config, err));
    *result =
        json_pack("{s:I}", "secrets", (json_int_t)tw_door_secret_count(server->admission.door));
    return TW_OK;
}

const tw_method tw_auth_methods[] = {
    {.name = "auth.reload",
     .summary = "Read `auth.secret_file` again, and say how many secrets it has. If it is faulty, "
                "the old ones stay. Players stay too.",
     .example = "",
     .returns = "{secrets: integer}",
     .effect = TW_OPERATES,
     .run = run_reload},
    {0},
};
