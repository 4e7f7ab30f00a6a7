/* The half of solidity.h that tells people what was decided. */
#include "base/text.h"
#include "map/walls/solidity.h"
#include "map/walls/wall_plan.h"

typedef struct {
    void (*say)(void *context, const char *what, const char *rule);
    void *context;
} listener;

static const char *const reasons[TW_WALL_REASON_COUNT] = {
    [TW_BY_SOLID] = "the property \"solid\" is true",
    [TW_BY_COLLIDES] = "the property \"collides\" is true",
    [TW_BY_ONE_WAY] = "the property \"one_way\" is true",
    [TW_BY_CLASS] = "the class is \"collision\"",
    [TW_BY_NAMED_SHAPE] = "a class or property names a shape",
    [TW_BY_DRAWN_SHAPES] = "shapes are drawn in the collision editor",
    [TW_BY_SETTING] = "chosen by collision.tiles or collision.property",
    [TW_BY_GROUP] = "its group is solid",
    [TW_BY_TILE] = "the tile is solid",
};

static void explain_layer(listener to, const tw_layer *layer, tw_reason reason) {
    char what[512], by_name[64];
    const char *rule = reason == TW_BY_SETTING ? "listed in collision.layers" : reasons[reason];
    if (reason == TW_BY_NAME) {
        bool negated;
        tw_text_format(by_name, sizeof by_name, "its name contains \"%s\"",
                       tw_wall_keyword(layer->name, &negated));
        rule = by_name;
    }
    tw_text_format(what, sizeof what, "%s \"%s\"",
                   layer->kind == TW_LAYER_GROUP ? "group" : "layer", layer->path);
    tw_text_make_plain(what);
    to.say(to.context, what, rule);
}

static void explain_counts(listener to, const size_t counts[TW_WALL_REASON_COUNT], const char *noun,
                           const char *owner, const char *name) {
    for (tw_reason reason = 0; reason < TW_WALL_REASON_COUNT; reason++) {
        if (!counts[reason] || reason == TW_BY_LAYER) continue;
        char what[512];
        tw_text_format(what, sizeof what, "%zu %s%s of %s \"%s\"", counts[reason], noun,
                       counts[reason] == 1 ? "" : "s", owner, name);
        tw_text_make_plain(what);
        to.say(to.context, what, reasons[reason]);
    }
}

static void explain_tiles(listener to, const tw_map *map) {
    const tw_wall_plan *plan = map->solidity;
    for (size_t i = 0; i < plan->tile_count;) {
        const tw_tileset *tileset = tw_map_tileset_of(map, plan->tiles[i].gid);
        size_t counts[TW_WALL_REASON_COUNT] = {0};
        for (; i < plan->tile_count && tw_map_tileset_of(map, plan->tiles[i].gid) == tileset; i++)
            counts[plan->tiles[i].rule.reason] += tw_wall_rule_planes(plan->tiles[i].rule) != 0;
        if (tileset) explain_counts(to, counts, "tile", "tileset", tileset->name);
    }
}

static void explain_objects(listener to, const tw_map *map) {
    const tw_wall_plan *plan = map->solidity;
    for (size_t i = 0; i < plan->object_boxes.count;) {
        size_t layer = plan->objects[i].layer, counts[TW_WALL_REASON_COUNT] = {0};
        for (; i < plan->object_boxes.count && plan->objects[i].layer == layer; i++)
            counts[plan->objects[i].rule.reason]++;
        explain_counts(to, counts, "object", "layer", map->layers.items[layer].path);
    }
}

void tw_solidity_explain(const tw_map *map,
                         void (*say)(void *context, const char *what, const char *rule),
                         void *context) {
    listener to = {say, context};
    for (size_t i = 0; i < map->layers.count; i++) {
        const tw_layer *layer = &map->layers.items[i];
        if (layer->solid && layer->kind != TW_LAYER_IMAGE)
            explain_layer(to, layer, map->solidity->layers[i].rule.reason);
    }
    explain_tiles(to, map);
    explain_objects(to, map);
    if (map->solidity->empty_is_solid)
        say(context, "cells with no tile", "collision.empty_is_solid is set");
}

static bool has_solid_tile(const tw_wall_plan *plan, const tw_planned_layer *layer,
                           const tw_tiles *tiles) {
    /* What a generator will make is not known, so any tile may turn up. */
    if (tw_tiles_are_generated(tiles)) {
        for (size_t i = 0; i < plan->tile_count; i++)
            if (tw_wall_rule_planes(tw_wall_plan_rule(layer, &plan->tiles[i]))) return true;
        if (tw_wall_rule_planes(layer->rule)) return true;
    }
    size_t count;
    const tw_gid_use *uses = tw_tiles_uses(tiles, &count);
    for (size_t i = 0; i < count; i++)
        if (tw_wall_rule_planes(tw_wall_plan_rule(layer, tw_wall_plan_tile(plan, uses[i].gid))))
            return true;
    return false;
}

bool tw_solidity_any(const tw_map *map) {
    const tw_wall_plan *plan = map->solidity;
    for (size_t i = 0; i < map->layers.count; i++) {
        const tw_tiles *tiles = map->layers.items[i].tiles;
        if (tiles && has_solid_tile(plan, &plan->layers[i], tiles)) return true;
    }
    return plan->object_boxes.count || plan->empty_is_solid;
}
