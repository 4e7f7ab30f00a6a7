#include "map/tiled/tiled.h"
#include "support/files.h"
#include "support/test.h"

#define SHEET "<tileset firstgid='1' name='t' tilecount='4'><image source='t.png'/></tileset>"
#define OBJECTS(objects) "<objectgroup name='o'>" objects "</objectgroup>"
#define PROPERTY(name, value) "<property name='" name "' value='" value "'/>"
#define PROPERTIES(list) "<properties>" list "</properties>"

static const char *map_file(const char *name, const char *attributes, const char *body) {
    return test_file(name, "<map width='2' height='1' tilewidth='16' tileheight='8' %s>\n%s</map>",
                     attributes, body);
}

static tw_map *read_file(const char *path) {
    tw_map *map = tw_map_create(path);
    assert_ok(tw_tiled_read(map, &err));
    return map;
}

static void assert_refused(const char *path, tw_status status, const char *part) {
    tw_map *map = tw_map_create(path);
    assert_fails(tw_tiled_read(map, &err), status, part);
    tw_map_destroy(map);
}

static const tw_property *find(tw_properties properties, const char *name) {
    const tw_property *property = tw_properties_find(properties, name);
    require(property, "no property %s", name);
    return property;
}

static void assert_value(tw_properties properties, const char *name, const char *value) {
    assert_string_equal(find(properties, name)->value, value);
}

TEST(test_tiled_reads_each_orientation) {
    tw_map *map = read_file(map_file(
        "m.tmx", "orientation='hexagonal' hexsidelength='6' staggeraxis='x' staggerindex='even'",
        ""));
    assert_true(map->grid.orientation == TW_HEXAGONAL && map->grid.hex_side_px == 6);
    assert_true(map->grid.stagger_x && map->grid.stagger_even);
    assert_string_equal(map->format, "Tiled XML");
    tw_map_destroy(map);

    map = read_file(map_file("m.tmx", "orientation='staggered' hexsidelength='6'", ""));
    assert_true(map->grid.orientation == TW_STAGGERED && map->grid.hex_side_px == 0);
    tw_map_destroy(map);

    map = read_file(map_file("m.tmx", "orientation='oblique' skewx='4' skewy='-2'", ""));
    assert_point(map->skew_px, 4, -2);
    tw_map_destroy(map);
}

TEST(test_tiled_errors_name_the_cause) {
    test_file("loop_a.tx", "<template><object template='loop_b.tx'/></template>");
    test_file("loop_b.tx", "<template><object template='./loop_a.tx'/></template>");
    test_file("empty.tx", "<template/>");
    static const struct {
        const char *attributes, *body;
        tw_status status;
        const char *part;
    } cases[] = {
        {"orientation='round'", "", TW_ERR_UNSUPPORTED, "unknown orientation \"round\""},
        {"orientation='staggered' staggeraxis='z'", "", TW_ERR_FORMAT, "expected y or x"},
        {"", OBJECTS("<object><star/></object>"), TW_ERR_UNSUPPORTED,
         "m.tmx:2: object has the unknown shape \"star\""},
        {"", OBJECTS("<object><polygon points='0,0 1;2'/></object>"), TW_ERR_FORMAT, "\"1;2\""},
        {"", OBJECTS("<object><polygon points='0,0 1,2,3'/></object>"), TW_ERR_FORMAT, "1,2,3"},
        {"", OBJECTS("<object x='1e300'/>"), TW_ERR_LIMIT, "x 1e+300"},
        {"", OBJECTS("<object visible='maybe'/>"), TW_ERR_FORMAT, "visible \"maybe\""},
        {"", OBJECTS("<object gid='1'/>"), TW_ERR_FORMAT, "tile 1, which is in no tileset"},
        {"", SHEET OBJECTS("<object gid='99999'/>"), TW_ERR_FORMAT, "in no tileset"},
        {"", OBJECTS("<object template='loop_a.tx'/>"), TW_ERR_FORMAT, "is in a cycle"},
        {"", OBJECTS("<object template='empty.tx'/>"), TW_ERR_FORMAT, "has no object"},
        {"", OBJECTS("<object template='m.tmx'/>"), TW_ERR_FORMAT, "is not a template"},
        {"", OBJECTS("<object template='gone.tx'/>"), TW_ERR_SYSTEM, "gone.tx: No such file"},
    };
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_refused(map_file("m.tmx", cases[i].attributes, cases[i].body), cases[i].status,
                       cases[i].part);
}

TEST(test_tiled_collections_keep_gaps_parts_frames_and_shapes) {
    test_file("sets/c.tsx",
              "<tileset name='c' tilewidth='40' tileheight='50' tilecount='2' columns='0' "
              "objectalignment='top'><tileoffset x='-3' y='4'/>"
              "<grid orientation='isometric' width='32' height='16'/>"
              "<tile id='9' type='tree' x='2' y='3' width='10' height='20'>"
              "<image source='a.png' width='40' height='50'/><objectgroup>"
              "<object template='gone.tx'/><object x='1'><polygon points='0,0 2.5,-1e1 3,3'/>"
              "</object></objectgroup></tile>"
              "<tile id='2'><image source='b.png' width='7' height='9'/>"
              "<animation><frame tileid='9' duration='120'/></animation></tile></tileset>");
    tw_map *map = read_file(map_file("m.tmx", "",
                                     "<tileset firstgid='5' source='sets/c.tsx'/>" OBJECTS(
                                         "<object gid='14'/><object gid='7' width='3'/>")));
    const tw_tileset *set = tw_map_tileset_of(map, 14);
    require(set && !tw_map_tileset_of(map, 6), "only listed tiles exist");
    assert_point(set->offset_px, -3, 4);
    assert_point(set->shape_grid_px, 32, 16);
    const tw_tile *tree = tw_tileset_tile(set, 9), *other = tw_tileset_tile(set, 2);
    assert_non_null(strstr(tree->image.path, "/sets/a.png"));
    assert_true(tree->image_part.right == 12 && tree->image_part.bottom == 23);
    assert_true(tree->shape_count == 1 && tree->shapes[0].points[1].y == -10);
    assert_true(other->frame_count == 1 && other->frames[0].duration_ms == 120);
    assert_int_equal(map->warnings.count, 1);
    assert_non_null(strstr(map->warnings.items[0], "gone.tx"));

    const tw_object *objects = map->layers.items[0].objects;
    assert_string_equal(objects[0].class_name, "tree");
    assert_true(objects[0].size.x == 10 && objects[0].size.y == 20);
    assert_true(objects[1].size.x == 3 && objects[1].size.y == 9);
    tw_map_destroy(map);
}

TEST(test_tiled_tiles_of_a_grown_image_load_with_a_warning) {
    tw_map *map = read_file(map_file(
        "m.tmx", "",
        SHEET "<tileset firstgid='9' name='old'><image source='o.png' width='16' height='8'/>"
              "</tileset><layer><data encoding='csv'>8,11</data></layer>"));
    assert_string_equal(tw_map_tileset_of(map, 8)->name, "t");
    assert_string_equal(tw_map_tileset_of(map, 11)->name, "old");
    assert_int_equal(map->warnings.count, 2);
    tw_map_destroy(map);
}

TEST(test_tiled_layers_keep_their_looks) {
    tw_map *map = read_file(
        map_file("m.tmx", "backgroundcolor='#102030'",
                 "<group name='g' offsetx='3' visible='0'><imagelayer name='sky' offsetx='0.5' "
                 "opacity='0.25' parallaxy='2' repeatx='1'><image source='s.png' trans='ff00ff'/>"
                 "</imagelayer></group>" OBJECTS("<object><text bold='1'>a\nb</text></object>")));
    const tw_layer *layers = map->layers.items, *sky = &layers[1];
    assert_string_equal(sky->path, "g/sky");
    assert_true(layers[0].hidden && !sky->hidden && sky->repeat_x && !sky->repeat_y);
    assert_true(sky->offset.x == 3.5 && sky->opacity == 0.25 && sky->parallax.y == 2);
    assert_string_equal(sky->image.transparent_color, "#ff00ff");
    assert_string_equal(layers[2].objects[0].text, "a\nb");
    assert_value(layers[2].objects[0].text_style, "bold", "1");
    tw_map_destroy(map);
}

TEST(test_tiled_templates_bring_only_the_tilesets_that_are_used) {
    static const char *const names[] = {"listed", "first", "second", "idle"};
    for (size_t i = 0; i < TW_COUNT(names); i++) {
        char name[32];
        snprintf(name, sizeof name, "%s.tsx", names[i]);
        test_file(name, "<tileset name='%s' tilecount='4'><image source='t.png'/></tileset>",
                  names[i]);
        snprintf(name, sizeof name, "parts/%s.tx", names[i]);
        test_file(name,
                  "<template><tileset firstgid='1' source='../%s.tsx'/><object name='n' x='9' "
                  "gid='2147483651' rotation='90' width='5' height='6'/></template>",
                  names[i]);
    }
    tw_map *map = read_file(map_file(
        "m.tmx", "",
        "<tileset firstgid='10' source='listed.tsx'/>" OBJECTS(
            "<object template='parts/idle.tx' gid='10' name='own' rotation='0'/>"
            "<object template='parts/first.tx'/><object template='parts/listed.tx'/>"
            "<object template='parts/second.tx'/><object template='parts/../parts/first.tx'/>")));
    assert_int_equal(map->tilesets.count, 3);
    for (size_t i = 0; i < 3; i++) assert_string_equal(map->tilesets.items[i].name, names[i]);
    const tw_object *objects = map->layers.items[0].objects;
    assert_string_equal(objects[0].name, "own");
    assert_true(objects[0].gid == 10 && objects[0].rotation == 0 && objects[0].size.y == 6);
    assert_true(objects[1].rotation == 90 && objects[1].position.x == 0);
    assert_int_equal(objects[1].gid, TW_GID_FLIP_X | (map->tilesets.items[1].first_gid + 2));
    assert_int_equal(objects[2].gid, TW_GID_FLIP_X | 12);
    assert_int_equal(objects[4].gid, objects[1].gid);
    tw_map_destroy(map);
}

static void write_project(const char *name) {
    test_file(
        name,
        "{\"propertyTypes\": ["
        "{\"name\": \"Door\", \"type\": \"class\", \"members\": ["
        " {\"name\": \"a\", \"value\": \"class\"}, {\"name\": \"b\", \"value\": \"class\"},"
        " {\"name\": \"c\", \"value\": \"class\"}, {\"name\": \"d\", \"value\": \"class\"},"
        " {\"name\": \"solid\", \"type\": \"bool\", \"value\": true}]},"
        "{\"name\": \"Lock\", \"type\": \"class\", \"useAs\": [\"property\"], \"members\": ["
        " {\"name\": \"tint\", \"type\": \"color\", \"value\": \"\"},"
        " {\"name\": \"key\", \"type\": \"class\", \"propertyType\": \"Key\","
        "  \"value\": {\"teeth\": 5}}]},"
        "{\"name\": \"Key\", \"type\": \"class\", \"members\": ["
        " {\"name\": \"teeth\", \"type\": \"int\", \"value\": 1},"
        " {\"name\": \"rust\", \"type\": \"float\", \"value\": 0.5},"
        " {\"name\": \"owner\", \"type\": \"object\", \"value\": 0}]},"
        "{\"name\": \"Loop\", \"type\": \"class\", \"members\": ["
        " {\"name\": \"x\", \"type\": \"class\", \"propertyType\": \"Loop\", \"value\": {}}]}]}");
}

TEST(test_tiled_properties_come_from_object_template_tile_then_class) {
    write_project("game/game.tiled-project");
    test_file("game/t.tsx", "<tileset name='t' class='Door' tilecount='1'><image source='t.png'/>"
                            "<tile id='0' type='Door'>" PROPERTIES(PROPERTY("a", "tile") PROPERTY(
                                "b", "tile") PROPERTY("c", "tile")) "</tile></tileset>");
    test_file("game/d.tx",
              "<template><tileset firstgid='1' source='t.tsx'/><object gid='1'>" PROPERTIES(
                  PROPERTY("a", "template") PROPERTY("b", "template")) "</object></template>");
    tw_map *map = read_file(
        map_file("game/maps/m.tmx", "class='Door'",
                 "<objectgroup class='Door'><object template='../d.tx'>" PROPERTIES(PROPERTY(
                     "a", "own")) "</object><object template='../d.tx' class='Lock'/>"
                                  "<object template='../d.tx'/><object template='../d.tx'/>"
                                  "</objectgroup>"));
    const tw_object *objects = map->layers.items[0].objects;
    assert_value(objects[0].properties, "a", "own");
    assert_value(objects[0].properties, "b", "template");
    assert_value(objects[0].properties, "c", "tile");
    assert_value(objects[0].properties, "d", "class");
    assert_int_equal(objects[0].properties.count, 5);
    assert_int_equal(objects[1].properties.count, 3); /* Lock is no class for objects. */
    assert_ptr_equal(objects[2].properties.items, objects[3].properties.items);
    assert_value(map->properties, "solid", "true");
    assert_value(map->layers.items[0].properties, "solid", "true");
    assert_value(map->tilesets.items[0].properties, "solid", "true");
    assert_value(map->tilesets.items[0].tiles[0].properties, "solid", "true");
    tw_map_destroy(map);

    assert_refused(map_file("game/m.tmx", "class='Loop'", ""), TW_ERR_FORMAT,
                   "game.tiled-project: class Loop contains itself");
}

TEST(test_tiled_class_values_take_defaults_and_types_from_the_project) {
    static const char json[] =
        "{\"type\": \"map\", \"width\": 1, \"height\": 1, \"tilewidth\": 8, \"tileheight\": 8,"
        "\"layers\": [], \"properties\": [{\"name\": \"locks\", \"type\": \"list\", \"value\": ["
        "{\"type\": \"class\", \"propertytype\": \"Lock\","
        " \"value\": {\"tint\": \"#ff0000\", \"key\": {\"owner\": 7}}}]}]}";
    write_project("game/game.tiled-project");
    tw_map *map = read_file(test_file("game/m.tmj", json));
    assert_string_equal(map->format, "Tiled JSON");
    tw_properties lock = find(map->properties, "locks")->members.items[0].members;
    assert_string_equal(find(lock, "tint")->type, "color");
    const tw_property *key = find(lock, "key");
    assert_string_equal(key->type_name, "Key");
    assert_value(key->members, "teeth", "5");
    assert_value(key->members, "rust", "0.5");
    assert_value(key->members, "owner", "7");
    assert_string_equal(find(key->members, "owner")->type, "object");
    assert_int_equal(map->warnings.count, 0);
    tw_map_destroy(map);

    map = read_file(test_file("alone.tmj", json));
    require(map->warnings.count == 1, "expected a warning");
    assert_non_null(strstr(map->warnings.items[0], "no .tiled-project"));
    tw_map_destroy(map);
}

TEST(test_tiled_object_types_of_old_projects_give_defaults) {
    test_file("old/p.tiled-project", "{\"objectTypesFile\": \"types.xml\"}");
    test_file("old/types.xml", "<objecttypes><objecttype name='Rock'><property name='solid' "
                               "type='bool' default='true'/></objecttype></objecttypes>");
    tw_map *map = read_file(map_file("old/m.tmx", "", OBJECTS("<object type='Rock'/>")));
    assert_value(map->layers.items[0].objects[0].properties, "solid", "true");
    tw_map_destroy(map);
}

TEST(test_tiled_a_class_that_doubles_at_each_level_is_refused) {
    char types[8192] = "";
    for (int level = 0, used = 0; level < 40; level++)
        used += snprintf(types + used, sizeof types - (size_t)used,
                         "{\"name\": \"C%d\", \"members\": ["
                         "{\"name\": \"a\", \"type\": \"class\", \"propertyType\": \"C%d\"},"
                         "{\"name\": \"b\", \"type\": \"class\", \"propertyType\": \"C%d\"}]},",
                         level, level + 1, level + 1);
    test_file("vast/p.tiled-project", "{\"propertyTypes\": [%s{}]}", types);
    assert_refused(map_file("vast/m.tmx", "class='C0'", ""), TW_ERR_LIMIT, "16384 values");
}

RUN_TESTS(cmocka_unit_test(test_tiled_reads_each_orientation),
          cmocka_unit_test(test_tiled_errors_name_the_cause),
          cmocka_unit_test(test_tiled_collections_keep_gaps_parts_frames_and_shapes),
          cmocka_unit_test(test_tiled_tiles_of_a_grown_image_load_with_a_warning),
          cmocka_unit_test(test_tiled_layers_keep_their_looks),
          cmocka_unit_test(test_tiled_templates_bring_only_the_tilesets_that_are_used),
          cmocka_unit_test(test_tiled_properties_come_from_object_template_tile_then_class),
          cmocka_unit_test(test_tiled_class_values_take_defaults_and_types_from_the_project),
          cmocka_unit_test(test_tiled_object_types_of_old_projects_give_defaults),
          cmocka_unit_test(test_tiled_a_class_that_doubles_at_each_level_is_refused))
