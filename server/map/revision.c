#include "map/revision.h"

#include "base/random.h"
#include "base/table.h"
#include "map/fingerprint.h"
#include "map/walls/wall_plan.h"

/* Past these, it costs less to send clients the map afresh than to send them the difference. */
enum { MAX_PARTS = 1024, MAX_CELLS = 128 * TW_PAGE_CELLS };

typedef struct {
    tw_revision *revision;
    uint64_t cell_count;
} comparison;

static bool is_small(const comparison *so_far) {
    return so_far->revision->cells.count + so_far->revision->walls.count <= MAX_PARTS &&
           so_far->cell_count <= MAX_CELLS;
}

static void compare_page(comparison *so_far, size_t layer, tw_rect page, const tw_tiles *before,
                         const tw_tiles *after) {
    uint32_t was[TW_PAGE_CELLS], is[TW_PAGE_CELLS];
    tw_tiles_read(before, page, was);
    tw_tiles_read(after, page, is);
    if (memcmp(was, is, sizeof was) == 0) return;
    tw_rect cells = {0};
    for (uint32_t i = 0; i < TW_PAGE_CELLS; i++)
        if (was[i] != is[i]) cells = tw_rect_union(cells, tw_rect_at(tw_rect_cell(page, i)));
    tw_vec_push(&so_far->revision->cells, (tw_revised_cells){layer, cells});
    so_far->cell_count += tw_rect_area(cells);
}

static void compare_tiles(comparison *so_far, size_t layer, const tw_tiles *before,
                          const tw_tiles *after) {
    const tw_tiles *both[] = {before, after};
    tw_table seen = {0};
    tw_rect page;
    for (size_t i = 0; i < TW_COUNT(both); i++) {
        for (size_t cursor = 0; is_small(so_far) && tw_tiles_next_page(both[i], &cursor, &page);) {
            uint64_t key = tw_table_key(page.left, page.top);
            if (!tw_table_get(&seen, key)) compare_page(so_far, layer, page, before, after);
            tw_table_put_number(&seen, key, 1);
        }
    }
    tw_table_clear(&seen);
}

static uint64_t key_of(const tw_planned_object *wall) {
    return tw_mix(tw_object_fingerprint(wall->object) + wall->layer);
}

/* Adds the solid objects of one map that the other lacks. */
static void compare_walls(tw_revision *revision, const tw_wall_plan *one,
                          const tw_wall_plan *other) {
    tw_table others = {0};
    for (size_t i = 0; i < other->object_boxes.count; i++)
        tw_table_put_number(&others, key_of(&other->objects[i]), 1);
    for (size_t i = 0; i < one->object_boxes.count; i++)
        if (!tw_table_get(&others, key_of(&one->objects[i])))
            tw_vec_push(&revision->walls, one->objects[i].box);
    tw_table_clear(&others);
}

tw_revision *tw_revision_between(const tw_map *before, const tw_map *after) {
    if (tw_map_layout_hash(before) != tw_map_layout_hash(after)) return NULL;
    comparison made = {tw_alloc(1, sizeof(tw_revision))};
    compare_walls(made.revision, before->solidity, after->solidity);
    compare_walls(made.revision, after->solidity, before->solidity);
    for (size_t i = 0; i < after->layers.count; i++)
        if (after->layers.items[i].tiles)
            compare_tiles(&made, i, before->layers.items[i].tiles, after->layers.items[i].tiles);
    if (is_small(&made)) return made.revision;
    tw_revision_destroy(made.revision);
    return NULL;
}

void tw_revision_destroy(tw_revision *revision) {
    if (!revision) return;
    tw_vec_clear(&revision->cells);
    tw_vec_clear(&revision->walls);
    free(revision);
}
