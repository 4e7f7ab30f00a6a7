#include "cli/map_command.h"
#include "map/export.h"

tw_status tw_map_command_export(const tw_map_call *call, tw_error *err) {
    if (!tw_export_is_whole(call->map))
        return tw_fail(
            err, TW_ERR_LIMIT,
            "this generated world is too large to export; use map generate with --size or --area");
    return tw_export_json(call->map, call->output, err);
}
