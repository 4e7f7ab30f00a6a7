#include "map/walls/solidity.h"

#include "base/text.h"
#include "map/projection.h"
#include "map/spawn_rule.h"
#include "map/walls/raster.h"
#include "map/walls/wall_plan.h"

#include <jansson.h>
#include <strings.h>

static const tw_wall_rule by_setting = {.form = TW_FORM_WHOLE, .reason = TW_BY_SETTING};

static void *keep(tw_map *map, const void *items, size_t count, size_t item_size) {
    void *kept = tw_arena_alloc(&map->arena, count, item_size);
    return count ? memcpy(kept, items, count * item_size) : kept;
}

static bool is_called(const tw_layer *layer, const json_t *name) {
    return strcasecmp(layer->name, json_string_value(name)) == 0 ||
           strcasecmp(layer->path, json_string_value(name)) == 0;
}

static tw_status check_layer_name(const tw_map *map, const json_t *name, tw_error *err) {
    tw_suggestion suggestion = {.typed = json_string_value(name)};
    TW_EACH (layer, &map->layers) {
        if (is_called(layer, name)) return TW_OK;
        tw_suggestion_offer(&suggestion, layer->path);
    }
    return tw_fail_at(err, TW_ERR_NOT_FOUND, (tw_place){.file = map->path},
                      "collision.layers names \"%s\", but the map has no such layer; the nearest "
                      "is \"%s\"",
                      suggestion.typed, suggestion.best ? suggestion.best : "");
}

/* The list replaces what would make a layer solid, but not what says that it is not. */
static tw_wall_rule rule_of_layer(const tw_layer *layer, const json_t *names) {
    tw_wall_rule rule = tw_wall_rule_of_layer(layer);
    if (!json_is_array(names)) return rule;
    bool listed = false;
    for (size_t i = 0; i < json_array_size(names); i++)
        listed |= is_called(layer, json_array_get(names, i));
    if (listed) return tw_wall_rule_within(by_setting, rule);
    if (rule.form != TW_FORM_NONE) rule.form = TW_FORM_UNSAID;
    return rule;
}

/* It is held short, so that adding it to a position cannot overflow. */
static tw_point offset_in_bits(const tw_map *map, const tw_layer *layer) {
    enum { LIMIT = TW_WORLD_UNITS / 2 };
    tw_point units =
        tw_rect_nearest((tw_rect){-LIMIT, -LIMIT, LIMIT, LIMIT}, tw_map_shift(map, layer->offset));
    return (tw_point){tw_canvas_nearest_bit(units.x), tw_canvas_nearest_bit(units.y)};
}

static tw_status plan_layers(tw_map *map, tw_wall_plan *plan, const json_t *names, tw_error *err) {
    for (size_t i = 0; i < json_array_size(names); i++)
        TW_TRY(check_layer_name(map, json_array_get(names, i), err));
    tw_planned_layer *planned = tw_arena_alloc(&map->arena, map->layers.count, sizeof *planned);
    for (size_t i = 0; i < map->layers.count; i++) {
        tw_layer *layer = &map->layers.items[i];
        tw_wall_rule group = layer->parent >= 0 ? planned[layer->parent].rule : (tw_wall_rule){0};
        group.reason = TW_BY_GROUP;
        planned[i] = (tw_planned_layer){tw_wall_rule_within(rule_of_layer(layer, names), group),
                                        offset_in_bits(map, layer)};
        layer->solid = planned[i].rule.form == TW_FORM_WHOLE;
    }
    plan->layers = planned;
    return TW_OK;
}

static tw_rect bounds_of_shapes(const tw_map *map, const tw_planned_tile *planned) {
    if (planned->rule.form < TW_FORM_DRAWN) return (tw_rect){0};
    tw_placed_tile image = tw_map_place_tile(map, planned->gid);
    tw_point size = tw_nearest_position(image.size);
    if (planned->rule.form != TW_FORM_DRAWN) return (tw_rect){0, 0, size.x, size.y};
    image.to_units = tw_transform_move(0, 0);
    tw_outline outline = {0};
    tw_rect bounds = {0};
    for (size_t i = 0; i < planned->tile->shape_count; i++) {
        tw_placed_tile_outline(&image, &planned->tile->shapes[i], &outline);
        bounds = tw_rect_union(bounds, tw_rect_grow(tw_outline_box(&outline), TW_OUTLINE_STRAY));
    }
    tw_vec_clear(&outline.corners);
    return bounds;
}

/* With room for the bits that a thin shape may gain. */
static tw_rect place_bounds(tw_rect bounds_px, tw_placed_tile placed, tw_outline *outline) {
    tw_object box = {.size = {(double)bounds_px.right - bounds_px.left,
                              (double)bounds_px.bottom - bounds_px.top}};
    tw_outline_trace(
        outline, &box,
        tw_transform_then(tw_transform_move(bounds_px.left, bounds_px.top), placed.to_units));
    return tw_rect_grow(tw_outline_box(outline), TW_BIT_UNITS);
}

/* Any tile may be set anywhere, with any flips, while the map runs. */
static tw_rect reach_of_tiles(const tw_map *map, const tw_wall_plan *plan) {
    tw_rect cell = tw_grid_extent(&map->grid, (tw_rect){0, 0, 1, 1}), reach = cell;
    tw_outline outline = {0};
    for (size_t i = 0; i < plan->tile_count; i++) {
        const tw_planned_tile *tile = &plan->tiles[i];
        for (uint32_t flips = 0; flips < 16 && !tw_rect_is_empty(tile->bounds_px); flips++) {
            tw_placed_tile placed = tw_map_place_tile(map, tile->gid | flips * TW_GID_TURN_HEX);
            reach = tw_rect_union(reach, place_bounds(tile->bounds_px, placed, &outline));
        }
    }
    tw_vec_clear(&outline.corners);
    return tw_rect_intersect(reach, tw_rect_grow(cell, TW_PLAN_MAX_OVERHANG_TILES * TW_TILE_UNITS));
}

static int compare_gids(const void *first, const void *second) {
    uint32_t a = ((const tw_planned_tile *)first)->gid, b = ((const tw_planned_tile *)second)->gid;
    return TW_ORDER(a, b);
}

/* Of two entries for one tile, the setting's comes last. */
static int compare_entries(const void *first, const void *second) {
    const tw_planned_tile *a = first, *b = second;
    return a->gid == b->gid ? !a->tile - !b->tile : compare_gids(a, b);
}

static uint32_t gid_in(const json_t *list, size_t index) {
    return (uint32_t)json_number_value(json_array_get(list, index)) & TW_GID_TILE;
}

static void plan_tiles(tw_map *map, tw_wall_plan *plan, const tw_map_options *options) {
    const json_t *listed = options->collision_tiles;
    const char *mark = options->collision_property;
    TW_VEC(tw_planned_tile) entries = {0};
    TW_EACH (tileset, &map->tilesets) {
        for (size_t i = 0; i < tileset->tile_count; i++) {
            const tw_tile *tile = &tileset->tiles[i];
            tw_planned_tile entry = {
                tileset->first_gid + tile->id, tw_wall_rule_of_tile(tile), tile, {0}};
            if (mark && *mark && tw_properties_flag(tile->properties, mark))
                entry.rule = tw_wall_rule_within(by_setting, entry.rule);
            if ((entry.rule.form || entry.rule.one_way || entry.rule.transparent) &&
                entry.gid <= TW_GID_TILE && tw_map_tileset_of(map, entry.gid) == tileset)
                tw_vec_push(&entries, entry);
        }
    }
    for (size_t i = 0; i < json_array_size(listed); i++)
        tw_vec_push(&entries, (tw_planned_tile){.gid = gid_in(listed, i), .rule = by_setting});
    tw_vec_sort(&entries, compare_entries);

    tw_planned_tile *tiles = tw_arena_alloc(&map->arena, entries.count, sizeof *tiles);
    size_t count = 0;
    TW_EACH (entry, &entries) {
        if (count && tiles[count - 1].gid == entry->gid)
            entry->rule = tw_wall_rule_within(entry->rule, tiles[--count].rule);
        entry->bounds_px = bounds_of_shapes(map, entry);
        plan->tile_filter[entry->gid % TW_PLAN_FILTER_SIZE] = true;
        tiles[count++] = *entry;
    }
    plan->tiles = tiles;
    plan->tile_count = count;
    plan->tile_reach = reach_of_tiles(map, plan);
    tw_vec_clear(&entries);
}

const tw_planned_tile *tw_wall_plan_tile(const tw_wall_plan *plan, uint32_t gid) {
    if (!plan->tile_filter[gid % TW_PLAN_FILTER_SIZE]) return NULL;
    return bsearch(&(tw_planned_tile){.gid = gid & TW_GID_TILE}, plan->tiles, plan->tile_count,
                   sizeof *plan->tiles, compare_gids);
}

tw_wall_rule tw_wall_plan_rule(const tw_planned_layer *layer, const tw_planned_tile *tile) {
    if (!tile || layer->rule.form == TW_FORM_NONE) return layer->rule;
    return tw_wall_rule_within(tile->rule, layer->rule);
}

static tw_planned_object plan_object(const tw_wall_plan *plan, size_t layer,
                                     const tw_object *object, tw_spawn_rule spawn_rule) {
    const tw_planned_tile *tile =
        object->shape == TW_SHAPE_TILE ? tw_wall_plan_tile(plan, object->gid) : NULL;
    tw_wall_rule around = tw_wall_plan_rule(&plan->layers[layer], tile);
    around.reason = tile && tile->rule.form ? TW_BY_TILE : TW_BY_LAYER;
    /* An object has its tile's properties too, but they are the tile's word, not its own. */
    tw_wall_rule own = tw_wall_rule_of_object(object);
    if (tile && own.form == tile->rule.form && own.reason == tile->rule.reason)
        own.form = TW_FORM_UNSAID;
    /* A name such as "start" may be a wall's too, so it counts only where it makes a spawn. */
    if (!own.form && tw_spawn_rule_picks(spawn_rule, object)) own.form = TW_FORM_NONE;
    return (tw_planned_object){layer, object,
                               tile && !tw_rect_is_empty(tile->bounds_px) ? tile : NULL,
                               tw_wall_rule_within(own, around)};
}

static void plan_objects(tw_map *map, tw_wall_plan *plan) {
    TW_VEC(tw_planned_object) objects = {0};
    TW_VEC(tw_rect) boxes = {0};
    tw_outline outline = {0};
    tw_spawn_rule spawn_rule = tw_spawn_rule_of_map(map);
    for (size_t index = 0; index < map->layers.count; index++) {
        const tw_layer *layer = &map->layers.items[index];
        for (size_t i = 0; i < layer->object_count; i++) {
            tw_planned_object planned = plan_object(plan, index, &layer->objects[i], spawn_rule);
            if (!tw_wall_rule_planes(planned.rule)) continue;
            planned.box =
                planned.tile
                    ? place_bounds(planned.tile->bounds_px,
                                   tw_map_place_tile_object(map, layer, planned.object), &outline)
                    : tw_rect_grow(tw_map_object_box(map, layer, planned.object), TW_BIT_UNITS);
            tw_vec_push(&objects, planned);
            tw_vec_push(&boxes, planned.box);
        }
    }
    plan->objects = keep(map, objects.items, objects.count, sizeof *objects.items);
    plan->object_boxes = tw_box_tree_build(&map->arena, boxes.items, boxes.count);
    tw_vec_clear(&objects);
    tw_vec_clear(&boxes);
    tw_vec_clear(&outline.corners);
}

static tw_stamp stamp_of_cell(tw_map *map, uint32_t planes) {
    tw_patches patches = {0};
    tw_raster_cell(&patches, &map->grid, planes);
    tw_stamp stamp = {keep(map, patches.items, patches.count, sizeof(tw_patch)), patches.count};
    tw_vec_clear(&patches);
    return stamp;
}

tw_status tw_solidity_decide(tw_map *map, const tw_map_options *options, tw_error *err) {
    tw_wall_plan *plan = tw_arena_alloc(&map->arena, 1, sizeof *plan);
    TW_TRY(plan_layers(map, plan, options->collision_layers, err));
    /* Only a warning: one list may serve several maps, not all of which have every tile. */
    for (size_t i = 0; i < json_array_size(options->collision_tiles); i++) {
        uint32_t gid = gid_in(options->collision_tiles, i);
        if (!tw_map_tileset_of(map, gid))
            tw_map_warn(map, (tw_place){.file = map->path},
                        "collision.tiles lists %u, which is in no tileset%s", gid,
                        gid ? "" : "; collision.empty_is_solid makes walls of empty cells");
    }
    plan_tiles(map, plan, options);
    plan_objects(map, plan);
    plan->rooms = tw_box_tree_build(&map->arena, map->rooms.items, map->rooms.count);
    plan->cell = stamp_of_cell(map, TW_PLANES_WALL);
    plan->cell_top = stamp_of_cell(map, TW_PLANES_ONE_WAY);
    plan->empty_is_solid = options->empty_is_solid;
    map->solidity = plan;
    return TW_OK;
}
