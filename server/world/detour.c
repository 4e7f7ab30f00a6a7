#include "world/detour.h"

#include "path/line.h"
#include "world/contact/contact.h"
#include "world/contact/fence.h"
#include "world/land/building.h"
#include "world/world.h"

/* From the centre of cell 0,0. */
static tw_point units_to(const tw_grid *grid, tw_point cell) {
    return tw_point_subtract(tw_grid_centre(grid, cell), tw_grid_centre(grid, (tw_point){0}));
}

/* Where `box` would be if `cell` were the pillar. */
static tw_rect beside_pillar(const tw_detours *all, tw_rect box, tw_point cell) {
    return tw_rect_move(box, tw_point_scale(units_to(&all->world->map->grid, cell), -1));
}

/* A slanted fence is finer than wall bits, so the wall that stands for it is made a little larger
 * to cover it. */
static tw_point margin_bits_of(const tw_grid *grid) {
    if (!grid->tip_units) return (tw_point){0};
    int32_t half = tw_grid_tile_units(grid) / 2, bits = (grid->tip_units + half) / (2 * half) + 1;
    return grid->stagger_x ? (tw_point){bits, 1} : (tw_point){1, bits};
}

/* Larger by more than that margin is on any grid. */
static tw_rect with_margin(tw_rect box) {
    return tw_rect_grow(box, 2 * TW_BLOCK_UNITS);
}

/* A body that the fence has stopped may be a little way into that wall. Its core is not. */
static tw_rect core_of(tw_rect box) {
    int32_t side = tw_min(tw_rect_width(box), tw_rect_height(box));
    return tw_rect_grow(box, -tw_min(2 * TW_BIT_UNITS, (side - 1) / 2));
}

static bool is_closed(tw_detours *all, const tw_entity *pass) {
    const tw_world *world = all->world;
    const tw_grid *grid = &world->map->grid;
    if (!tw_pass_bars(world, pass, all->papers.guild) ||
        tw_pass_at(world, tw_grid_cell_at(grid, all->papers.goal)) == pass)
        return false;
    tw_walls pillar = tw_pillar_walls(&all->pillar);
    tw_rect core = core_of(all->papers.body), near = tw_grid_cells_touching(grid, core);
    for (uint32_t i = 0; i < tw_rect_area(near); i++) {
        tw_point cell = tw_rect_cell(near, i);
        if (tw_pass_at(world, cell) == pass &&
            tw_walls_overlap(&pillar, beside_pillar(all, core, cell)))
            return false;
    }
    return true;
}

static tw_point cell_of(const tw_world *world, tw_fence_cell fence) {
    return tw_building_cells(tw_entity_get(world, fence.pass), &(size_t){0})[fence.index];
}

/* Whether `box`, going `by` so much, touches a cell. */
static bool meets(tw_detours *all, tw_point cell, tw_rect box, tw_point by) {
    bool is_body = memcmp(&box, &all->papers.body, sizeof box) == 0;
    box = beside_pillar(all, box, cell);
    /* Most cells in the box around a long line are far to one side of it. */
    tw_rect own = tw_rect_scale(all->pillar.sheet.blocks, TW_BLOCK_UNITS);
    int64_t room =
        tw_rect_width(own) + tw_rect_height(own) + tw_rect_width(box) + tw_rect_height(box);
    if (llabs((int64_t)by.x * box.top - (int64_t)by.y * box.left) > room * tw_point_length(by))
        return false;
    tw_walls pillar = tw_pillar_walls(&all->pillar);
    if (is_body && tw_walls_overlap(&pillar, box)) box = core_of(box);
    return !tw_line_is_clear(&pillar, box, by);
}

static bool bar(void *context, tw_rect box, tw_point by) {
    tw_detours *all = context;
    tw_fence_cells near =
        tw_fences_in(all->world, with_margin(tw_rect_union(box, tw_rect_move(box, by))));
    bool barred = false;
    TW_EACH (fence, &near)
        barred = barred || (is_closed(all, tw_entity_get(all->world, fence->pass)) &&
                            meets(all, cell_of(all->world, *fence), box, by));
    tw_vec_clear(&near);
    return barred;
}

static void add_walls(const void *context, tw_rect blocks, tw_patches *out) {
    tw_detours *all = (tw_detours *)context;
    const tw_world *world = all->world;
    tw_contact_raster_gates(world, blocks, out);
    tw_fence_cells near = tw_fences_in(world, with_margin(tw_rect_scale(blocks, TW_BLOCK_UNITS)));
    TW_EACH (fence, &near) {
        if (!is_closed(all, tw_entity_get(world, fence->pass))) continue;
        tw_point bits =
            tw_point_floor_div(units_to(&world->map->grid, cell_of(world, *fence)), TW_BIT_UNITS);
        TW_EACH (patch, &all->pillar.patches)
            tw_vec_push(out, (tw_patch){tw_rect_move(patch->bits, bits), patch->planes});
    }
    tw_vec_clear(&near);
}

static tw_closure closure_of(tw_detours *all, tw_entity_id id) {
    const tw_entity *pass = tw_entity_get(all->world, id);
    if (!is_closed(all, pass)) return (tw_closure){0};
    return (tw_closure){
        id, with_margin(tw_grid_extent(&all->world->map->grid, tw_building_bounds(pass)))};
}

static tw_finder *finder_of(void *context) {
    tw_detours *all = context;
    const tw_world *world = all->world;
    if (!all->finder)
        all->finder =
            tw_finder_create(world->map, &world->physics, (tw_wall_source){add_walls, all});
    size_t count;
    const tw_entity_id *passes = tw_passes_all(world, &count);
    tw_vec_extend(&all->closures, count);
    for (size_t i = 0; i < all->closures.count; i++) {
        tw_closure *was = &all->closures.items[i];
        tw_closure is = i < count ? closure_of(all, passes[i]) : (tw_closure){0};
        if (is.pass == was->pass && memcmp(&is.box, &was->box, sizeof is.box) == 0) continue;
        tw_finder_forget(all->finder, was->box);
        tw_finder_forget(all->finder, is.box);
        *was = is;
    }
    return all->finder;
}

tw_barriers tw_detours_barriers(tw_detours *detours, tw_world *world, tw_papers papers) {
    size_t count;
    if (!tw_passes_all(world, &count)) return (tw_barriers){0};
    if (!detours->world)
        tw_pillar_init(&detours->pillar, world->map, margin_bits_of(&world->map->grid));
    detours->world = world;
    detours->papers = papers;
    return (tw_barriers){bar, finder_of, detours};
}

void tw_detours_forget(tw_detours *detours, tw_rect box) {
    if (detours->finder) tw_finder_forget(detours->finder, box);
}

void tw_detours_clear(tw_detours *detours) {
    tw_pillar_clear(&detours->pillar);
    tw_finder_destroy(detours->finder);
    tw_vec_clear(&detours->closures);
    *detours = (tw_detours){0};
}
