#include "world/route_budget.h"

#include "world/fog/fog.h"
#include "world/route_state.h"

enum {
    UNSEEN_BUDGET_DIVISOR = 16,
    FAR_CELLS = 64,
    TICKS_BETWEEN_TURNS = 10,
    NEW_SECTOR_WORK = 400,
    FREE_SECTORS = 9, /* Around both ends of a search that is not long. */
};

static tw_audience payer_of(const tw_world *world, const tw_entity *entity) {
    return tw_fog_veils(world, entity) ? tw_entity_side(entity) : entity->audience;
}

static uint32_t budget_of(const tw_world *world, uint64_t payer) {
    return world->config.path_nodes_per_tick / (payer == TW_EVERYONE ? 1 : UNSEEN_BUDGET_DIVISOR);
}

/* How long it takes to build all of the map; 0 if that is never done. */
static uint32_t ticks_to_warm(const tw_map *map) {
    if (!tw_finder_is_worth_preparing(map)) return 0;
    return (uint32_t)(tw_rect_area(map->cells) / TW_SECTOR_NODES / TW_PREPARED_SECTORS_PER_TICK) +
           1;
}

static tw_point cells_to_go(const tw_map *map, const tw_entity *entity) {
    tw_point from = tw_grid_cell_at(&map->grid, entity->body.position);
    tw_point to =
        tw_rect_nearest(map->cells, tw_grid_cell_at(&map->grid, entity->route->errand.goal));
    return (tw_point){tw_abs(to.x - from.x), tw_abs(to.y - from.y)};
}

/* What a long search may spend on ground where none has been. No charge may depend on what is
 * kept, so this goes by the sectors between its ends, and by how long the map has had to warm. */
static uint32_t work_of_new_ground(const tw_world *world, const tw_entity *entity) {
    const tw_map *map = world->map;
    uint32_t ticks = world->routes->budget.warming_ticks, all_ticks = ticks_to_warm(map);
    if (ticks >= all_ticks) return 0;
    tw_point span = cells_to_go(map, entity);
    int64_t sectors = (int64_t)(span.x / TW_SECTOR_SIDE + 2) * (span.y / TW_SECTOR_SIDE + 2);
    if (sectors <= FREE_SECTORS) return 0;
    return (uint32_t)((sectors - FREE_SECTORS) * NEW_SECTOR_WORK * (all_ticks - ticks) / all_ticks);
}

static bool awaits_turn(const tw_world *world, const tw_entity *entity, tw_audience payer) {
    if (payer == TW_EVERYONE || payer == TW_NOBODY || entity->route->rounds) return false;
    uint64_t ticks_since_turn = (world->tick + payer) % TICKS_BETWEEN_TURNS;
    tw_point span = cells_to_go(world->map, entity);
    return world->tick - entity->route->asked_tick < ticks_since_turn &&
           tw_max(span.x, span.y) >= FAR_CELLS;
}

bool tw_route_budget_admits(const tw_world *world, const tw_entity *entity) {
    tw_audience payer = payer_of(world, entity);
    return tw_table_get_number(&world->routes->budget.spent, payer) < budget_of(world, payer) &&
           !awaits_turn(world, entity, payer);
}

/* New ground leaves no debt, and nor does a round that does not end its search: the one that does
 * pays for all. */
void tw_route_budget_charge(tw_world *world, const tw_entity *entity, tw_planning planning) {
    tw_route_budget *budget = &world->routes->budget;
    tw_audience payer = payer_of(world, entity);
    uint32_t ground = work_of_new_ground(world, entity);
    uint32_t owed = tw_table_get_number(&budget->spent, payer) + planning.work;
    uint32_t taken = TW_MIN(owed + planning.likely_work + ground, budget_of(world, payer));
    tw_table_put_number(&budget->spent, payer, TW_MAX(taken, planning.done ? owed : 0));
    if (ground && payer == TW_EVERYONE) budget->warming_ticks = TW_MAX(budget->warming_ticks, 1);
}

/* An instance waits for its first long search, unless that would tell of what fog hides. */
bool tw_route_budget_warm(tw_world *world) {
    bool waits = world->config.is_instance && !world->config.fog &&
                 !(world->routes && world->routes->budget.warming_ticks);
    if (waits || !ticks_to_warm(world->map)) return false;
    uint32_t *ticks = &tw_routes_of(world)->budget.warming_ticks;
    *ticks += *ticks < ticks_to_warm(world->map);
    return true;
}

void tw_route_budget_end_tick(tw_world *world) {
    tw_route_budget *budget = &world->routes->budget;
    tw_table unpaid = {0};
    for (size_t cursor = 0; tw_table_next(&budget->spent, &cursor);) {
        uint64_t payer = budget->spent.rows[cursor - 1].key;
        uint32_t spent = tw_table_get_number(&budget->spent, payer);
        if (spent > budget_of(world, payer))
            tw_table_put_number(&unpaid, payer, spent - budget_of(world, payer));
    }
    tw_table_clear(&budget->spent);
    budget->spent = unpaid;
}
