#include "readers.h"

static const tw_map_options defaults = {0};

static void assert_cells(const tw_map *map, const uint32_t expected[6]) {
    uint32_t gids[6];
    assert_point(((tw_point){map->cells.right, map->cells.bottom}), 3, 2);
    tw_tiles_read(map->layers.items[0].tiles, map->cells, gids);
    assert_memory_equal(gids, expected, sizeof gids);
}

TEST(test_plain_matrix_reads_the_same_however_it_is_typed) {
    static const char *const forms[] = {"1,0,12\n3,0,0\n",
                                        "1;0;12\r\n3;0;0",
                                        "1\t0\t12\r3\t\t\r",
                                        " 1  0 12\n 3  0  0 \n",
                                        "\n1, 0, 12,\n\n3\n\n",
                                        "\xef\xbb\xbf\"1\",\"0\",\"12\"\n3,,\n,,\n",
                                        "sep=;\n1.0;0;1.20e+01\r\r\n3",
                                        "1 \t0\t 12\n3\n"};
    for (size_t i = 0; i < 2 * TW_COUNT(forms); i++) {
        tw_map *map = load_with(test_file(i % 2 ? "m.csv" : "m.txt", "%s", forms[i / 2]), defaults);
        assert_cells(map, (uint32_t[]){1, 0, 12, 3, 0, 0});
        assert_walls(map, "#.#|#..");
        assert_int_equal(map->warnings.count, 1);
        tw_map_destroy(map);
    }
}

TEST(test_plain_matrix_has_no_walls_if_it_is_full_or_the_config_lists_them) {
    tw_map *map = load_with(test_file("m.csv", "1,2,1\n1,1,2"), defaults);
    assert_walls(map, "...|...");
    tw_map_destroy(map);
    json_t *listed = json_pack("[i]", 2);
    map =
        load_with(test_file("m.csv", "1,2,0\n1,0,2"), (tw_map_options){.collision_tiles = listed});
    assert_walls(map, ".#.|..#");
    tw_map_destroy(map);
    json_decref(listed);
}

TEST(test_plain_tiled_csv_counts_from_zero_and_keeps_flips) {
    const char *cells = "0,-1,-2147483643\n1073741825,-1,4\n";
    tw_map *map = load_with(test_file("m_Ground.csv", "%s", cells), defaults);
    assert_cells(map, (uint32_t[]){1, 0, TW_GID_FLIP_X | 6, TW_GID_FLIP_Y | 2, 0, 5});
    assert_non_null(tw_map_tileset_of(map, 6));
    assert_walls(map, "...|...");
    tw_map_destroy(map);
    map = load_with(test_file("m_Walls.csv", "%s", cells), defaults);
    assert_walls(map, "#.#|#.#");
    tw_map_destroy(map);
}

TEST(test_plain_characters_follow_the_legend) {
    tw_map *map = load_with(test_file("m.txt", "\n#.#/  \r\n\r\n #@\r\n\n"), defaults);
    assert_walls(map, "#.##|....|.#..");
    const tw_object *spawn = map->layers.items[1].objects;
    assert_string_equal(spawn->name, "spawn");
    assert_true(spawn->position.x == 40 && spawn->position.y == 40);
    tw_map_destroy(map);

    json_t *legend = json_pack("{ssssss}", "\u2588", "StoneWall", "#", "bridge", ",", "grass");
    map = load_with(test_file("m.txt", "1,\u2588#\n"), (tw_map_options){.grid_legend = legend});
    assert_walls(map, "#.#.");
    tw_map_destroy(map);
    json_object_set_new(legend, "ab", json_string("wall"));
    assert_refused_with(test_file("m.txt", "#"), (tw_map_options){.grid_legend = legend},
                        TW_ERR_FORMAT, "\"ab\" in grid.legend");
    json_decref(legend);

    map = load_with(test_file("m.txt", "110 \n011\n"), defaults);
    assert_walls(map, "##.|.##");
    tw_map_destroy(map);
}

TEST(test_plain_reads_benchmark_maps) {
    tw_map *map = load_with(test_file("m.map", "type octile\nheight 2\nwidth 4\nmap\n@.TG\nOSW.\n"),
                            defaults);
    assert_walls(map, "#.#.|#.#.");
    tw_map_destroy(map);
}

TEST(test_plain_rows_keep_their_place_across_pages) {
    char text[70 * 72] = "", *end = text;
    for (int y = 0; y < 70; y++) end += sprintf(end, "%*s#\n", y, "");
    tw_map *map = load_with(test_file("m.txt", "%s", text), defaults);
    for (uint32_t i = 0; i < 70 * 70; i++)
        assert_int_equal(tw_tiles_get(map->layers.items[0].tiles, tw_rect_cell(map->cells, i)),
                         i % 71 == 0);
    tw_map_destroy(map);
}

TEST(test_plain_errors_name_the_place_and_cause) {
    static const char *const cases[][3] = {
        {"m.txt", "###\n#.x\n", "m.txt:2: column 3 has 'x'"},
        {"m.txt", "#\t#\n", "m.txt:1: column 2"},
        {"m.txt", "#\xe9#", "column 2 is not text in UTF-8"},
        {"m.txt", " \n\n", "is empty"},
        {"m.csv", "a,b\n1,2", "m.csv:1: cell 1 has \"a\""},
        {"m.csv", "1,2\n\n1,2.5", "m.csv:3: cell 2 has \"2.5\""},
        {"m.csv", "1,0;2,0", "cell 1 has \"1,0\""},
        {"m.csv", "1.000;2", "cell 1 has \"1.000\""},
        {"m.csv", "1,2 3", "cell 2 has \"2 3\""},
        {"m.csv", "1,-2", "cell 2 has \"-2\""},
        {"m.csv", "1,99999999999999999999999", "cell 2 has \"999"},
        {"m.map", "type octile\nheight 2\nwidth 2\nmap\n..\n", "header says 2 by 2"},
        {"m.map", "type octile\nheight 2", "expected \"height N\""}};
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_refused_with(test_file(cases[i][0], "%s", cases[i][1]), defaults, TW_ERR_FORMAT,
                            cases[i][2]);
    assert_refused_with(test_file("m.txt", "%*s", 70000, "#"), defaults, TW_ERR_LIMIT,
                        "a row is longer");
}

TEST(test_load_goes_by_content_and_says_what_a_wrong_file_is) {
    const char *tmx = test_file(
        "m.csv",
        "<map orientation='orthogonal' width='1' height='1' tilewidth='8' tileheight='8'/>");
    tw_map *map = load_with(tmx, defaults);
    assert_int_equal(map->grid.tile_px.x, 8);
    tw_map_destroy(map);
    assert_refused_with(tmx, (tw_map_options){.level = "A"}, TW_ERR_ARGUMENT,
                        "not an LDtk project");
    assert_refused_with(test_file("m.tmx", "\x89PNG\r\n"), defaults, TW_ERR_UNSUPPORTED,
                        "a PNG image");
    assert_refused_with(test_file_of_bytes("m.bin", "#\0#\0", 4), defaults, TW_ERR_FORMAT,
                        "binary");
    assert_refused_with(test_file("m.ldtkl", "{\"layerInstances\": []}"), defaults, TW_ERR_FORMAT,
                        "one level's file");
}

RUN_TESTS(cmocka_unit_test(test_plain_matrix_reads_the_same_however_it_is_typed),
          cmocka_unit_test(test_plain_matrix_has_no_walls_if_it_is_full_or_the_config_lists_them),
          cmocka_unit_test(test_plain_tiled_csv_counts_from_zero_and_keeps_flips),
          cmocka_unit_test(test_plain_characters_follow_the_legend),
          cmocka_unit_test(test_plain_reads_benchmark_maps),
          cmocka_unit_test(test_plain_rows_keep_their_place_across_pages),
          cmocka_unit_test(test_plain_errors_name_the_place_and_cause),
          cmocka_unit_test(test_load_goes_by_content_and_says_what_a_wrong_file_is))
