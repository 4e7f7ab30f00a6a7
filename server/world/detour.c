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
 * to cover it. Where its sides are shorter than a bit, it tapers to points that no bit shows. */
static tw_point margin_bits_of(const tw_grid *grid) {
    if (!grid->tip_units) return (tw_point){0};
    int32_t half = tw_grid_tile_units(grid) / 2, bits = (grid->tip_units + half) / (2 * half) + 1;
    int32_t side = (grid->stagger_x ? grid->cell_units.x : grid->cell_units.y) - grid->tip_units;
    int32_t across = side < TW_BIT_UNITS ? half / (2 * grid->tip_units) + 1 : 1;
    return grid->stagger_x ? (tw_point){bits, across} : (tw_point){across, bits};
}

/* Larger by more than that margin is on any grid. */
static tw_rect with_margin(tw_rect box) {
    return tw_rect_grow(box, 2 * TW_BLOCK_UNITS);
}

static tw_slab body_at(const tw_detours *all, tw_rect box) {
    return (tw_slab){box, all->papers.body.radius};
}

/* This is judged as the fence does. */
static bool is_in(const tw_detours *all, tw_entity_id pass, tw_rect box) {
    tw_fence_cells near = tw_fences_in(all->world, box);
    bool inside = false;
    TW_EACH (fence, &near)
        inside |=
            fence->pass == pass && tw_figure_meet(fence->figure, body_at(all, box)) != TW_APART;
    tw_vec_clear(&near);
    return inside;
}

static bool bars(const tw_detours *all, tw_entity_id pass) {
    return pass != all->sought &&
           tw_pass_bars(all->world, tw_entity_get(all->world, pass), all->papers.guild);
}

static bool is_closed(const tw_detours *all, tw_entity_id pass) {
    return bars(all, pass) && !is_in(all, pass, all->papers.body.box);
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

/* Whether `box`, going `by` so much, touches the wall that stands for a fence's cell. A body may
 * stand closer to the fence than that wall allows, and must be able to leave if it `sets_out`. */
static bool meets(tw_detours *all, tw_fence_cell fence, tw_rect box, tw_point by, bool sets_out) {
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
    return !sets_out || tw_point_is_zero(by) ||
           !tw_walls_overlap(&pillar, tw_rect_grow(beside, TW_BIT_UNITS)) ||
           meets_figure(fence.figure, body_at(all, box), by);
}

/* Whether `box`, which is in a pass, leaves it and then meets this cell of it. */
static bool comes_back(const tw_detours *all, tw_fence_cell fence, tw_rect box, tw_point by) {
    tw_segment way = {.to = by};
    tw_step_numbers steps = {0};
    bool back = false;
    for (size_t i = tw_figure_trace(fence.figure, body_at(all, box), way, &steps);
         i < steps.count && !back; i += 2)
        back =
            !is_in(all, fence.pass, tw_rect_move(box, tw_segment_point(way, steps.items[i] - 1)));
    tw_vec_clear(&steps);
    return back;
}

static bool is_stopped_by(tw_detours *all, tw_fence_cell fence, tw_rect box, tw_point by) {
    tw_rect body = all->papers.body.box;
    if (!bars(all, fence.pass)) return false;
    if (!is_in(all, fence.pass, body))
        return meets(all, fence, box, by, memcmp(&box, &body, sizeof box) == 0);
    return is_in(all, fence.pass, box) ? comes_back(all, fence, box, by)
                                       : meets(all, fence, box, by, true);
}

static bool bar(void *context, tw_rect body, tw_rect box, tw_point by) {
    tw_detours *all = context;
    all->papers.body.box = body;
    tw_fence_cells near =
        tw_fences_in(all->world, with_margin(tw_rect_union(box, tw_rect_move(box, by))));
    bool barred = false;
    TW_EACH (fence, &near) barred = barred || is_stopped_by(all, *fence, box, by);
    tw_vec_clear(&near);
    return barred;
}

static tw_rect box_of(const tw_world *world, tw_entity_id pass) {
    return with_margin(
        tw_grid_extent(&world->map->grid, tw_building_bounds(tw_entity_get(world, pass))));
}

static tw_rect around(void *context, tw_rect body) {
    const tw_detours *all = context;
    tw_fence_cells near = tw_fences_in(all->world, body);
    tw_rect box = {0};
    TW_EACH (fence, &near)
        if (bars(all, fence->pass) && is_in(all, fence->pass, body))
            box = tw_rect_union(box, box_of(all->world, fence->pass));
    tw_vec_clear(&near);
    return box;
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
    return is_closed(all, id) ? (tw_closure){id, box_of(all->world, id)} : (tw_closure){0};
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
    const tw_entity *pass = tw_pass_at(world, tw_grid_cell_at(&world->map->grid, papers.goal));
    detours->sought = pass && !is_in(detours, pass->id, papers.body.box) ? pass->id : 0;
    return (tw_barriers){bar, finder_of, around, detours, papers.body.box};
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
