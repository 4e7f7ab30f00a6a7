#include "world/detour.h"

#include "path/line.h"
#include "world/contact/contact.h"
#include "world/land/building.h"
#include "world/world.h"

/* From the centre of cell 0,0. */
static tw_point units_to(const tw_grid *grid, tw_point cell) {
    return tw_point_subtract(tw_grid_centre(grid, cell), tw_grid_centre(grid, (tw_point){0}));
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

/* Whether the body is in a pass is judged as its fence does. */
static bool is_closed(const tw_detours *all, tw_entity_id id) {
    const tw_world *world = all->world;
    const tw_entity *pass = tw_entity_get(world, id);
    if (!tw_pass_bars(world, pass, all->papers.guild) ||
        tw_pass_at(world, tw_grid_cell_at(&world->map->grid, all->papers.goal)) == pass)
        return false;
    tw_fence_cells near = tw_fences_in(world, all->papers.body.box);
    bool inside = false;
    TW_EACH (fence, &near)
        inside |= fence->pass == id && tw_figure_meet(fence->figure, all->papers.body) != TW_APART;
    tw_vec_clear(&near);
    return !inside;
}

static tw_point cell_of(const tw_world *world, tw_fence_cell fence) {
    return tw_building_cells(tw_entity_get(world, fence.pass), &(size_t){0})[fence.index];
}

/* Bodies stray a little from their lines, so one that has room to spare must keep it. */
static bool meets_figure(const tw_figure *figure, tw_slab body, tw_point by) {
    tw_slab wider = {tw_rect_grow(body.box, TW_BIT_UNITS / 4), body.radius};
    if (tw_figure_meet(figure, wider) == TW_APART) body = wider;
    tw_step_numbers steps = {0};
    bool meets = tw_figure_trace(figure, body, (tw_segment){.to = by}, &steps) || steps.count;
    tw_vec_clear(&steps);
    return meets;
}

/* Whether `box`, going `by` so much, touches the wall that stands for a fence's cell. */
static bool meets(tw_detours *all, tw_fence_cell fence, tw_rect box, tw_point by) {
    /* Most cells in the box around a long line are far to one side of it. */
    tw_rect own = with_margin(fence.figure->slab.box);
    int64_t room =
        tw_rect_width(own) + tw_rect_height(own) + tw_rect_width(box) + tw_rect_height(box);
    if (llabs((int64_t)by.x * (box.top - own.top) - (int64_t)by.y * (box.left - own.left)) >
        room * tw_point_length(by))
        return false;
    tw_walls pillar = tw_pillar_walls(&all->pillar);
    tw_point to_cell = units_to(&all->world->map->grid, cell_of(all->world, fence));
    tw_rect beside = tw_rect_move(box, tw_point_scale(to_cell, -1));
    if (tw_line_is_clear(&pillar, beside, by)) return false;
    /* A body may stand closer to the fence than that wall allows, and must be able to leave. */
    bool sets_out = !tw_point_is_zero(by) && memcmp(&box, &all->papers.body.box, sizeof box) == 0;
    return !sets_out || !tw_walls_overlap(&pillar, tw_rect_grow(beside, TW_BIT_UNITS)) ||
           meets_figure(fence.figure, all->papers.body, by);
}

static bool bar(void *context, tw_rect body, tw_rect box, tw_point by) {
    tw_detours *all = context;
    all->papers.body.box = body;
    tw_fence_cells near =
        tw_fences_in(all->world, with_margin(tw_rect_union(box, tw_rect_move(box, by))));
    bool barred = false;
    TW_EACH (fence, &near)
        barred = barred || (is_closed(all, fence->pass) && meets(all, *fence, box, by));
    tw_vec_clear(&near);
    return barred;
}

static void add_walls(const void *context, tw_rect blocks, tw_patches *out) {
    tw_detours *all = (tw_detours *)context;
    const tw_world *world = all->world;
    tw_contact_raster_gates(world, blocks, out);
    tw_fence_cells near = tw_fences_in(world, with_margin(tw_rect_scale(blocks, TW_BLOCK_UNITS)));
    TW_EACH (fence, &near) {
        if (!is_closed(all, fence->pass)) continue;
        tw_point bits =
            tw_point_floor_div(units_to(&world->map->grid, cell_of(world, *fence)), TW_BIT_UNITS);
        TW_EACH (patch, &all->pillar.patches)
            tw_vec_push(out, (tw_patch){tw_rect_move(patch->bits, bits), patch->planes});
    }
    tw_vec_clear(&near);
}

static tw_closure closure_of(tw_detours *all, tw_entity_id id) {
    if (!is_closed(all, id)) return (tw_closure){0};
    const tw_entity *pass = tw_entity_get(all->world, id);
    return (tw_closure){
        id, with_margin(tw_grid_extent(&all->world->map->grid, tw_building_bounds(pass)))};
}

static tw_finder *finder_of(void *context, tw_rect body) {
    tw_detours *all = context;
    all->papers.body.box = body;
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
    return (tw_barriers){bar, finder_of, detours, papers.body.box};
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
