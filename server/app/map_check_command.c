#include "app/map_command.h"

tw_status tw_map_command_check(const tw_map_call *call, tw_error *err) {
    (void)call;
    return tw_fail(err, TW_ERR_UNSUPPORTED, "map check is not built yet");
}
