#include "map/tiled/world.h"

#include "map/tiled/names.h"
#include "map/tiled/world_file.h"
#include "map/tiled/world_layers.h"

#include <math.h>

typedef struct {
    tw_tiled_reader *reader;
    tw_world_layers layers;
    uint64_t cells;
    const char *first;   /* The path of the member that sets the grid. */
    tw_pixels origin_px; /* Where the grid has its cell 0,0, among the file's positions. */
} builder;

static bool is_staggered(const tw_grid *grid) {
    return grid->orientation == TW_STAGGERED || grid->orientation == TW_HEXAGONAL;
}

/* The pixels from one column, and from one row, to the next. */
static tw_pixels pitch_of(const tw_grid *grid) {
    tw_point tile = grid->tile_px;
    if (!is_staggered(grid)) return (tw_pixels){tile.x, tile.y};
    int32_t along = grid->stagger_x ? tile.x : tile.y, across = grid->stagger_x ? tile.y : tile.x;
    along = tw_max((along - grid->hex_side_px) / 2 + grid->hex_side_px, 1);
    across = tw_max(across / 2 * 2, 1);
    return grid->stagger_x ? (tw_pixels){along, across} : (tw_pixels){across, along};
}

/* These two convert a move, not a position, so no line is shifted by the stagger. */
static tw_pixels to_cells(const tw_grid *grid, tw_pixels pixels) {
    tw_pixels pitch = pitch_of(grid);
    if (grid->orientation != TW_ISOMETRIC)
        return (tw_pixels){pixels.x / pitch.x, pixels.y / pitch.y};
    return (tw_pixels){pixels.y / pitch.y + pixels.x / pitch.x,
                       pixels.y / pitch.y - pixels.x / pitch.x};
}

static tw_pixels to_pixels(const tw_grid *grid, tw_pixels cells) {
    tw_pixels pitch = pitch_of(grid);
    if (grid->orientation != TW_ISOMETRIC) return (tw_pixels){cells.x * pitch.x, cells.y * pitch.y};
    return (tw_pixels){(cells.x - cells.y) * pitch.x / 2, (cells.x + cells.y) * pitch.y / 2};
}

/* Tiled draws an isometric map this far to the right, so that all of it has a positive x. */
static double inset_px(const tw_grid *grid, int32_t height) {
    return grid->orientation == TW_ISOMETRIC ? (double)height * grid->tile_px.x / 2 : 0;
}

static bool is_on_odd_line(const tw_grid *grid, tw_pixels cells) {
    return is_staggered(grid) && fmod(grid->stagger_x ? cells.x : cells.y, 2) != 0;
}

/* The first member gives the world its grid, and all that a map has only one of. */
static void start_from(builder *b, const tw_map *first, tw_pixels corner) {
    tw_map *world = b->reader->map;
    world->grid = first->grid;
    world->class_name = first->class_name;
    world->properties = first->properties;
    world->background_color = first->background_color;
    world->render_order = first->render_order;

    tw_pixels cells = to_cells(&world->grid, corner);
    cells = (tw_pixels){round(cells.x), round(cells.y)};
    world->grid.stagger_even ^= is_on_odd_line(&world->grid, cells);
    tw_grid_init(&world->grid);
    tw_pixels moved = to_pixels(&world->grid, cells);
    b->origin_px = (tw_pixels){corner.x - moved.x, corner.y - moved.y};
    world->parallax_origin =
        (tw_pixels){first->parallax_origin.x + moved.x, first->parallax_origin.y + moved.y};
}

static tw_status check_grid(const builder *b, const tw_grid *grid, tw_error *err) {
    const tw_grid *first = &b->reader->map->grid;
    if (grid->orientation == TW_OBLIQUE)
        return tw_fail(err, TW_ERR_UNSUPPORTED, "is oblique, and such maps cannot be joined");
    if (grid->orientation != first->orientation || !tw_point_equal(grid->tile_px, first->tile_px))
        return tw_fail(err, TW_ERR_UNSUPPORTED,
                       "is %s with %dx%d tiles, and cannot join %s, which is %s with %dx%d",
                       tw_tiled_orientations[grid->orientation], grid->tile_px.x, grid->tile_px.y,
                       b->first, tw_tiled_orientations[first->orientation], first->tile_px.x,
                       first->tile_px.y);
    if (grid->stagger_x == first->stagger_x && grid->hex_side_px == first->hex_side_px)
        return TW_OK;
    return tw_fail(err, TW_ERR_UNSUPPORTED,
                   "cannot join %s, which has another stagger axis or side length", b->first);
}

static tw_status find_move(const builder *b, const tw_map_file *member, tw_pixels corner,
                           tw_world_move *move, tw_error *err) {
    const tw_grid *grid = &b->reader->map->grid;
    tw_pixels wanted = {corner.x - b->origin_px.x, corner.y - b->origin_px.y};
    tw_pixels cells = to_cells(grid, wanted);
    cells = (tw_pixels){round(cells.x), round(cells.y)};
    tw_pixels moved = to_pixels(grid, cells);
    /* Positions are whole pixels, while isometric cells of an odd size start on halves. */
    if (fabs(wanted.x - moved.x) > 0.5 || fabs(wanted.y - moved.y) > 0.5)
        return tw_fail(err, TW_ERR_UNSUPPORTED,
                       "is %g,%g pixels off the grid of %s; move it onto the grid",
                       wanted.x - moved.x, wanted.y - moved.y, b->first);
    if (is_on_odd_line(grid, cells) != (member->map->grid.stagger_even != grid->stagger_even))
        return tw_fail(err, TW_ERR_UNSUPPORTED,
                       "is staggered out of step with %s; move it by one %s", b->first,
                       grid->stagger_x ? "column" : "row");

    tw_rect own = member->map->cells, limit = tw_grid_limit(grid);
    if (own.left + cells.x < limit.left || own.right + cells.x > limit.right ||
        own.top + cells.y < limit.top || own.bottom + cells.y > limit.bottom)
        return tw_fail(err, TW_ERR_LIMIT, "is beyond the limit of %d,%d cells from the origin",
                       limit.right, limit.bottom);
    *move = (tw_world_move){.cells = {(int32_t)cells.x, (int32_t)cells.y},
                            .objects = moved,
                            .images = {moved.x - inset_px(grid, member->height), moved.y}};
    /* Isometric objects are stored unprojected, a tile's height to a cell on both axes. */
    if (grid->orientation == TW_ISOMETRIC)
        move->objects = (tw_pixels){cells.x * grid->tile_px.y, cells.y * grid->tile_px.y};
    return TW_OK;
}

static tw_status join(builder *b, const tw_world_member *entry, const tw_map_file *member,
                      tw_error *err) {
    tw_map *world = b->reader->map;
    const tw_map *map = member->map;
    tw_pixels corner = {entry->at_px.x + inset_px(&map->grid, member->height), entry->at_px.y};
    if (!b->first) {
        b->first = entry->path;
        start_from(b, map, corner);
    }
    tw_world_move move;
    TW_TRY(check_grid(b, &map->grid, err));
    TW_TRY(find_move(b, member, corner, &move, err));
    tw_rect room = tw_rect_move(map->cells, move.cells);
    tw_vec_push(&world->rooms, room);
    if (!tw_rect_is_empty(room)) world->cells = tw_rect_union(world->cells, room);
    return tw_world_layers_add(&b->layers, world, member, move, err);
}

static tw_status add_member(builder *b, const tw_world_member *entry, tw_error *err) {
    tw_place place = {b->reader->map->path, 0};
    tw_map_file member = {.map = tw_map_create(entry->path), .cells = b->cells};
    tw_status status = tw_tiled_map_file(b->reader, &member, err);
    if (status != TW_OK) {
        tw_error_set(err, place, "map %s", err->message);
    } else {
        status = join(b, entry, &member, err);
        if (status != TW_OK) tw_error_set(err, place, "map %s %s", entry->path, err->message);
    }
    b->cells = member.cells;
    tw_map_destroy(member.map);
    return status;
}

tw_status tw_tiled_world(tw_tiled_reader *reader, tw_error *err) {
    tw_map *world = reader->map;
    world->format = "Tiled world";
    builder b = {.reader = reader};
    tw_world_members members = {0};
    tw_status status = tw_world_file_read(world->path, &reader->templates.arena, &members, err);
    for (size_t i = 0; status == TW_OK && i < members.count; i++)
        status = add_member(&b, &members.items[i], err);
    tw_world_layers_finish(&b.layers, world);
    tw_vec_clear(&members);
    TW_EACH (layer, &world->layers)
        if (layer->kind == TW_LAYER_IMAGE)
            layer->offset.x += inset_px(&world->grid, tw_rect_height(world->cells));
    return status;
}
