#include "world/land/building.h"

#include "map/projection.h"
#include "world/contact/fence.h"
#include "world/land/site.h"
#include "world/prefab.h"
#include "world/world.h"

/* How far, in units, a map's object may reach from its own cell. */
enum { MAX_OFFSET = 1 << 20 };

/* One building's hold on one cell. */
typedef struct plot {
    struct tw_building *building;
    struct plot *next; /* That of the next oldest building on the cell. */
} plot;

typedef struct tw_building {
    bool pass;
    int32_t steps;
    /* If there are any, they take the place of `steps`: in units, from the centre of its own cell
     * to those of its cells. A shape so given is the same on odd rows as on even ones. */
    tw_cells offsets;

    /* The rest follows from those, and from its entity. */
    tw_entity_id id;
    uint64_t serial;
    tw_point own; /* Its own cell. */
    tw_cells cells;
    plot *plots; /* One for each cell. */
    tw_fence *fence;
} tw_building;

typedef struct tw_buildings {
    tw_table plots;       /* The oldest, by tw_table_key. */
    tw_cellset own_cells; /* Those that a building has as its own, and some that one has had. */
    tw_entity_ids passes;
    uint64_t passes_revision;
} tw_buildings;

static plot *first_plot(const tw_world *world, tw_point cell) {
    return world->buildings ? tw_table_get(&world->buildings->plots, tw_table_key(cell.x, cell.y))
                            : NULL;
}

tw_entity *tw_building_besides(const tw_world *world, tw_point cell, const tw_entity *except) {
    const plot *it = first_plot(world, cell);
    if (it && except && it->building == except->building) it = it->next;
    return it ? tw_entity_get(world, it->building->id) : NULL;
}

tw_entity *tw_building_at(const tw_world *world, tw_point cell) {
    return tw_building_besides(world, cell, NULL);
}

void tw_buildings_on(const tw_world *world, const tw_cellset *cells, tw_found *found) {
    found->count = 0;
    if (!world->buildings) return;
    tw_cellset likely = tw_cellset_copy(cells);
    tw_cellset_keep(&likely, &world->buildings->own_cells);
    tw_cells list = tw_cellset_list(&likely, TW_BEFORE_ALL_CELLS, SIZE_MAX);
    TW_EACH (cell, &list)
        for (const plot *it = first_plot(world, *cell); it; it = it->next)
            if (tw_point_equal(it->building->own, *cell))
                tw_vec_push(found, tw_entity_get(world, it->building->id));
    tw_space_sort_by_age(found);
    tw_vec_clear(&list);
    tw_cellset_clear(&likely);
}

const tw_point *tw_building_cells(const tw_entity *building, size_t *count) {
    *count = building->building->cells.count;
    return building->building->cells.items;
}

tw_rect tw_building_bounds(const tw_entity *building) {
    tw_rect bounds = {0};
    TW_EACH (cell, &building->building->cells) bounds = tw_rect_union(bounds, tw_rect_at(*cell));
    return bounds;
}

bool tw_building_is_pass(const tw_entity *entity) {
    return entity->building && entity->building->pass;
}

bool tw_pass_bars(const tw_world *world, const tw_entity *entity, tw_guild_id guild) {
    return tw_building_is_pass(entity) &&
           (!entity->guild ||
            tw_guilds_relation(world->guilds, entity->guild, guild, world->strangers) != TW_ALLY);
}

tw_entity *tw_pass_at(const tw_world *world, tw_point cell) {
    const plot *it = first_plot(world, cell);
    while (it && !it->building->pass) it = it->next;
    return it ? tw_entity_get(world, it->building->id) : NULL;
}

const tw_entity_id *tw_passes_all(const tw_world *world, size_t *count) {
    *count = world->buildings ? world->buildings->passes.count : 0;
    return *count ? world->buildings->passes.items : NULL;
}

uint64_t tw_passes_revision(const tw_world *world) {
    return world->buildings ? world->buildings->passes_revision : 0;
}

/* The cells on the map, or off it too, that it would have with its own at `own`. */
static tw_cells cells_at(const tw_world *world, const tw_building *building, tw_point own,
                         bool clipped) {
    const tw_grid *grid = &world->map->grid;
    tw_cellset set = {0}, map = {0};
    tw_cellset_add_around(&set, grid, own, building->offsets.count ? 0 : building->steps);
    tw_point centre = tw_grid_centre(grid, own);
    TW_EACH (offset, &building->offsets)
        tw_cellset_add(&set, tw_rect_at(tw_grid_cell_at(grid, tw_point_add(centre, *offset))));
    if (clipped) {
        TW_EACH_CELL_PAGE (page, &set)
            tw_cellset_add(&map,
                           tw_rect_intersect(tw_cell_page_cells(page->at), world->map->cells));
        tw_cellset_keep(&set, &map);
    }
    tw_cells cells = tw_cellset_list(&set, TW_BEFORE_ALL_CELLS, SIZE_MAX);
    tw_cellset_clear(&set);
    tw_cellset_clear(&map);
    return cells;
}

static tw_status check_site(tw_world *world, const tw_building *building, tw_point own,
                            const tw_entity *except, tw_error *err) {
    TW_TRY(tw_site_check_cell(world, own, except, err));
    tw_cells cells = cells_at(world, building, own, false);
    tw_status status = TW_OK;
    for (size_t i = 0; i < cells.count && status == TW_OK; i++)
        status = tw_site_check_cell(world, cells.items[i], except, err);
    tw_vec_clear(&cells);
    return status;
}

static void set_first_plot(tw_buildings *all, tw_point cell, plot *first) {
    if (first)
        tw_table_put(&all->plots, tw_table_key(cell.x, cell.y), first);
    else
        tw_table_remove(&all->plots, tw_table_key(cell.x, cell.y));
}

static void occupy(tw_world *world, tw_building *building, tw_point own) {
    building->cells = cells_at(world, building, own, true);
    building->own = own;
    tw_cellset_add(&world->buildings->own_cells, tw_rect_at(own));
    building->plots = tw_alloc(building->cells.count, sizeof *building->plots);
    for (size_t i = 0; i < building->cells.count; i++) {
        plot *first = first_plot(world, building->cells.items[i]), **link = &first;
        while (*link && (*link)->building->serial < building->serial) link = &(*link)->next;
        building->plots[i] = (plot){building, *link};
        *link = &building->plots[i];
        set_first_plot(world->buildings, building->cells.items[i], first);
    }
    if (!building->pass) return;
    building->fence =
        tw_fence_create(world, building->id, building->cells.items, building->cells.count);
    world->buildings->passes_revision++;
}

static void vacate(tw_world *world, tw_building *building) {
    TW_EACH (cell, &building->cells) {
        plot *first = first_plot(world, *cell), **link = &first;
        while ((*link)->building != building) link = &(*link)->next;
        *link = (*link)->next;
        set_first_plot(world->buildings, *cell, first);
    }
    tw_vec_clear(&building->cells);
    free(building->plots);
    tw_fence_destroy(world, building->fence);
    world->buildings->passes_revision += building->pass;
}

static tw_point cell_of(const tw_world *world, const tw_entity *entity) {
    return tw_grid_cell_at(&world->map->grid, entity->body.position);
}

/* Takes over the offsets of `made`. */
static void install(tw_world *world, tw_entity *entity, const tw_building *made) {
    if (!world->buildings) world->buildings = tw_alloc(1, sizeof *world->buildings);
    tw_building *building = entity->building = tw_alloc(1, sizeof *building);
    *building = *made;
    building->id = entity->id;
    building->serial = entity->serial;
    occupy(world, building, cell_of(world, entity));
    if (!building->pass) return;
    tw_entity_ids *passes = &world->buildings->passes;
    tw_vec_push(passes, 0);
    size_t at = passes->count - 1;
    for (; at && tw_entity_get(world, passes->items[at - 1])->serial > entity->serial; at--)
        passes->items[at] = passes->items[at - 1];
    passes->items[at] = entity->id;
}

/* The cells to look among for those that a placement's object covers. Empty if it has none. */
static tw_rect object_cells(const tw_world *world, const tw_building_traits *traits,
                            const tw_placement *placement) {
    const tw_map *map = world->map;
    if (!placement->object || traits->ignores_object) return (tw_rect){0};
    tw_rect box = tw_map_object_box(map, placement->layer, placement->object);
    return tw_rect_intersect(tw_grid_cells_centred_in(&map->grid, box), map->cells);
}

tw_status tw_building_prepare(tw_world *world, const tw_building_traits *traits,
                              tw_placement *placement, tw_error *err) {
    if (!traits->occupies) return TW_OK;
    if (placement->object) {
        tw_rect cells = object_cells(world, traits, placement);
        if (tw_rect_width(cells) <= TW_BUILDING_MAX_SIDE &&
            tw_rect_height(cells) <= TW_BUILDING_MAX_SIDE)
            return TW_OK;
        return tw_fail(err, TW_ERR_LIMIT, "a building may be at most %d cells across",
                       TW_BUILDING_MAX_SIDE);
    }
    tw_point own = tw_grid_cell_at(&world->map->grid, placement->position);
    TW_TRY(check_site(world, &(tw_building){.steps = traits->steps}, own, NULL, err));
    placement->position = tw_grid_centre(&world->map->grid, own);
    return TW_OK;
}

void tw_building_attach(tw_world *world, tw_entity *entity, const tw_building_traits *traits,
                        const tw_placement *placement) {
    if (!traits->occupies) return;
    const tw_map *map = world->map;
    tw_building made = {.pass = traits->pass, .steps = traits->steps};
    tw_rect cells = object_cells(world, traits, placement);
    tw_point own = tw_grid_centre(&map->grid, cell_of(world, entity));
    for (uint32_t i = 0; i < tw_rect_area(cells); i++) {
        tw_point centre = tw_grid_centre(&map->grid, tw_rect_cell(cells, i));
        if (tw_map_object_contains(map, placement->layer, placement->object, centre) &&
            tw_point_is_within(centre, own, MAX_OFFSET))
            tw_vec_push(&made.offsets, tw_point_subtract(centre, own));
    }
    if (made.offsets.count < 2) tw_vec_clear(&made.offsets);
    install(world, entity, &made);
}

tw_status tw_building_move(tw_world *world, tw_entity *entity, tw_point *position, tw_error *err) {
    tw_building *building = entity->building;
    if (!building) return TW_OK;
    tw_point own = tw_grid_cell_at(&world->map->grid, *position);
    TW_TRY(check_site(world, building, own, entity, err));
    vacate(world, building);
    occupy(world, building, own);
    *position = tw_grid_centre(&world->map->grid, own);
    return TW_OK;
}

void tw_building_forget(tw_world *world, tw_entity *entity) {
    tw_building *building = entity->building;
    if (!building) return;
    if (building->pass) {
        tw_entity_ids *passes = &world->buildings->passes;
        size_t kept = 0;
        TW_EACH (id, passes)
            if (*id != entity->id) passes->items[kept++] = *id;
        passes->count = kept;
    }
    vacate(world, building);
    tw_vec_clear(&building->offsets);
    free(building);
    entity->building = NULL;
}

void tw_building_archive_entity(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity) {
    bool reads = tw_archive_reads(archive);
    tw_building made = {0}, *building = reads ? &made : entity->building;
    TW_ARCHIVE(archive, 1, building->pass);
    TW_ARCHIVE_WITHIN(archive, 2, building->steps, 0, TW_BUILDING_MAX_STEPS);
    TW_ARCHIVE_EACH (part, archive, 3, offset, &building->offsets)
        tw_keep_point(part, 1, offset, MAX_OFFSET);
    if (!reads) return;
    tw_archive_require(archive, entity->status & TW_STATUS_FIXED, "a building is not fixed");
    if (tw_archive_require(archive,
                           made.offsets.count <= TW_BUILDING_MAX_SIDE * TW_BUILDING_MAX_SIDE,
                           "a building has too many cells"))
        install(keeping->world, entity, &made);
    else
        tw_vec_clear(&made.offsets);
}

static bool lies_within(const tw_grid *grid, const tw_building *building, tw_rect cells) {
    tw_rect around = tw_grid_grow(grid, tw_rect_at(building->own), building->steps);
    return !building->offsets.count &&
           tw_rect_area(tw_rect_intersect(around, cells)) == tw_rect_area(around);
}

void tw_buildings_note_new_map(tw_world *world, tw_rect kept) {
    if (!world->buildings) return;
    TW_EACH (entity, &world->entities) {
        if (!entity->building || lies_within(&world->map->grid, entity->building, kept)) continue;
        vacate(world, entity->building);
        occupy(world, entity->building, cell_of(world, entity));
    }
}

void tw_buildings_clear(tw_world *world) {
    if (!world->buildings) return;
    tw_table_clear(&world->buildings->plots);
    tw_cellset_clear(&world->buildings->own_cells);
    tw_vec_clear(&world->buildings->passes);
    free(world->buildings);
    world->buildings = NULL;
}
