#include "map/load.h"
#include "map/spawn.h"
#include "map/walls/collision.h"
#include "support/files.h"
#include "support/test.h"

#define PLAIN "AQAAAAAAAAACAACAAwAAUAAAAAAEAAAA"
#define ZLIB "eJxjZIAAJgaGBmYGhgAQmwWIAQnUANs="
#define GZIP "H4sIAAAAAAACA2NkgAAmBoYGZgaGABCbBYgBoquAjxgAAAA="
#define TILESET "<tileset firstgid='1' name='t' tilecount='4'><image source='t.png'/></tileset>"
#define CSV(name, cells) "<layer name='" name "'><data encoding='csv'>" cells "</data></layer>"

/* A map of 3 by 2 cells, whose body starts on line 3. */
static const char *map_file(const char *body) {
    return test_file("m.tmx",
                     "<?xml version='1.0'?>\n<map orientation='orthogonal' width='3' height='2' "
                     "tilewidth='16' tileheight='16'>" TILESET "\n%s</map>",
                     body);
}

static const char *data_file(const char *attributes, const char *data) {
    char body[512];
    snprintf(body, sizeof body, "<layer name='a' width='3' height='2'><data %s>%s</data></layer>",
             attributes, data);
    return map_file(body);
}

static tw_map *load(const char *path) {
    tw_map *map;
    assert_ok(tw_map_load(path, &(tw_map_options){0}, &map, &err));
    return map;
}

static void assert_refused(const char *path, tw_status status, const char *part) {
    tw_map *map;
    assert_fails(tw_map_load(path, &(tw_map_options){0}, &map, &err), status, part);
}

TEST(test_tmx_encodings_all_give_the_same_cells) {
    static const char *const forms[][2] = {
        {"encoding='csv'", "\r\n1,0,2147483650,\r\n1342177283, 0 ,4\r\n"},
        {"encoding='csv'", "1,268435456,2147483650\n1342177283,0,4,"},
        {"encoding='base64'", "\n  " PLAIN "\n"},
        {"encoding='base64' compression='zlib'", ZLIB},
        {"encoding='base64' compression='gzip'", "<![CDATA[" GZIP "]]>"},
        {"", "<tile gid='1'/><tile/><tile gid='2147483650'/>\n<tile gid='1342177283'/><tile "
             "gid='0'/><tile gid='4'/>"}};
    const uint32_t expected[] = {1, 0, TW_GID_FLIP_X | 2, TW_GID_FLIP_Y | TW_GID_TURN_HEX | 3,
                                 0, 4};
    for (size_t i = 0; i < TW_COUNT(forms); i++) {
        tw_map *map = load(data_file(forms[i][0], forms[i][1]));
        uint32_t gids[6];
        tw_tiles_read(map->layers.items[0].tiles, map->cells, gids);
        assert_memory_equal(gids, expected, sizeof expected);
        tw_map_destroy(map);
    }
}

TEST(test_tmx_errors_name_the_line_and_cause) {
    static const char *const cases[][3] = {
        {"encoding='csv'", "1,1,1,1,1", "m.tmx:3: layer \"a\" has 5 cells, expected 6"},
        {"encoding='csv'", "1,1,1,1,1,1,1", "m.tmx:3: layer \"a\" has 7 cells, expected 6"},
        {"encoding='csv'", "1,1,1,\n1,5,1",
         "m.tmx:3: layer \"a\" has tile 5 at cell 1,1, which is in no tileset"},
        {"encoding='csv'", "\n1,1,1,\n1,x,1", "m.tmx:5: layer \"a\" has 'x'"},
        {"encoding='csv'", "1,1,,1,1,1,1", "two commas"},
        {"encoding='csv'", "1,1 1,1,1,1", "no comma before 1"},
        {"encoding='csv'", "1,1,4294967296,1,1,1", "gid over 4294967295"},
        {"encoding='base64'", "AQAAAAE=", "middle of a cell"},
        {"encoding='base64' compression='zlib'", PLAIN, "damaged compressed data"},
        {"encoding='base64' compression='zlib'", "eJxjZGBgAGEm", "cut short"},
        {"", "1,1,1,1,1,1", "no encoding"},
        {"encoding='csv'", "</layer>", "m.tmx:3: not valid XML"}};
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_refused(data_file(cases[i][0], cases[i][1]), TW_ERR_FORMAT, cases[i][2]);
    assert_refused(data_file("encoding='base64' compression='lzma'", ""), TW_ERR_UNSUPPORTED,
                   "\"lzma\"");
    assert_refused(map_file("<objectgroup><object gid='99999999'/></objectgroup>"), TW_ERR_FORMAT,
                   "m.tmx:3: object has tile 99999999");
    assert_refused(map_file("<objectgroup><object x='nan'/></objectgroup>"), TW_ERR_FORMAT,
                   "not a number");
    assert_refused(map_file("<tileset firstgid='9' source='gone.tsx'/>"), TW_ERR_SYSTEM,
                   "gone.tsx: No such file");
    assert_refused(test_file("cut.tmx", "<map width='1'><layer>"), TW_ERR_FORMAT, "cut short");
}

TEST(test_tmx_hostile_files_are_refused) {
    assert_refused(test_file("e.tmx", "<!DOCTYPE map [<!ENTITY a 'b'>]><map>&a;</map>"),
                   TW_ERR_UNSUPPORTED, "entity");
    assert_refused(map_file("<layer width='65536' height='65536'><data/></layer>"), TW_ERR_LIMIT,
                   "limit");
    assert_refused(map_file("<tileset firstgid='9' source='.'/>"), TW_ERR_SYSTEM,
                   "not a regular file");
    char deep[8 * 100 + 1] = "";
    for (size_t i = 0; i < 100; i++) memcpy(deep + 8 * i, "<group>\n", 9);
    assert_refused(map_file(deep), TW_ERR_LIMIT, "nest deeper");
}

TEST(test_tmx_reads_external_tilesets_objects_and_properties) {
    test_file("sets/more.tsx",
              "<tileset name='more' tilewidth='8' tileheight='8'>"
              "<tile id='40' class='door'><image source='d.png'/></tile></tileset>");
    tw_map *map = load(map_file(
        "<tileset firstgid='5' source='sets\\more.tsx'/><properties><property "
        "name='Q&amp;A'>two\nlines</property></properties>"
        "<group name='g' offsetx='4'><objectgroup name='o' offsetx='1.5'>"
        "<object name='d' type='gate' gid='2147483693' x='1e1' y='-2.5'/></objectgroup>" CSV(
            "a", "45,0,0,0,0,0") "</group>"));
    assert_string_equal(tw_properties_find(map->properties, "q&a")->value, "two\nlines");
    assert_string_equal(tw_tileset_tile(tw_map_tileset_of(map, 45), 40)->class_name, "door");
    assert_null(tw_map_tileset_of(map, 44));
    const tw_layer *objects = &map->layers.items[1];
    assert_true(objects->offset.x == 5.5 && objects->objects[0].position.x == 10);
    assert_string_equal(objects->objects[0].class_name, "gate");
    size_t index = 0;
    assert_ok(tw_map_find_layer(map, "g/a", &index, &err));
    assert_int_equal(index, 2);
    assert_ok(tw_map_find_layer(map, "#2", &index, &err));
    assert_fails(tw_map_find_layer(map, "b", &index, &err), TW_ERR_NOT_FOUND, "it has #2 \"g/a\"");
    tw_map_destroy(map);
}

TEST(test_tmx_infinite_maps_keep_negative_cells) {
    tw_map *map = load(test_file(
        "i.tmx",
        "<!DOCTYPE map SYSTEM 'map.dtd'><map infinite='1' tilewidth='8' tileheight='8'>" TILESET
        "<layer><data encoding='csv'><chunk x='-2' y='-1' width='2' height='1'>0,3</chunk>"
        "<chunk x='900000' y='4' width='1' height='1'>2</chunk></data></layer></map>"));
    assert_int_equal(tw_tiles_get(map->layers.items[0].tiles, (tw_point){-1, -1}), 3);
    assert_memory_equal(&map->cells, (&(tw_rect){-1, -1, 900001, 5}), sizeof(tw_rect));
    tw_map_destroy(map);
}

TEST(test_tmx_layers_longer_than_the_parser_would_hold_load) {
    enum { SIDE = 1900 }; /* Over 10 MB of text. */
    char *cells = tw_alloc(3 * SIDE * SIDE + 1, 1);
    for (size_t i = 0; i < SIDE * SIDE; i++) memcpy(cells + 3 * i, i % 7 ? "12," : "34,", 4);
    tw_map *map = load(test_file("big.tmx",
                                 "<map width='%d' height='%d' tilewidth='8' tileheight='8'>"
                                 "<tileset firstgid='1'><image/></tileset>" CSV("a", "%s") "</map>",
                                 SIDE, SIDE, cells));
    for (uint32_t i = 0; i < SIDE * SIDE; i += 997)
        assert_int_equal(tw_tiles_get(map->layers.items[0].tiles, tw_rect_cell(map->cells, i)),
                         i % 7 ? 12 : 34);
    tw_map_destroy(map);
    free(cells);
}

TEST(test_tmx_layers_are_solid_by_name_or_property) {
    static const struct {
        const char *name, *property;
        bool solid;
    } cases[] = {
        {"Collision", "", true},       {"outer WALLS", "", true},   {"PianoWall", "", true},
        {"ground", "", false},         {"no collision", "", false}, {"non-solid", "", false},
        {"decorNoCollide", "", false}, {"trees", "true", true},     {"walls", "false", false}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        char body[256];
        snprintf(body, sizeof body,
                 "<layer name='%s'><properties><property name='Solid' value='%s'/></properties>"
                 "<data encoding='csv'>0,1,0,0,0,0</data></layer>",
                 cases[i].name, cases[i].property);
        tw_map *map = load(map_file(body));
        bool solid[6];
        tw_collision_solid_cells(map, map->cells, solid);
        require(!solid[0] && solid[1] == cases[i].solid, "layer %s", cases[i].name);
        tw_map_destroy(map);
    }
}

/* A bit for each cell that players start in. */
static uint32_t starting_cells(const char *body) {
    tw_map *map = load(map_file(body));
    tw_point size = {192, 192};
    tw_spawns spawns;
    assert_ok(tw_spawns_init(&spawns, map, size, &err));
    tw_sheet sheet = tw_collision_sheet(map, map->cells);
    tw_walls walls = tw_walls_of_sheet(&sheet);
    tw_random random = {1};
    uint32_t cells = 0;
    for (int i = 0; i < 100; i++)
        cells |=
            1U << tw_rect_index(
                map->cells,
                tw_grid_cell_at(&map->grid, tw_spawns_pick(&spawns, map, &walls, size, &random)));
    tw_sheet_clear(&sheet);
    tw_spawns_clear(&spawns);
    tw_map_destroy(map);
    return cells;
}

TEST(test_spawn_prefers_the_name_then_the_class_then_the_largest_area) {
#define WALLS CSV("walls", "0,1,0,1,0,0")
#define BY_CLASS "<object class='player_spawn' x='8' y='8'><point/></object>"
    assert_int_equal(starting_cells(WALLS), 1 << 2 | 1 << 4 | 1 << 5);
    assert_int_equal(starting_cells(WALLS "<objectgroup>" BY_CLASS "</objectgroup>"), 1 << 0);
    assert_int_equal(starting_cells(WALLS
                                    "<objectgroup>" BY_CLASS
                                    "<object name='Spawn' width='48' height='16'/></objectgroup>"),
                     1 << 0 | 1 << 2);
}

RUN_TESTS(cmocka_unit_test(test_tmx_encodings_all_give_the_same_cells),
          cmocka_unit_test(test_tmx_errors_name_the_line_and_cause),
          cmocka_unit_test(test_tmx_hostile_files_are_refused),
          cmocka_unit_test(test_tmx_reads_external_tilesets_objects_and_properties),
          cmocka_unit_test(test_tmx_infinite_maps_keep_negative_cells),
          cmocka_unit_test(test_tmx_layers_longer_than_the_parser_would_hold_load),
          cmocka_unit_test(test_tmx_layers_are_solid_by_name_or_property),
          cmocka_unit_test(test_spawn_prefers_the_name_then_the_class_then_the_largest_area))
