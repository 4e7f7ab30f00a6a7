#include "save/unplaced.h"

#include "base/log.h"
#include "base/text.h"
#include "world/edits.h"
#include "world/world.h"

#include <inttypes.h>

enum { MAX_LOGGED = 20 };

static json_t *describe(const tw_unplaced *entry) {
    static const char *const reasons[] = {
        [TW_NO_LAYER] = "no_layer", [TW_NO_TILE] = "no_tile", [TW_OFF_THE_MAP] = "off_the_map"};
    tw_rect bounds = entry->bounds;
    return json_pack("{s:s, s:s, s:s*, s:I, s:i, s:i, s:i, s:i}", "layer", entry->layer, "reason",
                     reasons[entry->reason], "tileset", entry->tileset, "cells",
                     (json_int_t)entry->cell_count, "x", bounds.left, "y", bounds.top, "width",
                     tw_rect_width(bounds), "height", tw_rect_height(bounds));
}

static void warn(const tw_map *map, const tw_unplaced *entry) {
    char why[300] = "the map has no such layer";
    if (entry->reason == TW_OFF_THE_MAP) tw_text_format(why, sizeof why, "they are off the map");
    if (entry->reason == TW_NO_TILE)
        tw_text_format(why, sizeof why, "tileset \"%s\" is gone or lacks their tiles",
                       entry->tileset);
    tw_log(TW_LOG_WARNING,
           "map %s: edits to layer \"%s\" (%" PRIu64
           " cells) have no place, since %s; they are kept, and map.edits lists them",
           map->name, entry->layer, entry->cell_count, why);
}

json_t *tw_unplaced_report(tw_world *world, bool log) {
    tw_unplaced_list unplaced = {0};
    uint64_t placed = tw_edits_survey(world, &unplaced);
    json_t *list = json_array();
    TW_EACH (entry, &unplaced) {
        if (log && json_array_size(list) < MAX_LOGGED) warn(world->map, entry);
        json_array_append_new(list, describe(entry));
    }
    tw_vec_clear(&unplaced);
    const struct tw_edits *edits = world->edits;
    if (log && edits->generator_changed)
        tw_log(TW_LOG_WARNING,
               "map %s: its seed or generate settings are not those that its edits were saved "
               "under, so the edits now lie on other terrain",
               world->map->name);
    return json_pack("{s:I, s:I, s:I, s:b, s:o}", "cells", (json_int_t)placed, "pages_in_memory",
                     (json_int_t)edits->pages.count, "page_waits", (json_int_t)edits->paging.waits,
                     "generator_changed", edits->generator_changed, "unplaced", list);
}
