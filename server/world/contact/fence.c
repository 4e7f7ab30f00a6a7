#include "world/contact/fence.h"

#include "world/contact/state.h"

struct tw_fence {
    size_t count;
    tw_collider cells[];
};

static tw_figure figure_of(const tw_grid *grid, tw_point cell) {
    tw_point corners[TW_GRID_MAX_NEIGHBOURS];
    tw_outline outline = {0};
    for (int i = 0, count = tw_grid_outline(grid, cell, corners); i < count; i++)
        tw_vec_push(&outline.corners, (tw_pixels){corners[i].x, corners[i].y});
    tw_figure figure = tw_figure_of_outline(&outline, false);
    tw_vec_clear(&outline.corners);
    return figure;
}

tw_fence *tw_fence_create(tw_world *world, tw_entity_id pass, const tw_point *cells, size_t count) {
    tw_fence *fence = tw_alloc(1, sizeof *fence + count * sizeof *fence->cells);
    fence->count = count;
    for (size_t i = 0; i < count; i++) {
        tw_collider *cell = &fence->cells[i];
        *cell = (tw_collider){.figure = figure_of(&world->map->grid, cells[i]),
                              .id = pass,
                              .role = TW_BLOCKER,
                              .fence_cell = (uint16_t)(i + 1)};
        tw_collider_file(tw_contacts_of(world), cell, cell->figure.slab.box);
    }
    world->follows_contacts = true;
    return fence;
}

void tw_fence_destroy(tw_world *world, tw_fence *fence) {
    for (size_t i = 0; fence && i < fence->count; i++) {
        tw_collider_file(world->contacts, &fence->cells[i], (tw_rect){0});
        tw_figure_clear(&fence->cells[i].figure);
    }
    free(fence);
}

tw_fence_cells tw_fences_in(const tw_world *world, tw_rect box) {
    tw_fence_cells found = {0};
    tw_box_hits hits = {0};
    if (world->contacts) tw_box_index_search(&world->contacts->indexes[TW_BLOCKER], box, &hits);
    TW_EACH (each, &hits) {
        const tw_collider *cell = *each;
        if (cell->fence_cell)
            tw_vec_push(&found, (tw_fence_cell){cell->id, cell->fence_cell - 1U, &cell->figure});
    }
    tw_vec_clear(&hits);
    return found;
}

int32_t tw_fence_radius_of(const tw_entity *body) {
    return tw_contact_slab(body).radius;
}
