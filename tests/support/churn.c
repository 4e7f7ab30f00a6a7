#include "support/churn.h"

#include "support/test.h"
#include "world/edit.h"

static const char *const field_names[] = {"everyone", "guild", "owner", "nobody"};

void churn_define(tw_world *world, tw_shelf shelf, const char *name, const void *definition,
                  size_t size) {
    json_t *source = json_pack("{s:s}", "name", name);
    assert_ok(tw_catalog_put(&world->catalog, shelf, source, definition, size, &err));
    json_decref(source);
}

test_stage *churn_stage(uint64_t seed) {
    print_message("seed %d\n", (int)seed);
    tw_random random = {seed};
    tw_gait gait = (tw_gait)(seed % 3);
    tw_grid grid = {gait == TW_GAIT_SIDE ? TW_ORTHOGONAL : (tw_orientation)(seed / 3 % 4),
                    {seed % 4 ? 16 : 25, 16},
                    8,
                    seed & 1,
                    seed & 2};
    tw_map *map = test_random_map_on(grid, (tw_rect){-19, -23, 21, 18}, 8, &random);
    tw_world_config config = test_world_config();
    config.chunk_size = tw_random_between(&random, 4, 10);
    config.physics = test_physics(gait);
    test_stage *stage = stage_create(test_world(map, config));
    stage->near_units = 2 * TW_TILE_UNITS;

    static const char *const guild_names[CHURN_GUILDS] = {"Wolves", "Ravens", "Åkarna"};
    tw_guild_id id;
    for (size_t i = 0; i < CHURN_GUILDS; i++)
        assert_ok(tw_guilds_found(&stage->guilds, guild_names[i], &id, &err));
    for (tw_visibility to = 0; to <= TW_SHOWN_TO_NOBODY; to++)
        churn_define(stage->world, TW_FIELDS, field_names[to], &(tw_field_rule){.visibility = to},
                     sizeof(tw_field_rule));
    return stage;
}

static tw_point random_cell(const tw_world *world, tw_random *random) {
    return tw_rect_cell(world->map->cells,
                        tw_random_below(random, (uint32_t)tw_rect_area(world->map->cells)));
}

tw_point churn_place(const tw_world *world, tw_random *random) {
    return tw_grid_centre(&world->map->grid, random_cell(world, random));
}

tw_entity_id churn_spawn(tw_world *world, tw_entity_def def, tw_random *random) {
    def.position = churn_place(world, random);
    def.size.x = tw_random_between(random, 16, 500);
    def.size.y = tw_random_between(random, 16, 500);
    def.heading = test_random_heading(random);
    def.speed = tw_random_between(random, 0, 400);
    def.fixed = tw_random_below(random, 8) == 0;
    tw_entity *entity;
    tw_error blocked;
    return tw_entity_spawn(world, &def, &entity, &blocked) == TW_OK ? entity->id : 0;
}

void churn_edit(tw_world *world, tw_random *random) {
    tw_rect cells = tw_rect_at(random_cell(world, random));
    cells =
        tw_rect_intersect(world->map->cells, tw_rect_grow(cells, tw_random_between(random, 0, 3)));
    uint32_t gid = tw_random_below(random, 5) ? 0 : WALL_GID | TW_GID_FLIP_X;
    assert_ok(tw_edit_fill(world, tw_random_below(random, 3), cells, gid, &err));
}

void churn_field(tw_world *world, tw_entity *entity, tw_visibility visibility, tw_random *random) {
    uint32_t value = tw_random_below(random, 4);
    json_t *change =
        json_pack("{s:o}", field_names[visibility], value ? json_integer(value) : json_null());
    assert_ok(tw_fields_update(world, entity, change, &err));
    json_decref(change);
}

void churn_hinder(tw_world *world, tw_entity *entity, tw_random *random) {
    uint8_t ticks = (uint8_t)tw_random_between(random, 1, 9);
    uint32_t choice = tw_random_below(random, 3);
    if (choice == 0) tw_body_stun(&entity->body, ticks);
    if (choice == 1) tw_body_slow(&entity->body, (uint8_t)tw_random_below(random, 101), ticks);
    if (choice == 2)
        tw_body_push(&entity->body, &world->physics, test_random_heading(random), ticks);
    tw_entity_disturb(world, entity);
}

void churn_entity(tw_world *world, tw_entity *entity, tw_random *random) {
    tw_error blocked;
    switch (tw_random_below(random, 12)) {
    case 0: tw_entity_teleport(world, entity, churn_place(world, random), &blocked); break;
    case 1: tw_entity_set_speed(world, entity, tw_random_between(random, 0, 400)); break;
    case 2: churn_hinder(world, entity, random); break;
    case 3:
        tw_entity_set_status(world, entity, TW_STATUS_SLOWED, tw_random_below(random, 2));
        break;
    case 4:
        entity->max_health = tw_random_between(random, 1000, INT32_MAX);
        tw_entity_touch(world, entity, TW_CHANGED_MAX_HEALTH);
        break;
    case 5:
        entity->health = tw_random_between(random, 1, 1000);
        tw_entity_touch(world, entity, TW_CHANGED_HEALTH);
        break;
    case 6:
    case 7:
    case 8: churn_field(world, entity, (tw_visibility)tw_random_below(random, 4), random); break;
    default:
        tw_entity_steer(world, entity, test_random_heading(random));
        tw_entity_disturb(world, entity);
    }
}

void churn_post(tw_world *world, const tw_entity *entity, tw_random *random) {
    uint32_t choice = tw_random_below(random, 3);
    tw_recipients near = {.near = entity};
    if (choice == 0)
        tw_post_chat(world, near, &(tw_chat){TW_CHAT_LOCAL, entity->id, entity->name, "psst"});
    if (choice == 1) tw_post_custom(world, near, "wave", NULL);
    if (choice == 2)
        tw_post_deed(world, entity->body.position, entity->audience,
                     &(tw_deed){.actor = entity->id, .at = churn_place(world, random)});
}

void churn_client(test_seat *seat, tw_random *random) {
    uint32_t choice = tw_random_below(random, 30);
    uint64_t tick = seat->world->tick + tw_random_below(random, 4);
    if (choice == 0)
        tw_avatar_resync(seat->world, seat->avatar);
    else if (choice < 8)
        tw_avatar_request_check(seat->avatar);
    else if (choice < 11)
        tw_client_go(seat->client, churn_place(seat->world, random), tick, 0);
    else
        tw_client_steer(seat->client, test_random_heading(random), choice & 1, tick, 0);
}
