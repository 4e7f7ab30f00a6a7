#include "world/reload.h"

#include "map/projection.h"
#include "world/edit.h"
#include "world/route.h"
#include "world/terrain.h"

ptrdiff_t tw_reload_match_layer(const tw_map *old, const tw_layer *layer, const tw_map *fresh) {
    size_t namesakes = 0;
    for (const tw_layer *each = old->layers.items; each < layer; each++)
        namesakes += each->kind == layer->kind && strcmp(each->path, layer->path) == 0;
    TW_EACH (each, &fresh->layers)
        if (each->kind == layer->kind && strcmp(each->path, layer->path) == 0 && namesakes-- == 0)
            return each - fresh->layers.items;
    return -1;
}

bool tw_reload_renumber(const tw_map *old, const tw_map *fresh, uint32_t *gid) {
    const tw_tileset *from = tw_map_tileset_of(old, *gid);
    if (!from) return true;
    size_t namesakes = 0;
    for (const tw_tileset *each = old->tilesets.items; each < from; each++)
        namesakes += strcmp(each->name, from->name) == 0;
    TW_EACH (to, &fresh->tilesets) {
        if (strcmp(to->name, from->name) != 0 || namesakes-- > 0) continue;
        *gid += to->first_gid - from->first_gid;
        return tw_map_tileset_of(fresh, *gid) == to;
    }
    return false;
}

tw_carried_edits tw_reload_carry_edits(const tw_world *world, tw_world *fresh) {
    tw_carried_edits carried = {0};
    uint32_t edited[TW_PAGE_SIDE * TW_PAGE_SIDE], gids[TW_PAGE_SIDE * TW_PAGE_SIDE];
    for (size_t i = 0; i < world->layers.count; i++) {
        const tw_tiles *marks = world->layers.items[i].edited;
        const tw_layer *layer = &world->map->layers.items[i];
        ptrdiff_t target = tw_reload_match_layer(world->map, layer, fresh->map);
        if (target >= 0 && world->layers.items[i].shown_or_hidden)
            tw_edit_hide_layer(fresh, (size_t)target, layer->hidden);
        tw_rect page;
        for (size_t cursor = 0; marks && tw_tiles_next_page(marks, &cursor, &page);) {
            tw_tiles_read(marks, page, edited);
            tw_tiles_read(layer->tiles, page, gids);
            for (uint32_t at = 0; at < TW_COUNT(gids); at++) {
                if (!edited[at]) continue;
                tw_error off_the_map;
                bool kept = target >= 0 && tw_reload_renumber(world->map, fresh->map, &gids[at]) &&
                            tw_edit_fill(fresh, (size_t)target, tw_rect_at(tw_rect_cell(page, at)),
                                         gids[at], &off_the_map) == TW_OK;
                carried.kept += kept;
                carried.dropped += !kept;
            }
        }
    }
    tw_terrain_carry(world, fresh);
    return carried;
}

#define SWAP(a, b)                                                                                 \
    do {                                                                                           \
        __typeof__(a) swapped_ = (a);                                                              \
        (a) = (b);                                                                                 \
        (b) = swapped_;                                                                            \
    } while (0)

void tw_reload_adopt(tw_world *world, tw_world *fresh) {
    TW_EACH (avatar, &world->avatars) tw_avatar_resync(world, *avatar);
    tw_rect extent = tw_grid_extent(&fresh->map->grid, fresh->map->cells);
    TW_EACH (entity, &world->entities) {
        if (!entity->alive) continue;
        tw_channel_transfer(world, entity, NULL, false);
        tw_pixels tiles = tw_map_to_tiles(world->map, entity->body.position);
        tw_body_put(&entity->body, tw_rect_nearest(extent, tw_map_from_tiles(fresh->map, tiles)));
        tw_space_place(world, entity);
        entity->buried = false;
        tw_entity_recheck(world, entity);
    }
    tw_chunk_drop_all(world);
    world->buried.count = world->stale_chunks.count = 0;
    world->changes.channels.count = world->changes.layers.count = 0;
    world->changes.map = true;
    world->spawn_is_walled_in = false;
    SWAP(world->map, fresh->map);
    SWAP(world->layers, fresh->layers);
    SWAP(world->spawns, fresh->spawns);
    SWAP(world->terrain, fresh->terrain);
    world->physics = fresh->physics;
    world->chunk_bounds = fresh->chunk_bounds;
    tw_routes_note_new_map(world);
    tw_contact_note_new_map(world);
    tw_world_destroy(fresh);
}
