#include "base/text.h"
#include "map/load.h"
#include "map/walls/collision.h"
#include "map/walls/solidity.h"
#include "support/files.h"
#include "support/test.h"

#include <jansson.h>

#define SET(name, value) "<properties><property name='" name "' value='" value "'/></properties>"
#define TILE(attributes, body) "<tile id='0' " attributes ">" body "</tile>"
#define DRAWN(objects) "<objectgroup>" objects "</objectgroup>"
#define LAYER(name, body, gid)                                                                     \
    "<layer name='" name "'>" body "<data encoding='csv'>" gid "</data></layer>"
#define OBJECTS(name, body) "<objectgroup name='" name "'>" body "</objectgroup>"
#define QUARTER "<object width='8' height='8'/>"
#define GROUND LAYER("ground", "", "1")
#define WALLS LAYER("Walls", "", "1")

/* The map is one cell, with a wall bit to each pixel. */
typedef struct {
    const char *tiles, *layers;
    int bits; /* How many are set, and the box around them. */
    tw_rect box;
} example;

#define FULL                                                                                       \
    256, {                                                                                         \
        0, 0, 16, 16                                                                               \
    }
#define FREE                                                                                       \
    0, {                                                                                           \
        0                                                                                          \
    }
#define TOP_LEFT                                                                                   \
    64, {                                                                                          \
        0, 0, 8, 8                                                                                 \
    }

static const char *map_file(const char *tiles, const char *layers) {
    return test_file("m.tmx",
                     "<map width='1' height='1' tilewidth='16' tileheight='16'><tileset "
                     "firstgid='1' name='t' tilecount='4' tilewidth='16' tileheight='16'><image "
                     "source='t.png'/>%s</tileset>%s</map>",
                     tiles, layers);
}

static void check(const example *examples, size_t count, tw_plane plane, tw_map_options options) {
    for (const example *e = examples; e < examples + count; e++) {
        tw_map *map;
        assert_ok(tw_map_load(map_file(e->tiles, e->layers), &options, &map, &err));
        tw_sheet sheet = tw_collision_sheet(map, (tw_rect){0, 0, 1, 1});
        int bits = 0;
        tw_rect box = {0};
        for (int32_t i = 0; i < 256; i++) {
            if (!(tw_sheet_mask(&sheet, 0)->rows[plane][i / 16] >> i % 16 & 1)) continue;
            bits++;
            box = tw_rect_union(box, tw_rect_at((tw_point){i % 16, i / 16}));
        }
        require(bits == e->bits && memcmp(&box, &e->box, sizeof box) == 0,
                "%s %s: %d bits, from %d,%d to %d,%d", e->tiles, e->layers, bits, box.left, box.top,
                box.right, box.bottom);
        assert_true(!bits || tw_solidity_any(map));
        tw_sheet_clear(&sheet);
        tw_map_destroy(map);
    }
}

#define CHECK(plane, options, ...)                                                                 \
    do {                                                                                           \
        static const example examples[] = {__VA_ARGS__};                                           \
        check(examples, TW_COUNT(examples), plane, options);                                       \
    } while (0)

static const tw_map_options defaults = {0};

TEST(test_solidity_a_tile_overrules_its_layer_unless_that_is_switched_off) {
    CHECK(TW_PLANE_SOLID, defaults, {"", GROUND, FREE}, {"", WALLS, FULL},
          {"", "<group name='solid'>" GROUND "</group>", FULL},
          {TILE("", SET("Collides", "true")), GROUND, FULL},
          {TILE("", SET("solid", "false")), WALLS, FREE}, {TILE("type='None'", ""), WALLS, FREE},
          {TILE("", SET("collision", "solid")), GROUND, FULL},
          {TILE("", DRAWN(QUARTER)), WALLS, TOP_LEFT},
          {TILE("", SET("solid", "true") DRAWN(QUARTER)), GROUND, TOP_LEFT},
          {TILE("", SET("solid", "false") DRAWN(QUARTER)), GROUND, FREE},
          {TILE("", DRAWN("<object x='3' y='3'><point/></object>")), GROUND, FREE},
          {TILE("type='solid'", ""), LAYER("roof", SET("solid", "false"), "1"), FREE},
          {TILE("type='solid'", ""), LAYER("no collision", "", "1"), FREE});
}

TEST(test_solidity_shapes_follow_flips) {
    CHECK(TW_PLANE_SOLID, defaults, {TILE("type='slope_r'", ""), GROUND, 136, {0, 0, 16, 16}},
          {TILE("type='slope_l'", ""), GROUND, 136, {0, 0, 16, 16}},
          {TILE("", SET("shape", "slope_r_low")), GROUND, 65, {0, 8, 16, 16}},
          {TILE("type='slope_l_low'", ""), GROUND, 65, {0, 8, 16, 16}},
          {TILE("type='slope_r_high'", ""), GROUND, 192, {0, 0, 16, 16}},
          {TILE("type='slope_l_high'", ""), GROUND, 192, {0, 0, 16, 16}},
          {TILE("type='slope_r_low'", ""), LAYER("a", "", "1073741825"), 65, {0, 0, 16, 8}},
          {TILE("type='slope_r_low'", ""), LAYER("a", "", "536870913"), 65, {8, 0, 16, 16}},
          {TILE("", DRAWN(QUARTER)), LAYER("a", "", "2147483649"), 64, {8, 0, 16, 8}});
}

/* Half a cell to the left, only the right half of a slope is on the map. */
#define RIGHT_HALF "<group offsetx='-8'>" GROUND "</group>"

TEST(test_solidity_slopes_rise_towards_their_letter) {
    CHECK(TW_PLANE_SOLID, defaults, {TILE("type='slope_r'", ""), RIGHT_HALF, 100, {0, 0, 8, 16}},
          {TILE("type='slope_l'", ""), RIGHT_HALF, 36, {0, 8, 8, 16}},
          {TILE("type='slope_r_low'", ""), RIGHT_HALF, 48, {0, 8, 8, 16}},
          {TILE("type='slope_l_low'", ""), RIGHT_HALF, 17, {0, 12, 8, 16}},
          {TILE("type='slope_r_high'", ""), RIGHT_HALF, 112, {0, 0, 8, 16}},
          {TILE("type='slope_l_high'", ""), RIGHT_HALF, 80, {0, 4, 8, 16}});
}

TEST(test_solidity_objects_are_walls_in_every_shape) {
    CHECK(
        TW_PLANE_SOLID, defaults, {"", OBJECTS("things", QUARTER), FREE},
        {"", OBJECTS("walls", QUARTER), TOP_LEFT},
        {"", OBJECTS("a", "<object type='Collision' width='8' height='8'/>"), TOP_LEFT},
        {"", OBJECTS("a", "<object width='8' height='8'>" SET("solid", "1") "</object>"), TOP_LEFT},
        {"", OBJECTS("walls", "<object width='8' height='8'>" SET("solid", "0") "</object>"), FREE},
        {"", OBJECTS("walls", "<object name='Spawn' width='8' height='8'/><object x='4' y='4'/>"),
         FREE},
        {"",
         OBJECTS("walls", "<object x='8' width='8' height='4' rotation='90'/>"),
         32,
         {4, 0, 8, 8}},
        {"",
         OBJECTS("walls", "<object width='16' height='16'><ellipse/></object>"),
         208,
         {0, 0, 16, 16}},
        {"",
         OBJECTS("walls", "<object width='16' height='4'><capsule/></object>"),
         60,
         {0, 0, 16, 4}},
        {"",
         OBJECTS("walls", "<object y='5'><polyline points='2,0 9,0'/></object>"),
         7,
         {2, 5, 9, 6}},
        {"", OBJECTS("walls", "<object x='3' y='3' width='.1' height='.1'/>"), 1, {3, 3, 4, 4}},
        {"", OBJECTS("walls", "<object x='-1e11' y='-1e11' width='9e11' height='9e11'/>"), FULL},
        {"", OBJECTS("walls", "<object gid='1' y='8' width='8' height='8'/>"), TOP_LEFT},
        {"", OBJECTS("a", "<object gid='1' y='8' width='8' height='8'/>"), FREE},
        {TILE("", DRAWN(QUARTER)),
         OBJECTS("a", "<object gid='1' y='16' width='8' height='8'/>"),
         16,
         {0, 8, 4, 12}});
}

#define NAMED(name, inside) "<object name='" name "' width='8' height='8'>" inside "</object>"

TEST(test_solidity_a_usual_name_exempts_only_what_players_start_at) {
    CHECK(TW_PLANE_SOLID, defaults, {"", OBJECTS("walls", NAMED("Start", "")), FREE},
          {"", OBJECTS("walls", "<object type='player' width='8' height='8'/>"), FREE},
          {"", OBJECTS("walls", NAMED("Start", "") "<object name='spawn'/>"), TOP_LEFT},
          {"", OBJECTS("a", NAMED("Start", SET("solid", "1"))), TOP_LEFT},
          {TILE("", DRAWN(NAMED("player", ""))), GROUND, TOP_LEFT});
}

#define PLATFORM TILE("type='one_way'", "")
#define GLASS TILE("", SET("transparent", "true"))

TEST(test_solidity_platforms_and_glass_have_their_own_planes) {
    CHECK(TW_PLANE_ONE_WAY, defaults, {PLATFORM, WALLS, 16, {0, 0, 16, 1}},
          {"", LAYER("a", SET("one_way", "true"), "1"), 16, {0, 0, 16, 1}},
          {TILE("type='solid'", ""), LAYER("a", SET("one_way", "true"), "1"), FREE},
          {TILE("type='one_way'", DRAWN(QUARTER)), GROUND, 8, {0, 0, 8, 1}},
          {"",
           OBJECTS("a", "<object y='4' width='8' height='8'>" SET("one_way", "true") "</object>"),
           8,
           {0, 4, 8, 5}});
    CHECK(TW_PLANE_SOLID, defaults, {PLATFORM, WALLS, FREE}, {GLASS, WALLS, FULL},
          {GLASS, GROUND, FREE});
    CHECK(TW_PLANE_SIGHT, defaults, {"", WALLS, FULL}, {PLATFORM, WALLS, FREE},
          {GLASS, WALLS, FREE}, {"", LAYER("walls", SET("transparent", "true"), "1"), FREE},
          {"", OBJECTS("walls", SET("transparent", "true") QUARTER), FREE});
}

TEST(test_solidity_settings_name_layers_and_tiles) {
    json_t *names = json_pack("[s]", "G/ground"), *gids = json_pack("[i]", 1);
    tw_map_options layers = {.collision_layers = names}, tiles = {.collision_tiles = gids};
    CHECK(TW_PLANE_SOLID, layers, {"", "<group name='g'>" GROUND "</group>", FULL},
          {"", WALLS "<group name='g'>" LAYER("ground", "", "0") "</group>", FREE},
          {TILE("type='solid'", ""), WALLS "<group name='g'>" LAYER("ground", "", "0") "</group>",
           FULL});
    CHECK(TW_PLANE_SOLID, tiles, {"", GROUND, FULL}, {"", LAYER("a", "", "2"), FREE},
          {TILE("", DRAWN(QUARTER)), GROUND, FULL});
    tw_map *map;
    assert_fails(tw_map_load(map_file("", GROUND), &layers, &map, &err), TW_ERR_NOT_FOUND,
                 "no such layer; the nearest is \"ground\"");
    json_decref(names);
    json_decref(gids);
}

static void append(void *context, const char *what, const char *rule) {
    char *text = context;
    tw_text_format(text + strlen(text), 512 - strlen(text), "%s: %s\n", what, rule);
}

TEST(test_solidity_explains_each_rule_that_applies) {
    tw_map *map;
    const char *path = map_file(
        PLATFORM, GROUND WALLS OBJECTS("a", "<object type='collision' width='8' height='8'/>"));
    assert_ok(tw_map_load(path, &defaults, &map, &err));
    char text[512] = "";
    tw_solidity_explain(map, append, text);
    assert_string_equal(text, "layer \"Walls\": its name contains \"wall\"\n"
                              "1 tile of tileset \"t\": a class or property names a shape\n"
                              "1 object of layer \"a\": the class is \"collision\"\n");
    tw_map_destroy(map);
    assert_ok(tw_map_load(map_file(PLATFORM, LAYER("walls", "", "0")), &defaults, &map, &err));
    assert_false(tw_solidity_any(map));
    tw_map_destroy(map);
}

TEST(test_solidity_every_property_has_the_same_words_for_false) {
    CHECK(TW_PLANE_SOLID, ((tw_map_options){.collision_property = "c"}),
          {TILE("", SET("c", "")), GROUND, FULL}, {TILE("", SET("c", "yes")), GROUND, FULL},
          {TILE("", SET("c", "No")), GROUND, FREE}, {TILE("", SET("c", "0")), GROUND, FREE},
          {TILE("", SET("solid", "No")), WALLS, FREE}, {TILE("", SET("solid", "")), WALLS, FULL});
}

RUN_TESTS(cmocka_unit_test(test_solidity_a_tile_overrules_its_layer_unless_that_is_switched_off),
          cmocka_unit_test(test_solidity_shapes_follow_flips),
          cmocka_unit_test(test_solidity_slopes_rise_towards_their_letter),
          cmocka_unit_test(test_solidity_objects_are_walls_in_every_shape),
          cmocka_unit_test(test_solidity_a_usual_name_exempts_only_what_players_start_at),
          cmocka_unit_test(test_solidity_every_property_has_the_same_words_for_false),
          cmocka_unit_test(test_solidity_platforms_and_glass_have_their_own_planes),
          cmocka_unit_test(test_solidity_settings_name_layers_and_tiles),
          cmocka_unit_test(test_solidity_explains_each_rule_that_applies))
