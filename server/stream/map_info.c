#include "stream/map_info.h"

Tileward__Area tw_map_info_area(tw_rect cells) {
    Tileward__Area area = TILEWARD__AREA__INIT;
    area.x = cells.left;
    area.y = cells.top;
    area.width = (uint32_t)tw_rect_width(cells);
    area.height = (uint32_t)tw_rect_height(cells);
    return area;
}

static void add_layers(Tileward__MapInfo *info, const tw_map *map, tw_arena *scratch) {
    info->layers = tw_arena_alloc(scratch, map->layers.count, sizeof *info->layers);
    TW_EACH (source, &map->layers) {
        Tileward__Layer *layer = tw_arena_alloc(scratch, 1, sizeof *layer);
        tileward__layer__init(layer);
        layer->name = (char *)source->name;
        info->layers[info->n_layers++] = layer;
    }
}

static void add_tilesets(Tileward__MapInfo *info, const tw_map *map, tw_arena *scratch) {
    info->tilesets = tw_arena_alloc(scratch, map->tilesets.count, sizeof *info->tilesets);
    TW_EACH (source, &map->tilesets) {
        Tileward__Tileset *tileset = tw_arena_alloc(scratch, 1, sizeof *tileset);
        tileward__tileset__init(tileset);
        tileset->name = (char *)source->name;
        tileset->first_gid = source->first_gid;
        info->tilesets[info->n_tilesets++] = tileset;
    }
}

tw_blob *tw_map_info_pack(const tw_world *world) {
    const tw_map *map = world->map;
    tw_arena scratch = {0};
    Tileward__Area cells = tw_map_info_area(map->cells);
    Tileward__MapInfo info = TILEWARD__MAP_INFO__INIT;
    info.name = (char *)map->name;
    info.orientation = (Tileward__Orientation)map->grid.orientation;
    info.tile_width = (uint32_t)map->grid.tile_px.x;
    info.tile_height = (uint32_t)map->grid.tile_px.y;
    info.cells = &cells;
    info.chunk_size = (uint32_t)world->config.chunk_size;
    add_layers(&info, map, &scratch);
    add_tilesets(&info, map, &scratch);

    tw_buffer field = {0};
    tw_wire_add_field(&field, TW_FIELD_MAP, &info.base);
    tw_blob *blob = tw_blob_create(&field, 0);
    tw_vec_clear(&field);
    tw_arena_clear(&scratch);
    return blob;
}
