#include "world/terrain.h"

#include "base/agenda.h"
#include "motion/ray.h"
#include "world/edit.h"
#include "world/edits.h"
#include "world/world.h"

#include <inttypes.h>
#include <strings.h>

struct tw_terrain {
    tw_table wounds;
    tw_agenda regrowth;
};

/* Keys sort by layer, row and column. */
static uint64_t key_of(size_t layer, tw_point cell) {
    enum { BITS = 27, MIDDLE = 1 << (BITS - 1) };
    return ((uint64_t)layer << BITS | (uint64_t)(cell.y + MIDDLE)) << BITS |
           (uint64_t)(cell.x + MIDDLE);
}

static uint64_t key_of_wound(const tw_wound *wound) {
    return key_of(wound->layer, wound->cell);
}

static bool lists(const json_t *gids, uint32_t gid) {
    for (size_t i = 0; i < json_array_size(gids); i++)
        if (json_number_value(json_array_get(gids, i)) == gid) return true;
    return false;
}

static bool fits(const tw_terrain_kind *kind, const tw_layer *layer, uint32_t gid,
                 const tw_tile *tile) {
    return (!kind->class_name || (tile && strcasecmp(kind->class_name, tile->class_name) == 0)) &&
           (!kind->property || (tile && tw_properties_flag(tile->properties, kind->property))) &&
           (!kind->gids || lists(kind->gids, gid)) &&
           (!kind->layer || !strcmp(kind->layer, layer->name) || !strcmp(kind->layer, layer->path));
}

const tw_terrain_kind *tw_terrain_kind_of(const tw_world *world, size_t layer, uint32_t gid) {
    gid &= TW_GID_TILE;
    const tw_tileset *tileset = gid ? tw_map_tileset_of(world->map, gid) : NULL;
    if (!tileset) return NULL;
    const tw_tile *tile = tw_tileset_tile(tileset, gid - tileset->first_gid);
    TW_EACH (each, &world->catalog.shelves[TW_TERRAINS].in_order) {
        const tw_terrain_kind *kind = (const tw_terrain_kind *)*each;
        if (fits(kind, &world->map->layers.items[layer], gid, tile)) return kind;
    }
    return NULL;
}

tw_status tw_terrain_remains(const tw_map *map, const tw_terrain_kind *kind, uint32_t *gid,
                             tw_error *err) {
    if (!kind->becomes_class) {
        if (kind->becomes && !tw_map_tileset_of(map, kind->becomes))
            return tw_fail(err, TW_ERR_ARGUMENT, "tile %" PRIu32 " is in no tileset of map %s",
                           kind->becomes & TW_GID_TILE, map->name);
        *gid = kind->becomes;
        return TW_OK;
    }
    TW_EACH (tileset, &map->tilesets) {
        for (size_t i = 0; i < tileset->tile_count; i++) {
            if (strcasecmp(tileset->tiles[i].class_name, kind->becomes_class) != 0) continue;
            *gid = tileset->first_gid + tileset->tiles[i].id;
            return TW_OK;
        }
    }
    return tw_fail(err, TW_ERR_ARGUMENT, "map %s has no tile of class \"%s\"", map->name,
                   kind->becomes_class);
}

static tw_wound *wound_at(const tw_world *world, size_t layer, tw_point cell) {
    return world->terrain ? tw_table_get(&world->terrain->wounds, key_of(layer, cell)) : NULL;
}

const tw_wound *tw_terrain_wound(const tw_world *world, size_t layer, tw_point cell) {
    return tw_rect_contains(world->map->cells, cell) ? wound_at(world, layer, cell) : NULL;
}

size_t tw_terrain_wound_count(const tw_world *world) {
    return world->terrain ? world->terrain->wounds.count : 0;
}

uint64_t tw_terrain_regrow_tick(const tw_world *world, const tw_wound *wound) {
    uint64_t due;
    return tw_terrain_due(world, wound, &due) ? TW_MAX(due, world->tick + 1) : 0;
}

static tw_wound *add_wound(tw_world *world, tw_wound wound) {
    if (!world->terrain) world->terrain = tw_alloc(1, sizeof *world->terrain);
    tw_wound *added = tw_alloc(1, sizeof *added);
    *added = wound;
    tw_table_put(&world->terrain->wounds, key_of_wound(added), added);
    tw_vec_push(&tw_edits_page(world, tw_page_of(wound.cell))->wounds, added);
    return added;
}

void tw_terrain_forget(tw_world *world, const tw_wound *wound) {
    tw_wounds *of_page = &tw_edits_find(world, tw_page_of(wound->cell))->wounds;
    size_t index = 0;
    while (of_page->items[index] != wound) index++;
    const tw_wound *last = tw_vec_pop(of_page);
    of_page->items[index] = last;
    tw_agenda_cancel(&world->terrain->regrowth, key_of_wound(wound));
    tw_table_remove(&world->terrain->wounds, key_of_wound(wound));
    free((tw_wound *)wound);
}

static void forget(tw_world *world, const tw_wound *wound) {
    tw_edits_touch(world, tw_page_of(wound->cell));
    tw_terrain_forget(world, wound);
}

static void paint(tw_world *world, const tw_wound *wound, uint32_t gid) {
    tw_error impossible; /* The cell and the tile are both this map's. */
    tw_edit_paint(world, wound->layer, tw_rect_at(wound->cell), gid, &impossible);
}

/* A tile that can break. */
typedef struct {
    uint32_t layer, gid;
    tw_point cell;
    const tw_terrain_kind *kind;
} target;

static tw_happening happening(const tw_world *world, tw_hook hook, const target *at,
                              const tw_entity *attacker) {
    tw_happening made = {.hook = hook,
                         .name = at->kind ? at->kind->head.text : "",
                         .other = attacker ? attacker->id : 0,
                         .player = attacker ? attacker->owner : 0};
    if (tw_hooks_want(&world->hooks, hook))
        made.more = json_pack("{s:i, s:i, s:s}", "x", at->cell.x, "y", at->cell.y, "layer",
                              world->map->layers.items[at->layer].path);
    return made;
}

static bool find_target(const tw_world *world, tw_point cell, target *out) {
    for (size_t layer = world->map->layers.count; layer-- > 0;) {
        const tw_tiles *tiles = world->map->layers.items[layer].tiles;
        uint32_t gid = tiles ? tw_tiles_get(tiles, cell) : 0;
        *out = (target){(uint32_t)layer, gid, cell, tw_terrain_kind_of(world, layer, gid)};
        if (out->kind) return true;
    }
    return false;
}

static bool hit(tw_world *world, const target *at, int64_t amount, const tw_entity *attacker) {
    tw_wound *wound = wound_at(world, at->layer, at->cell);
    if (!wound && tw_terrain_wound_count(world) >= TW_TERRAIN_MAX_WOUNDS) return false;
    tw_error unreadable;
    if (tw_paging_require(world, tw_rect_at(at->cell), &unreadable) != TW_OK) return false;
    tw_edits_touch(world, tw_page_of(at->cell));
    tw_edits_remember(world, at->layer, tw_rect_at(at->cell), (uint64_t)amount);
    const tw_terrain_kind *kind = at->kind;
    if (!wound)
        wound =
            add_wound(world, (tw_wound){at->layer, at->cell, kind->head.name, .whole = at->gid});

    /* A later stage with no time of its own takes that of the whole tile. */
    const tw_terrain_kind *whole = tw_catalog_get(&world->catalog, TW_TERRAINS, wound->kind);
    uint64_t ticks = kind->regrow_ticks || !whole ? kind->regrow_ticks : whole->regrow_ticks;
    if (ticks) tw_agenda_set(&world->terrain->regrowth, key_of_wound(wound), world->tick + ticks);

    if (amount < kind->health - wound->damage) {
        wound->damage += (int32_t)amount;
        return true;
    }
    tw_error lost_in_a_reload;
    if (tw_terrain_remains(world->map, kind, &wound->broken, &lost_in_a_reload) != TW_OK)
        wound->broken = 0;
    if (wound->broken && !(wound->broken & ~TW_GID_TILE)) wound->broken |= at->gid & ~TW_GID_TILE;
    wound->is_broken = true;
    wound->damage = 0;
    paint(world, wound, wound->broken);
    tw_hooks_tell(&world->hooks, happening(world, TW_ON_BREAK, at, attacker));
    return true;
}

/* The point of the cell that is nearest to `from`; of a hexagon, one that is nearly so. */
static tw_point nearest_in(const tw_grid *grid, tw_point cell, tw_point from) {
    tw_point outside = tw_rect_nearest(tw_grid_extent(grid, tw_rect_at(cell)), from);
    return tw_rect_nearest(tw_grid_section(grid, cell, outside), outside);
}

/* The ray ends a little short of the cell, so that a blast against a wall reaches along its face.
 */
static bool is_shielded(tw_walls *walls, tw_point from, tw_point nearest) {
    tw_point to = tw_rect_nearest(tw_rect_grow(tw_rect_at(nearest), TW_BIT_UNITS), from), stop;
    return !tw_point_equal(from, to) && !tw_ray_cast(walls, from, to, &stop);
}

static bool has_terrain(const tw_world *world) {
    return world->catalog.shelves[TW_TERRAINS].in_order.count > 0;
}

uint32_t tw_terrain_damage(tw_world *world, tw_point at, int32_t radius, int64_t amount,
                           const tw_entity *attacker) {
    if (amount <= 0 || !has_terrain(world)) return 0;
    const tw_grid *grid = &world->map->grid;
    int32_t reach = radius ? radius : TW_BIT_UNITS;
    tw_rect cells = tw_rect_intersect(
        tw_grid_cells_touching(grid, tw_rect_grow(tw_rect_at(at), reach)), world->map->cells);
    tw_edit_settle(world);
    tw_walls walls = tw_chunk_walls(world, NULL);
    walls.plane = TW_PLANE_SIGHT;

    /* All are chosen before any breaks, since what breaks has still shielded what is behind it. */
    TW_VEC(target) targets = {0};
    uint64_t furthest = (uint64_t)reach * (uint64_t)reach, best = 0;
    for (uint32_t i = 0; i < tw_rect_area(cells); i++) {
        tw_point cell = tw_rect_cell(cells, i), nearest = nearest_in(grid, cell, at);
        uint64_t distance = tw_distance_squared(at, nearest);
        target found;
        if (distance > furthest || !find_target(world, cell, &found) ||
            is_shielded(&walls, at, nearest))
            continue;
        if (!radius) {
            /* By layer first, since a blow on a wall lands on the ground just before it. */
            uint64_t rank = (uint64_t)found.layer << 32 | (furthest - distance);
            if (rank < best) continue;
            best = rank;
            targets.count = 0;
        }
        tw_vec_push(&targets, found);
    }
    uint32_t hits = 0;
    TW_EACH (each, &targets)
        if (!tw_hooks_ask(&world->hooks, happening(world, TW_CAN_BREAK, each, attacker)).refused)
            hits += hit(world, each, amount, attacker);
    tw_vec_clear(&targets);
    return hits;
}

uint32_t tw_terrain_damage_cells(tw_world *world, tw_rect cells, int64_t amount,
                                 const tw_entity *attacker) {
    cells = tw_rect_intersect(cells, world->map->cells);
    uint32_t hits = 0;
    target found;
    for (uint32_t i = 0; amount > 0 && i < tw_rect_area(cells); i++)
        if (find_target(world, tw_rect_cell(cells, i), &found))
            hits += hit(world, &found, amount, attacker);
    return hits;
}

static int compare_wounds(const void *a, const void *b) {
    uint64_t left = key_of_wound(*(const tw_wound *const *)a),
             right = key_of_wound(*(const tw_wound *const *)b);
    return TW_ORDER(left, right);
}

void tw_terrain_sort(tw_wounds *wounds) {
    tw_vec_sort(wounds, compare_wounds);
}

void tw_terrain_search(const tw_world *world, tw_rect cells, tw_name kind, tw_wounds *found) {
    found->count = 0;
    if (!world->terrain) return;
    cells = tw_rect_intersect(cells, world->map->cells);
    const tw_table *wounds = &world->terrain->wounds;
    const tw_wound *wound;
    /* Through the cells or through the wounds, whichever are fewer. */
    if (tw_rect_area(cells) < wounds->count / world->map->layers.count) {
        for (size_t layer = 0; layer < world->map->layers.count; layer++)
            for (uint32_t i = 0; i < tw_rect_area(cells); i++)
                if ((wound = wound_at(world, layer, tw_rect_cell(cells, i))) &&
                    (!kind || wound->kind == kind))
                    tw_vec_push(found, wound);
        return;
    }
    for (size_t cursor = 0; (wound = tw_table_next(wounds, &cursor));)
        if (tw_rect_contains(cells, wound->cell) && (!kind || wound->kind == kind))
            tw_vec_push(found, wound);
    tw_terrain_sort(found);
}

static void heal(tw_world *world, const tw_wound *wound) {
    if (wound->is_broken) {
        paint(world, wound, wound->whole);
        target at = {wound->layer, wound->whole, wound->cell,
                     tw_catalog_get(&world->catalog, TW_TERRAINS, wound->kind)};
        tw_hooks_tell(&world->hooks, happening(world, TW_ON_REGROW, &at, NULL));
    }
    forget(world, wound);
}

size_t tw_terrain_repair(tw_world *world, tw_rect cells, tw_name kind) {
    tw_wounds found = {0};
    tw_terrain_search(world, cells, kind, &found);
    size_t count = found.count;
    for (size_t i = 0; i < count; i++) {
        tw_edits_touch(world, tw_page_of(found.items[i]->cell));
        if (i < TW_TERRAIN_REPAIR_AT_ONCE)
            heal(world, found.items[i]);
        else
            tw_agenda_set(&world->terrain->regrowth, key_of_wound(found.items[i]), world->tick);
    }
    tw_vec_clear(&found);
    return count;
}

void tw_terrain_note_edit(tw_world *world, size_t layer, tw_rect cells) {
    if (!tw_terrain_wound_count(world)) return;
    tw_rect pages = tw_rect_cover(cells, TW_PAGE_SIDE);
    for (uint32_t i = 0; i < tw_rect_area(pages); i++) {
        const tw_page *page = tw_edits_find(world, tw_rect_cell(pages, i));
        for (size_t at = 0; page && at < page->wounds.count;) {
            const tw_wound *wound = page->wounds.items[at];
            if (wound->layer == layer && tw_rect_contains(cells, wound->cell))
                forget(world, wound); /* The last takes its place. */
            else
                at++;
        }
    }
}

bool tw_terrain_due(const tw_world *world, const tw_wound *wound, uint64_t *tick) {
    const tw_agenda_item *item = tw_agenda_find(&world->terrain->regrowth, key_of_wound(wound));
    if (item) *tick = item->due;
    return item != NULL;
}

void tw_terrain_restore(tw_world *world, tw_wound wound, const uint64_t *due) {
    tw_tiles *tiles = world->map->layers.items[wound.layer].tiles;
    if (tw_tiles_get(tiles, wound.cell) != wound.whole || wound_at(world, wound.layer, wound.cell))
        return;
    add_wound(world, wound);
    if (wound.is_broken) tw_tiles_write(tiles, tw_rect_at(wound.cell), &wound.broken);
    if (due) tw_agenda_set(&world->terrain->regrowth, key_of_wound(&wound), *due);
}

void tw_terrain_step(tw_world *world) {
    struct tw_terrain *terrain = world->terrain;
    tw_agenda_item item;
    for (int i = 0; terrain && i < TW_TERRAIN_REGROW_PER_TICK &&
                    tw_agenda_take(&terrain->regrowth, world->tick, &item);
         i++)
        heal(world, tw_table_get(&terrain->wounds, item.key));
}

void tw_terrain_clear(tw_world *world) {
    struct tw_terrain *terrain = world->terrain;
    if (!terrain) return;
    tw_wound *wound;
    for (size_t cursor = 0; (wound = tw_table_next(&terrain->wounds, &cursor));) free(wound);
    tw_table_clear(&terrain->wounds);
    tw_agenda_clear(&terrain->regrowth);
    free(terrain);
    world->terrain = NULL;
}
