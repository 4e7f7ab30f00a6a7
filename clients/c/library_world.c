#include "c/facade.h"
#include "c/looks.h"

static const tw_briefing *briefing_of(const tileward_client *client) {
    return &tw_client_status(client->inner)->briefing;
}

tileward_entity tw_facade_entity(const tileward_client *client, const Tileward__Look *look,
                                 tw_point position) {
    const tw_mirror *mirror = tw_facade_mirror(client);
    return (tileward_entity){
        .id = look->entity,
        .name = look->name,
        .kind = look->kind,
        .position = tw_facade_outer(position),
        .size = {(int32_t)look->width, (int32_t)look->height},
        .health = look->health,
        .max_health = look->max_health,
        .status = look->status,
        .guild = look->guild,
        .guild_name = look->guild_name,
        .relation = (tileward_relation)tw_briefing_relation(briefing_of(client), look->guild),
        .fields = look->fields,
        .guild_fields = tw_facade_text(tw_mirror_guild_fields(mirror, look->entity)),
        .owner_fields = tw_facade_text(tw_notes_get(&mirror->owned, look->entity))};
}

tileward_entity tw_facade_occupant(const tileward_client *client, const tw_mirror_entity *entity) {
    Tileward__Look look = tw_looks_of(entity);
    return tw_facade_entity(client, &look,
                            tw_track_position(&entity->track, tw_facade_mirror(client)->tick));
}

bool tileward_get_entity(const tileward_client *client, uint64_t id, tileward_entity *out) {
    const tw_mirror_entity *entity = tw_table_get(&tw_facade_mirror(client)->entities, id);
    if (entity) *out = tw_facade_occupant(client, entity);
    return entity;
}

bool tileward_next_entity(const tileward_client *client, size_t *cursor, tileward_entity *out) {
    const tw_mirror_entity *entity = tw_table_next(&tw_facade_mirror(client)->entities, cursor);
    if (entity) *out = tw_facade_occupant(client, entity);
    return entity;
}

bool tileward_predict(const tileward_client *client, uint64_t id, uint64_t tick,
                      tileward_point *out) {
    const tw_mirror_entity *entity = tw_table_get(&tw_facade_mirror(client)->entities, id);
    tw_point position;
    if (entity && id == tw_client_status(client->inner)->entity)
        position = tw_client_predict(client->inner, tick).position;
    else if (entity)
        position = tw_mirror_extrapolate(tw_facade_mirror(client), entity, tick);
    else if (!tw_facade_locate(client, id, tick, &position))
        return false;
    *out = tw_facade_outer(position);
    return true;
}

bool tileward_get_map(const tileward_client *client, tileward_map *out) {
    const Tileward__MapInfo *map = tw_facade_mirror(client)->map;
    if (!map || !map->cells) return false;
    *out = (tileward_map){.name = map->name,
                          .orientation = (tileward_orientation)map->orientation,
                          .tile_px = {(int32_t)map->tile_width, (int32_t)map->tile_height},
                          .cells = {map->cells->x, map->cells->y, (int32_t)map->cells->width,
                                    (int32_t)map->cells->height},
                          .chunk_units = (int32_t)map->chunk_size * TW_BLOCK_UNITS,
                          .fog = map->fog};
    return true;
}

bool tileward_get_layer(const tileward_client *client, size_t number, tileward_layer *out) {
    const Tileward__MapInfo *map = tw_facade_mirror(client)->map;
    if (!map || number >= map->n_layers) return false;
    const Tileward__Layer *layer = map->layers[number];
    *out = (tileward_layer){.name = layer->name,
                            .has_tiles = layer->kind == TILEWARD__LAYER_KIND__LAYER_KIND_TILES,
                            .hidden = layer->hidden,
                            .group = layer->group,
                            .opacity = layer->opacity,
                            .offset_x = layer->offset_x,
                            .offset_y = layer->offset_y};
    return true;
}

bool tileward_get_tileset(const tileward_client *client, size_t number, tileward_tileset *out) {
    const Tileward__MapInfo *map = tw_facade_mirror(client)->map;
    if (!map || number >= map->n_tilesets) return false;
    const Tileward__Tileset *set = map->tilesets[number];
    *out = (tileward_tileset){.name = set->name,
                              .image = set->image ? set->image->path : "",
                              .first_gid = set->first_gid,
                              .tile_count = set->tile_count,
                              .columns = set->columns,
                              .margin_px = set->margin,
                              .spacing_px = set->spacing,
                              .tile_px = {(int32_t)set->tile_width, (int32_t)set->tile_height}};
    return true;
}

bool tileward_get_ability(const tileward_client *client, uint32_t number, tileward_ability *out) {
    const Tileward__Ability *ability = tw_briefing_ability(briefing_of(client), number);
    if (!ability) return false;
    *out = (tileward_ability){ability->name, ability->range, ability->radius, ability->speed,
                              ability->cooldown};
    const Tileward__Player *player = briefing_of(client)->player;
    for (size_t i = 0; player && i < player->n_abilities; i++)
        out->usable |= player->abilities[i] == number;
    return true;
}

const char *tileward_canvas(const tileward_client *client, uint32_t number) {
    const Tileward__Rights *rights = briefing_of(client)->rights;
    return rights && number < rights->n_canvases ? rights->canvases[number]->name : NULL;
}

uint32_t tileward_tile(const tileward_client *client, size_t layer, tileward_point cell) {
    return tw_mirror_tile(tw_facade_mirror(client), layer, tw_facade_inner(cell));
}

static tw_point within_world(tileward_point position) {
    return tw_rect_nearest(tw_rect_grow((tw_rect){0}, TW_WORLD_UNITS), tw_facade_inner(position));
}

bool tileward_is_solid(const tileward_client *client, tileward_point position) {
    tw_walls walls = tw_mirror_walls(tw_facade_mirror(client));
    return tw_walls_overlap(&walls, tw_rect_at(within_world(position)));
}

tileward_point tileward_cell_at(const tileward_client *client, tileward_point position) {
    const tw_mirror *mirror = tw_facade_mirror(client);
    if (!mirror->map) return (tileward_point){0};
    return tw_facade_outer(tw_grid_cell_at(&mirror->physics.grid, within_world(position)));
}

tileward_point tileward_cell_centre(const tileward_client *client, tileward_point cell) {
    const tw_mirror *mirror = tw_facade_mirror(client);
    if (!mirror->map) return (tileward_point){0};
    const tw_grid *grid = &mirror->physics.grid;
    return tw_facade_outer(
        tw_grid_centre(grid, tw_rect_nearest(tw_grid_limit(grid), tw_facade_inner(cell))));
}
