#include "support/armies.h"

#include "support/test.h"
#include "world/edit.h"
#include "world/prefab.h"

void test_found_guilds(tw_guilds *guilds) {
    static const char *const names[TEST_ARMY_GUILDS] = {"Ash", "Birch", "Cedar"};
    for (size_t i = 0; i < TW_COUNT(names); i++)
        assert_ok(tw_guilds_found(guilds, names[i], &(tw_guild_id){0}, &err));
}

static tw_entity_id spawn(tw_world *world, tw_prefab prefab, tw_point cell, tw_guild_id guild) {
    prefab.size = (tw_point){TW_BIT_UNITS, TW_BIT_UNITS};
    tw_placement placement = {tw_grid_centre(&world->map->grid, cell), .guild = guild};
    tw_entity *entity;
    tw_error ignored;
    return tw_prefab_spawn(world, &prefab, &placement, &entity, &ignored) == TW_OK ? entity->id : 0;
}

tw_entity_id test_army(tw_world *world, tw_point cell, tw_guild_id guild) {
    tw_prefab army = {
        .head.text = "army", .speed = TEST_SPEED, .has_sight = true, .sight_steps = 2};
    return spawn(world, army, cell, guild);
}

tw_entity_id test_pass(tw_world *world, tw_point cell, int32_t steps, tw_guild_id guild) {
    tw_prefab pass = {.head.text = "pass",
                      .fixed = true,
                      .is_public = true,
                      .building = {.occupies = true, .pass = true, .steps = steps}};
    return spawn(world, pass, cell, guild);
}

tw_point test_any_cell(const tw_world *world, tw_random *random) {
    tw_rect cells = world->map->cells;
    return tw_rect_cell(cells, tw_random_below(random, (uint32_t)tw_rect_area(cells)));
}

static tw_entity *any_of(const tw_world *world, const char *kind, tw_random *random) {
    tw_found found = {0};
    TW_EACH (entity, &world->entities)
        if (entity->alive && strcmp(entity->kind, kind) == 0) tw_vec_push(&found, entity);
    tw_space_sort(&found);
    tw_entity *picked =
        found.count ? found.items[tw_random_below(random, (uint32_t)found.count)] : NULL;
    tw_vec_clear(&found);
    return picked;
}

static void meddle_with_army(tw_world *world, tw_entity *army, tw_point cell, tw_guild_id guild,
                             tw_random *random) {
    tw_error ignored;
    double speed = 1 + tw_random_below(random, 300) / 10.0;
    switch (tw_random_below(random, 24)) {
    case 0: tw_march_recall(world, army, &ignored); break;
    case 1: tw_march_halt(world, army, &ignored); break;
    case 2: tw_march_set_speed(world, army, speed, &ignored); break;
    case 3: tw_entity_set_guild(world, army, guild); break;
    case 4: tw_entity_set_status(world, army, TW_STATUS_HIDDEN, !army->audience); break;
    case 5: tw_entity_set_speed(world, army, tw_random_between(random, 1, 99)); break;
    case 6: tw_entity_remove(world, army); break;
    case 7:
        tw_entity_teleport(world, army, tw_grid_centre(&world->map->grid, cell), &ignored);
        break;
    default: tw_march_start(world, army, &(tw_march_order){cell, .speed = speed}, &ignored);
    }
}

void test_meddle(tw_world *world, tw_guilds *guilds, tw_random *random) {
    tw_point cell = test_any_cell(world, random);
    tw_guild_id guild = tw_random_below(random, TEST_ARMY_GUILDS + 1);
    uint32_t deed = tw_random_below(random, 32);
    tw_entity *entity = any_of(world, deed < 3 ? "pass" : "army", random);
    if (deed == 0) {
        test_pass(world, cell, (int32_t)tw_random_below(random, 2), guild);
    } else if (deed == 1 && entity) {
        tw_entity_set_guild(world, entity, guild);
    } else if (deed == 2 && entity && guild == 0) {
        tw_entity_remove(world, entity);
    } else if (deed == 3) {
        assert_ok(tw_guilds_tie(guilds, 1, 2 + guild % 2, guild < 2 ? TW_ALLY : TW_ENEMY, &err));
    } else if (deed >= 4 && deed < 9) {
        assert_ok(tw_edit_fill(world, WALL_LAYER, tw_rect_at(cell), deed < 7 ? WALL_GID : 0, &err));
    } else if (deed >= 9 && deed < 12) {
        test_army(world, cell, guild);
    } else if (deed >= 12 && entity) {
        meddle_with_army(world, entity, cell, guild, random);
    }
}
