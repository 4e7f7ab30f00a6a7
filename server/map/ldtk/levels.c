#include "map/ldtk/levels.h"

#include "base/text.h"

enum { MAX_LEVELS = 10000 };

static const char *name_of(const tw_json_value *object) {
    return tw_ldtk_peek(object, "identifier");
}

/* The others follow it. A project with one world is itself that world. */
static const tw_json_value *first_world(const tw_json_value *project) {
    const tw_json_value *worlds = tw_json_member(project, "worlds");
    return tw_json_is(worlds, TW_JSON_ARRAY) && worlds->first ? worlds->first : project;
}

static tw_ldtk_level place(tw_ldtk *r, const tw_json_value *json, tw_point at) {
    tw_ldtk_level level = {.json = json, .name = tw_ldtk_text(r, json, "identifier")};
    r->level = level.name;
    level.px = (tw_rect){at.x, at.y, at.x + tw_ldtk_int(r, json, "pxWid", 1, TW_LDTK_MAX_PX),
                         at.y + tw_ldtk_int(r, json, "pxHei", 1, TW_LDTK_MAX_PX)};
    level.cells = tw_rect_cover(level.px, r->map->grid.tile_px.x);
    tw_rect allowed = tw_rect_intersect(level.cells, tw_grid_limit(&r->map->grid));
    if (tw_rect_area(allowed) != tw_rect_area(level.cells) || tw_max(at.x, at.y) > TW_LDTK_MAX_PX)
        tw_ldtk_fail(r, TW_ERR_LIMIT, "lies past the limit of the coordinates");
    if (tw_max(tw_rect_width(level.cells), tw_rect_height(level.cells)) > TW_MAP_MAX_WIDTH)
        tw_ldtk_fail(r, TW_ERR_LIMIT, "is over %d cells across", TW_MAP_MAX_WIDTH);
    r->level = NULL;
    return level;
}

static int32_t depth_of(tw_ldtk *r, const tw_json_value *level) {
    return tw_ldtk_int(r, level, "worldDepth", -TW_LDTK_MAX_PX, TW_LDTK_MAX_PX);
}

static int32_t main_depth(tw_ldtk *r, const tw_json_value *world) {
    int32_t nearest = INT32_MAX;
    TW_LDTK_EACH (r, level, world, "levels")
        if (tw_abs(depth_of(r, level)) < tw_abs(nearest)) nearest = depth_of(r, level);
    return nearest;
}

static void warn_of_overlap(tw_ldtk *r, const tw_ldtk_levels *levels, const tw_ldtk_level *next) {
    TW_EACH (earlier, levels) {
        if (!tw_rect_overlaps(earlier->px, next->px)) continue;
        tw_map_warn(r->map, (tw_place){r->place.file, 0},
                    "level \"%s\" overlaps \"%s\", so both have their walls there", next->name,
                    earlier->name);
        return;
    }
}

static tw_ldtk_levels lay_out(tw_ldtk *r, const tw_json_value *world) {
    size_t count = 0;
    TW_LDTK_EACH (r, level, world, "levels") count++;
    if (count == 0) tw_ldtk_fail(r, TW_ERR_FORMAT, "the world has no levels");
    if (count > MAX_LEVELS) tw_ldtk_fail(r, TW_ERR_LIMIT, "a world has over %d levels", MAX_LEVELS);
    tw_ldtk_levels levels = {
        .items = tw_arena_alloc(&r->scratch, TW_MIN(count, MAX_LEVELS), sizeof(tw_ldtk_level))};
    /* Before there were layouts, levels were a plain list. */
    const char *layout = tw_ldtk_peek(world, "worldLayout");
    bool column = strcmp(layout, "LinearVertical") == 0;
    bool linear = column || !*layout || strcmp(layout, "LinearHorizontal") == 0;
    int32_t depth = main_depth(r, world), side = r->map->grid.tile_px.x;
    tw_point next = {0};
    TW_LDTK_EACH (r, json, world, "levels") {
        if (!linear && depth_of(r, json) != depth) {
            tw_map_warn(r->map, (tw_place){r->place.file, 0},
                        "level \"%s\" is left out, since it is at depth %d and not %d; it can be "
                        "loaded alone by name",
                        name_of(json), depth_of(r, json), depth);
            continue;
        }
        tw_ldtk_level level =
            place(r, json, linear ? next : tw_ldtk_point(r, json, "worldX", "worldY"));
        next = column ? (tw_point){0, level.cells.bottom * side}
                      : (tw_point){level.cells.right * side, 0};
        warn_of_overlap(r, &levels, &level);
        levels.items[levels.count++] = level;
    }
    return levels;
}

/* `wanted` is an identifier, "World/Level" or an iid. */
static bool is_wanted(const char *world, const tw_json_value *level, const char *wanted) {
    size_t length = strnlen(world, strlen(wanted));
    if (!world[length] && strncmp(wanted, world, length) == 0 && wanted[length] == '/')
        wanted += length + 1;
    return *wanted &&
           (!strcmp(wanted, name_of(level)) || !strcmp(wanted, tw_ldtk_peek(level, "iid")));
}

tw_ldtk_levels tw_ldtk_choose_levels(tw_ldtk *r, const tw_json_value *project, const char *wanted) {
    const tw_json_value *first = first_world(project), *found = NULL, *found_world = NULL;
    if (!wanted || !*wanted) {
        for (const tw_json_value *world = first->next; world; world = world->next)
            tw_map_warn(r->map, (tw_place){r->place.file, 0},
                        "world \"%s\" is left out; give its name as the level to load it",
                        name_of(world));
        return lay_out(r, first);
    }
    tw_suggestion suggestion = {.typed = wanted};
    for (const tw_json_value *world = first; world; world = world->next) {
        const char *name = name_of(world);
        if (!found_world && strcmp(name, wanted) == 0) found_world = world;
        if (*name) tw_suggestion_offer(&suggestion, name);
        TW_LDTK_EACH (r, level, world, "levels") {
            tw_suggestion_offer(&suggestion, name_of(level));
            if (!is_wanted(name, level, wanted)) continue;
            if (found)
                tw_ldtk_fail(r, TW_ERR_ARGUMENT,
                             "several levels are named \"%s\"; say which, as in \"%s/%s\"", wanted,
                             name, name_of(level));
            found = level;
        }
    }
    if (found) {
        tw_ldtk_level *only = tw_arena_alloc(&r->scratch, 1, sizeof *only);
        *only = place(r, found, (tw_point){0});
        return (tw_ldtk_levels){only, 1, true};
    }
    if (found_world) return lay_out(r, found_world);
    if (!suggestion.best) return lay_out(r, project); /* Which says that there are none. */
    r->place.line = 0;
    tw_ldtk_fail(r, TW_ERR_NOT_FOUND, "has no level or world \"%s\"%s", wanted,
                 tw_suggestion_hint(&suggestion).text);
    return (tw_ldtk_levels){0};
}
