#include "base/log.h"
#include "cli/map_command.h"
#include "config/settings.h"
#include "map/minimap/minimap.h"
#include "map/parts.h"

tw_status tw_map_command_render(const tw_map_call *call, tw_error *err) {
    tw_minimap_options options = {call->area, call->scale_px,
                                  tw_settings_world(call->config, &call->map->grid).chunk_size};
    if (tw_rect_is_empty(options.cells)) {
        tw_rect cells = options.cells = tw_parts_window(call->map);
        if (tw_rect_area(cells) < tw_rect_area(call->map->cells))
            tw_log(TW_LOG_INFO, "drawing only part of the map, as with --area %d,%d,%dx%d",
                   cells.left, cells.top, tw_rect_width(cells), tw_rect_height(cells));
    }
    tw_picture picture;
    TW_TRY(tw_minimap_draw(call->map, options, &picture, err));
    tw_status status = tw_picture_write(&picture, call->output, err);
    free(picture.pixels);
    return status;
}
