#include "cli/map_command.h"
#include "map/generated/region_tmx.h"

tw_status tw_map_command_generate(const tw_map_call *call, tw_error *err) {
    if (tw_rect_is_empty(call->area))
        return tw_fail(err, TW_ERR_ARGUMENT, "map generate needs --size WxH or --area X,Y,WxH");
    return tw_region_write_tmx(call->map, call->area, call->output, err);
}
