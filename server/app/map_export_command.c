#include "app/map_command.h"
#include "map/export.h"

tw_status tw_map_command_export(const tw_map_call *call, tw_error *err) {
    return tw_export_json(call->map, call->output, err);
}
