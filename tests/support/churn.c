#include "support/churn.h"

#include "support/test.h"
#include "world/combat/health.h"
#include "world/edit.h"
#include "world/march/march.h"

static const char *const field_names[] = {"everyone", "guild", "owner", "nobody"};

void churn_define(tw_world *world, tw_shelf shelf, const char *name, const void *definition,
                  size_t size) {
    json_t *source = json_pack("{s:s}", "name", name);
    assert_ok(tw_catalog_put(&world->catalog, shelf, source, definition, size, &err));
    json_decref(source);
}

/* One of each kind for enemies, and then the same for allies. */
static const char *const ability_names[] = {"slash", "bolt", "nova", "prod", "dart", "quake"};
enum { ABILITY_KINDS = 3 };

static tw_combat_traits fighter(void) {
    tw_combat_traits traits = {.health = 100, .regeneration = 5, .corpse_ticks = 6};
    for (size_t i = 0; i < TW_COUNT(ability_names); i++)
        traits.abilities[traits.ability_count++] = tw_name_of(ability_names[i]);
    return traits;
}

static void define_fighting(tw_world *world) {
    for (uint32_t i = 0; i < TW_COUNT(ability_names); i++) {
        tw_ability_kind kind = (tw_ability_kind)(i % ABILITY_KINDS);
        tw_ability ability = {
            .kind = kind,
            .range = 12 * TW_TILE_UNITS,
            .radius = kind == TW_MELEE ? 0 : 3 * TW_TILE_UNITS,
            .speed = kind == TW_PROJECTILE ? TW_TILE_UNITS : 0,
            .cooldown_ticks = 10,
            .hits = i < ABILITY_KINDS ? TW_HITS_ENEMY : TW_HITS_ALLY,
            .max_targets = 2,
            .damage = 20,
            .effects = {kind == TW_MELEE ? 2 : 0, 5, 40, kind == TW_AREA ? TW_TILE_UNITS : 0}};
        churn_define(world, TW_ABILITIES, ability_names[i], &ability, sizeof ability);
    }
    tw_prefab player = {.size = {TEST_BODY, TEST_BODY},
                        .speed = TEST_SPEED,
                        .has_sight = true,
                        .sight_steps = CHURN_PLAYER_SIGHT,
                        .combat = fighter()};
    churn_define(world, TW_PREFABS, "player", &player, sizeof player);
    world->strangers = TW_ENEMY;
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
    define_fighting(stage->world);
    return stage;
}

tw_point churn_cell(const tw_world *world, tw_random *random) {
    return tw_rect_cell(world->map->cells,
                        tw_random_below(random, (uint32_t)tw_rect_area(world->map->cells)));
}

tw_point churn_place(const tw_world *world, tw_random *random) {
    return tw_grid_centre(&world->map->grid, churn_cell(world, random));
}

tw_prefab churn_prefab(tw_random *random) {
    tw_prefab prefab = {.head.text = "npc"};
    prefab.size.x = tw_random_between(random, 16, 500);
    prefab.size.y = tw_random_between(random, 16, 500);
    prefab.speed = tw_random_between(random, 0, 400);
    uint32_t choice = tw_random_below(random, 8);
    prefab.fixed = choice == 0;
    if (choice < 6) prefab.combat = fighter();
    if (choice == 1 || choice == 2)
        prefab.monster.temper =
            (tw_temper){3 * TW_TILE_UNITS, 6 * TW_TILE_UNITS, 9 * TW_TILE_UNITS, 9};
    if (choice == 0 || choice == 5) prefab.contact.collider = TW_COLLIDER_BLOCK;
    prefab.has_sight = true;
    prefab.sight_steps = (int16_t)(prefab.speed % 7);
    prefab.is_public = prefab.size.x % 8 == 0;
    return prefab;
}

tw_entity_id churn_spawn(tw_world *world, tw_prefab prefab, tw_placement placement,
                         tw_random *random) {
    placement.position = churn_place(world, random);
    placement.heading = test_random_heading(random);
    tw_entity *entity;
    tw_error blocked;
    return tw_prefab_spawn(world, &prefab, &placement, &entity, &blocked) == TW_OK ? entity->id : 0;
}

tw_entity_id churn_neighbour(const tw_world *world, const tw_entity *viewer, tw_guild_id guild) {
    tw_entity_id nearest = 0;
    uint64_t least = UINT64_MAX;
    TW_EACH (entity, &world->entities) {
        if (!entity->fighter || entity == viewer || !tw_entity_sees(viewer, entity)) continue;
        uint64_t distance = tw_distance_squared(entity->body.position, viewer->body.position);
        if ((guild && entity->guild != guild) || distance > least ||
            (distance == least && entity->id > nearest))
            continue;
        least = distance;
        nearest = entity->id;
    }
    return nearest;
}

void churn_attack(tw_world *world, tw_entity *actor, tw_entity_id target, bool on_allies,
                  tw_random *random) {
    uint32_t number = tw_random_below(random, ABILITY_KINDS) + (on_allies ? ABILITY_KINDS : 0);
    tw_combat_act(world, actor,
                  &(tw_action){tw_name_of(ability_names[number]), target, actor->body.position});
}

void churn_edit(tw_world *world, tw_random *random) {
    tw_rect cells = tw_rect_at(churn_cell(world, random));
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
    case 3: tw_health_damage(world, entity, tw_random_between(random, 1, 60), NULL, NULL); break;
    case 4:
        if (entity->fighter)
            tw_health_set(world, entity, 50, tw_random_between(random, 50, INT32_MAX));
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
        tw_post_deed(world, tw_march_position(world, entity), entity->audience,
                     &(tw_deed){.actor = entity->id, .at = churn_place(world, random)});
}

void churn_client(test_seat *seat, tw_random *random) {
    uint32_t choice = tw_random_below(random, 30);
    uint64_t tick = seat->world->tick + tw_random_below(random, 4);
    tw_client_action action = {.number = tw_random_below(random, ABILITY_KINDS),
                               .aim = churn_place(seat->world, random),
                               .seen_tick = seat->world->tick - choice % 3};
    if (choice & 1) action.target = churn_neighbour(seat->world, stage_body(seat), 0);
    if (choice == 0)
        tw_avatar_resync(seat->world, seat->avatar);
    else if (choice < 8)
        tw_avatar_request_check(seat->avatar);
    else if (choice < 16)
        tw_client_act(seat->client, &action, 0);
    else if (choice < 19)
        tw_client_go(seat->client, churn_place(seat->world, random), tick, 0);
    else
        tw_client_steer(seat->client, test_random_heading(random), choice & 1, tick, 0);
}
