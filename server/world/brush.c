#include "world/brush.h"

#include "world/edit.h"
#include "world/world.h"

static tw_status find_layer(const tw_map *map, uint32_t canvas, size_t *out, tw_error *err) {
    uint32_t count = 0;
    for (*out = 0; *out < map->layers.count; ++*out)
        if (map->layers.items[*out].kind == TW_LAYER_TILES && count++ == canvas) return TW_OK;
    return tw_fail(err, TW_ERR_ARGUMENT, "there is no layer %u among the %u to paint on", canvas,
                   count);
}

static tw_status use(tw_world *world, const tw_stroke *stroke, uint32_t *gids, tw_error *err) {
    size_t layer;
    TW_TRY(find_layer(world->map, stroke->canvas, &layer, err));
    if (!stroke->picks) return tw_edit_fill(world, layer, stroke->cells, stroke->gid, err);
    TW_TRY(tw_edit_check_cells(world, stroke->cells, err));
    tw_tiles_read(world->map->layers.items[layer].tiles, stroke->cells, gids);
    return TW_OK;
}

void tw_brush_stroke(tw_world *world, tw_avatar *avatar, const tw_stroke *stroke) {
    uint32_t gids[TW_BRUSH_MAX_CELLS];
    tw_result result = {stroke->sequence, TW_DONE, .gids = gids};
    tw_error err;
    if (!avatar->rights.paint) {
        result.outcome = TW_VETOED;
        result.reason = "only an admin may paint or pick tiles";
    } else if (use(world, stroke, gids, &err) != TW_OK) {
        result.outcome = TW_INVALID;
        result.reason = err.message;
    } else if (stroke->picks) {
        result.gid_count = (uint32_t)tw_rect_area(stroke->cells);
    }
    tw_post_result(world, avatar, &result);
}
