#include "stream/map_info.h"

#include "map/projection.h"

#include <strings.h>

typedef struct {
    const tw_world *world;
    const tw_property_names *names;
    tw_arena scratch;
} packer;

static bool is_listed(const tw_property_names *names, const char *name) {
    TW_EACH (listed, names)
        if (strcasecmp(*listed, name) == 0) return true;
    return false;
}

/* With no `names`, as for the members of a property that is listed, all are taken. */
Tileward__Property **tw_map_info_properties(tw_properties properties,
                                            const tw_property_names *names, size_t *count,
                                            tw_arena *scratch) {
    Tileward__Property **list = tw_arena_alloc(scratch, properties.count, sizeof *list);
    TW_EACH (source, &properties) {
        if (names && !is_listed(names, source->name)) continue;
        Tileward__Property *property = list[(*count)++] =
            tw_wire_new(scratch, &tileward__property__descriptor);
        property->name = (char *)source->name;
        property->type = (char *)source->type;
        property->value = (char *)source->value;
        property->members =
            tw_map_info_properties(source->members, NULL, &property->n_members, scratch);
    }
    return list;
}

static Tileward__Property **pack_properties(packer *p, tw_properties properties, size_t *count) {
    return tw_map_info_properties(properties, p->names, count, &p->scratch);
}

static Tileward__Area *pack_area(packer *p, tw_rect rect) {
    if (tw_rect_is_empty(rect)) return NULL;
    Tileward__Area *area = tw_wire_new(&p->scratch, &tileward__area__descriptor);
    *area = tw_wire_area(rect);
    return area;
}

/* Where the server keeps its files is not the clients' business. */
const char *tw_map_info_image_path(const tw_map *map, const char *path) {
    const char *slash = strrchr(map->path, '/');
    size_t folder = slash ? (size_t)(slash - map->path) + 1 : 0;
    if (strncmp(path, map->path, folder) == 0) path += folder;
    bool absolute = path[0] == '/' || strstr(path, ":/");
    return absolute ? strrchr(path, '/') + 1 : path;
}

static Tileward__Image *pack_image(packer *p, const tw_image *source) {
    if (!*source->path) return NULL;
    Tileward__Image *image = tw_wire_new(&p->scratch, &tileward__image__descriptor);
    image->path = (char *)tw_map_info_image_path(p->world->map, source->path);
    image->width = (uint32_t)source->size_px.x;
    image->height = (uint32_t)source->size_px.y;
    image->transparent_color = (char *)source->transparent_color;
    return image;
}

/* NULL if there is nothing about it that a client may know. */
static Tileward__Tile *pack_tile(packer *p, const tw_tile *source) {
    Tileward__Tile *tile = tw_wire_new(&p->scratch, &tileward__tile__descriptor);
    tile->id = source->id;
    tile->image = pack_image(p, &source->image);
    tile->image_part = pack_area(p, source->image_part);
    tile->color = source->color;
    tile->class_name = (char *)source->class_name;
    tile->properties = pack_properties(p, source->properties, &tile->n_properties);
    tile->animation = tw_arena_alloc(&p->scratch, 2 * source->frame_count, sizeof *tile->animation);
    for (size_t i = 0; i < source->frame_count; i++) {
        tile->animation[tile->n_animation++] = source->frames[i].tile_id;
        tile->animation[tile->n_animation++] = source->frames[i].duration_ms;
    }
    bool told = tile->image || tile->color || *tile->class_name || tile->n_properties;
    return told || tile->n_animation ? tile : NULL;
}

static Tileward__Tileset *pack_tileset(packer *p, const tw_tileset *source) {
    Tileward__Tileset *tileset = tw_wire_new(&p->scratch, &tileward__tileset__descriptor);
    tileset->name = (char *)source->name;
    tileset->first_gid = source->first_gid;
    tileset->tile_width = (uint32_t)source->tile_px.x;
    tileset->tile_height = (uint32_t)source->tile_px.y;
    tileset->image = pack_image(p, &source->image);
    tileset->tile_count = source->id_limit;
    tileset->columns = (uint32_t)source->columns;
    tileset->margin = (uint32_t)source->margin_px;
    tileset->spacing = (uint32_t)source->spacing_px;
    tileset->offset_x = source->offset_px.x;
    tileset->offset_y = source->offset_px.y;
    tileset->object_alignment = (char *)source->object_alignment;
    tileset->fits_grid = source->fits_grid;
    tileset->keeps_aspect = source->keeps_aspect;
    tileset->properties = pack_properties(p, source->properties, &tileset->n_properties);
    tileset->tiles = tw_arena_alloc(&p->scratch, source->tile_count, sizeof *tileset->tiles);
    for (size_t i = 0; i < source->tile_count; i++) {
        Tileward__Tile *tile = pack_tile(p, &source->tiles[i]);
        if (tile) tileset->tiles[tileset->n_tiles++] = tile;
    }
    return tileset;
}

static Tileward__Layer *pack_layer(packer *p, const tw_layer *source) {
    Tileward__Layer *layer = tw_wire_new(&p->scratch, &tileward__layer__descriptor);
    layer->name = (char *)source->name;
    layer->kind = (Tileward__LayerKind)source->kind;
    layer->group = source->parent < 0 ? -1 : p->world->layers.items[source->parent].number;
    layer->hidden = source->hidden;
    layer->opacity = source->opacity;
    layer->offset_x = source->offset.x;
    layer->offset_y = source->offset.y;
    layer->parallax_x = source->parallax.x;
    layer->parallax_y = source->parallax.y;
    layer->tint_color = (char *)source->tint_color;
    layer->image = pack_image(p, &source->image);
    layer->repeat_x = source->repeat_x;
    layer->repeat_y = source->repeat_y;
    layer->objects_in_order = source->objects_in_order;
    layer->properties = pack_properties(p, source->properties, &layer->n_properties);
    return layer;
}

static Tileward__Physics *pack_physics(packer *p) {
    const tw_physics *source = &p->world->physics;
    Tileward__Physics *physics = tw_wire_new(&p->scratch, &tileward__physics__descriptor);
    physics->gait = (Tileward__Gait)source->gait;
    physics->diagonals = source->diagonals;
    physics->gravity = (uint32_t)source->gravity.pull;
    physics->terminal_speed = (uint32_t)source->gravity.terminal;
    physics->jump_speed = (uint32_t)source->jump_speed;
    return physics;
}

static Tileward__MapInfo *pack_map(packer *p, const tw_map *map) {
    Tileward__MapInfo *info = tw_wire_new(&p->scratch, &tileward__map_info__descriptor);
    info->fog = p->world->config.fog;
    info->name = (char *)map->name;
    info->orientation = (Tileward__Orientation)map->grid.orientation;
    info->tile_width = (uint32_t)map->grid.tile_px.x;
    info->tile_height = (uint32_t)map->grid.tile_px.y;
    info->hex_side = (uint32_t)map->grid.hex_side_px;
    info->stagger_x = map->grid.stagger_x;
    info->stagger_even = map->grid.stagger_even;
    info->cells = pack_area(p, map->cells);
    info->chunk_size = (uint32_t)p->world->config.chunk_size;
    info->physics = pack_physics(p);
    info->background_color = (char *)map->background_color;
    info->render_order = (char *)map->render_order;
    info->parallax_origin_x = map->parallax_origin.x;
    info->parallax_origin_y = map->parallax_origin.y;
    tw_pixels origin = tw_map_to_screen(map, tw_grid_centre(&map->grid, (tw_point){0}));
    info->first_cell_x = origin.x;
    info->first_cell_y = origin.y;
    info->properties = pack_properties(p, map->properties, &info->n_properties);

    info->tilesets = tw_arena_alloc(&p->scratch, map->tilesets.count, sizeof *info->tilesets);
    TW_EACH (tileset, &map->tilesets) info->tilesets[info->n_tilesets++] = pack_tileset(p, tileset);
    info->layers = tw_arena_alloc(&p->scratch, map->layers.count, sizeof *info->layers);
    for (size_t i = 0; i < map->layers.count; i++)
        if (p->world->layers.items[i].number >= 0)
            info->layers[info->n_layers++] = pack_layer(p, &map->layers.items[i]);
    return info;
}

tw_blob *tw_map_info_pack(const tw_world *world, const tw_property_names *names) {
    packer p = {.world = world, .names = names};
    tw_buffer field = {0};
    tw_wire_add_field(&field, TW_FIELD_MAP, &pack_map(&p, world->map)->base);
    tw_blob *blob = tw_blob_create(&field, 0);
    tw_vec_clear(&field);
    tw_arena_clear(&p.scratch);
    return blob;
}
