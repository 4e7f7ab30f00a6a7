#include "map/identity.h"
#include "map/load.h"
#include "support/files.h"
#include "support/test.h"

static tw_map *load(const char *path) {
    tw_map *map;
    assert_ok(tw_map_load(path, &(tw_map_options){0}, &map, &err));
    return map;
}

static tw_map *tiled(const char *layers) {
    return load(test_file(
        "a.tmx", "<map width='1' height='1' tilewidth='8' tileheight='8'>%s</map>", layers));
}

/* Takes both maps. */
static ptrdiff_t follow(tw_map *from, size_t index, tw_map *to) {
    tw_layer_ref ref = tw_layer_ref_of(from, index);
    ptrdiff_t found = tw_layer_ref_find(&ref, to);
    free(ref.path);
    tw_map_destroy(from);
    tw_map_destroy(to);
    return found;
}

#define GROUP(id, name) "<group id='" #id "' name='" #name "'/>"

TEST(test_identity_of_a_layer_is_its_id_and_then_its_path) {
    const char *two = GROUP(1, a) GROUP(2, b);
    assert_int_equal(follow(tiled(two), 0, tiled(GROUP(2, a) GROUP(1, b))), 1);
    assert_int_equal(follow(tiled(two), 0, tiled(GROUP(2, b) GROUP(7, a))), 1);
    assert_int_equal(follow(tiled(two), 0, tiled("<objectgroup id='1' name='a'/>")), -1);
    assert_int_equal(follow(tiled(two), 0, tiled(GROUP(1, b) GROUP(1, a))), 1);
    assert_int_equal(
        follow(tiled(GROUP(1, a) GROUP(1, a)), 1, tiled(GROUP(1, b) GROUP(0, a) GROUP(0, a))), 2);
}

static tw_map *ldtk(const char *name) {
    return load(test_file(
        "a.ldtk",
        "{\"jsonVersion\":\"1.5.3\",\"defaultGridSize\":8,\"defs\":{\"tilesets\":[],\"layers\":[{"
        "\"uid\":5,\"identifier\":\"%s\",\"__type\":\"IntGrid\",\"type\":\"IntGrid\",\"gridSize\":"
        "8,"
        "\"intGridValues\":[{\"value\":1}]}]},\"levels\":[{\"identifier\":\"L\",\"worldX\":0,"
        "\"worldY\":0,\"pxWid\":8,\"pxHei\":8,\"layerInstances\":[{\"__identifier\":\"%s\","
        "\"__type\":\"IntGrid\",\"layerDefUid\":5,\"__cWid\":1,\"__cHei\":1,\"__gridSize\":8,"
        "\"intGridCsv\":[1]}]}]}",
        name, name));
}

TEST(test_identity_of_an_ldtk_layer_outlasts_its_name) {
    tw_map *old = ldtk("Walls");
    size_t index;
    assert_ok(tw_map_find_layer(old, "Walls", &index, &err));
    assert_int_equal(follow(old, index, ldtk("Rock")), index);
}

RUN_TESTS(cmocka_unit_test(test_identity_of_a_layer_is_its_id_and_then_its_path),
          cmocka_unit_test(test_identity_of_an_ldtk_layer_outlasts_its_name))
