#include "support/contacts.h"

#include "base/text.h"
#include "map/projection.h"
#include "support/test.h"

static void write_down(test_listener *listener, char sign, const char *name) {
    size_t used = strlen(listener->text);
    tw_text_format(listener->text + used, sizeof listener->text - used, "%c%s ", sign, name);
}

static bool tell(void *context, const tw_happening *happening) {
    write_down(context, happening->hook == TW_ON_ENTER ? '+' : '-', happening->name);
    return true;
}

static void ask(void *context, const tw_happening *happening, tw_verdict *verdict) {
    test_listener *listener = context;
    write_down(listener, '?', happening->name);
    verdict->refused = listener->refuses;
}

void test_listen(tw_world *world, test_listener *listener) {
    world->hooks.referee =
        (tw_referee){.wanted = 1 << TW_ON_ENTER | 1 << TW_ON_EXIT | 1 << TW_CAN_TRAVEL,
                     .context = listener,
                     .tell = tell,
                     .ask = ask};
}

tw_world *test_open_world(int32_t side, tw_gait gait, test_listener *listener) {
    tw_world_config config = test_world_config();
    config.physics = test_physics(gait);
    tw_world *world =
        test_world(test_random_map((tw_rect){0, 0, side, side}, 0, &(tw_random){1}), config);
    if (listener) test_listen(world, listener);
    return world;
}

void test_hear(tw_world *world, int steps, const char *expected) {
    test_listener *listener = world->hooks.referee.context;
    test_steps(world, steps);
    tw_hooks_run(&world->hooks);
    assert_string_equal(listener->text, expected);
    listener->text[0] = '\0';
}

static tw_entity_id spawn(tw_world *world, tw_prefab prefab, tw_placement placement) {
    if (tw_point_is_zero(prefab.size)) prefab.size = (tw_point){TEST_BODY, TEST_BODY};
    prefab.fixed = prefab.speed == 0;
    tw_entity *entity;
    assert_ok(tw_prefab_spawn(world, &prefab, &placement, &entity, &err));
    return entity->id;
}

tw_entity_id test_add(tw_world *world, const char *name, tw_point at, tw_prefab prefab) {
    return spawn(world, prefab, (tw_placement){.position = at, .name = name});
}

tw_entity_id test_add_object(tw_world *world, tw_object object, tw_contact_traits traits) {
    const tw_layer *layer = &world->map->layers.items[GROUND_LAYER];
    tw_rect box = tw_map_object_box(world->map, layer, &object);
    tw_point middle = {(box.left + box.right) / 2, (box.top + box.bottom) / 2};
    return spawn(
        world, (tw_prefab){.contact = traits},
        (tw_placement){.position = middle, .name = object.name, .layer = layer, .object = &object});
}

tw_entity_id test_region(tw_world *world, const char *name, tw_point cell, tw_point tiles) {
    tw_contact_traits traits = {TW_COLLIDER_TRIGGER,
                                .extent = tw_point_scale(tiles, TW_TILE_UNITS)};
    return test_add(world, name, test_centre(cell.x, cell.y),
                    (tw_prefab){.hidden = true, .contact = traits});
}

void test_steer(tw_world *world, tw_entity_id id, int32_t x, int32_t y) {
    tw_entity_steer(world, tw_entity_get(world, id),
                    tw_point_scale((tw_point){x, y}, TW_HEADING_FULL));
}

void test_teleport(tw_world *world, tw_entity_id id, tw_point at) {
    assert_ok(tw_entity_teleport(world, tw_entity_get(world, id), at, &err));
}

tw_point test_position(const tw_world *world, tw_entity_id id) {
    return tw_entity_get(world, id)->body.position;
}
