#include "app/map_command.h"

tw_status tw_map_command_export(const tw_map_call *call, tw_error *err) {
    (void)call;
    return tw_fail(err, TW_ERR_UNSUPPORTED, "map export is not built yet");
}
