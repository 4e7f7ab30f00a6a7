#include "base/random.h"
#include "readers.h"

/* The fixtures are JSON with ' for ". Every level is 32 by 16 pixels. */
#define GRID(name, uid, size, values)                                                              \
    "{'__type':'IntGrid','identifier':'" name "','uid':" #uid ",'gridSize':" #size                 \
    ",'tilesetDefUid':9,'intGridValues':[" values "]}"
#define LAYER(type, name, uid, more)                                                               \
    "{'__type':'" type "','identifier':'" name "','uid':" #uid                                     \
    ",'gridSize':16,'tilesetDefUid':9" more "}"
#define VALUE(number, name) "{'value':" #number ",'identifier':'" name "','color':'#102030'}"
#define CELLS(uid, width, height, cells)                                                           \
    "{'layerDefUid':" #uid ",'__cWid':" #width ",'__cHei':" #height ",'intGridCsv':[" cells "]}"
#define TILE(x, source_x, more) "{'px':[" #x ",0],'src':[" #source_x ",1]" more "}"
#define LEVEL(name, place, layers)                                                                 \
    "{'identifier':'" name "','pxWid':32,'pxHei':16" place ",'layerInstances':[" layers "]}"
#define ROOM(name, place, cells) LEVEL(name, place, CELLS(1, 2, 1, cells))
#define ONLY(layers) "'levels':[" LEVEL("A", "", layers) "]"
#define WALLS GRID("Ground", 1, 16, VALUE(1, "walls"))

static const tw_map_options defaults = {0};

static const char *json_file(const char *name, char *text) {
    for (char *at = text; (at = strchr(at, '\''));) *at = '"';
    return test_file(name, "%s", text);
}

static const char *project(const char *layers, const char *rest) {
    char text[4096];
    snprintf(text, sizeof text,
             "{'jsonVersion':'1.5.3','defs':{'layers':[%s],'entities':[{'uid':7,'width':8,"
             "'height':12,'pivotX':0.5,'pivotY':1}],'tilesets':[{'identifier':'T','uid':9,"
             "'relPath':'t.png','pxWid':72,'pxHei':18,'tileGridSize':16,'padding':1,'spacing':2,"
             "'enumTags':[{'enumValueId':'Wall','tileIds':[1]}],'customData':[{'tileId':2,'data':"
             "'cost = 3\\nSlope_R'},{'tileId':3,'data':'{\\'solid\\':true}'}],"
             "'cachedPixelData':{'averageColors':'f123'}}]},%s}",
             layers, rest);
    return json_file("p.json", text);
}

static const tw_layer *layer_named(const tw_map *map, const char *name) {
    TW_EACH (layer, &map->layers)
        if (layer->kind != TW_LAYER_GROUP && strcmp(layer->name, name) == 0) return layer;
    require(false, "no layer is named %s", name);
    return NULL;
}

static const tw_property *assert_property(tw_properties properties, const char *name,
                                          const char *type, const char *value) {
    const tw_property *property = tw_properties_find(properties, name);
    require(property, "no property is named %s", name);
    assert_string_equal(property->type, type);
    assert_string_equal(property->value, value);
    return property;
}

static void assert_loads(const char *path, const char *level, const char *walls,
                         const char *warning) {
    tw_map *map = load_with(path, (tw_map_options){.level = level});
    assert_walls(map, walls);
    assert_int_equal(map->warnings.count, warning != NULL);
    if (warning) require(strstr(map->warnings.items[0], warning), "%s", map->warnings.items[0]);
    tw_map_destroy(map);
}

TEST(test_ldtk_values_collide_by_their_names_then_their_layer) {
    static const char *const cases[][3] = {
        {GRID("Ground", 1, 16, VALUE(3, "grass") "," VALUE(1, "StoneWall")), "#."},
        {GRID("Collisions", 1, 16, VALUE(1, "ladder") "," VALUE(3, "stairs")), ".#"},
        {GRID("Collisions", 1, 16, VALUE(1, "deep_water") "," VALUE(3, "BackgroundWall")), ".."},
        {GRID("Ground", 1, 16, VALUE(1, "not_solid") "," VALUE(3, "SlopeLeft")), ".#"},
        {GRID("Ground", 1, 16, VALUE(1, "grass") "," VALUE(3, "")), ".."}};
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_loads(project(cases[i][0], ONLY(CELLS(1, 2, 1, "1,3"))), NULL, cases[i][1], NULL);
    /* The old form, and the editor's own names. */
    assert_loads(
        project(GRID("IntGrid", 1, 16, "{'identifier':null}"),
                ONLY("{'layerDefUid':1,'__cWid':2,'__cHei':1,'intGrid':[{'coordId':1,'v':0}]}")),
        NULL, ".#", "taken to be a wall");
}

TEST(test_ldtk_tiles_collide_by_tag_and_data_but_not_as_decoration) {
    const char *plain = ONLY("{'layerDefUid':2,'gridTiles':[" TILE(0, 1, "") "]}");
    assert_loads(project(LAYER("Tiles", "Walls", 2, ""), plain), NULL, "#.", NULL);
    assert_loads(project(LAYER("AutoLayer", "Wall_tops", 2, "") "," WALLS, plain), NULL, "..",
                 NULL);
    const char *art = LAYER("Tiles", "Art", 2, "") "," WALLS;
    assert_loads(project(art, ONLY("{'layerDefUid':2,'gridTiles':[" TILE(0, 1, "") "," TILE(
                                  16, 19, "") "]}")),
                 NULL, ".#", NULL);
    const char *path = project(
        art, ONLY("{'layerDefUid':2,'gridTiles':[" TILE(0, 37, "") "," TILE(16, 55, "") "]}"));
    tw_map *map = load_with(path, defaults);
    assert_walls(map, "##");
    assert_property(tw_tileset_tile(map->tilesets.items, 2)->properties, "cost", "string", "3");
    assert_int_equal(tw_tileset_tile(map->tilesets.items, 0)->color, 0xff112233);
    assert_int_equal(tw_tileset_tile(&map->tilesets.items[1], 0)->color, 0xff102030);
    tw_map_destroy(map);
}

TEST(test_ldtk_stacked_and_nudged_tiles_get_layers_of_their_own) {
    tw_map *map =
        load_with(project(LAYER("AutoLayer", "Art", 2, ",'parallaxFactorX':0.25"),
                          ONLY("{'layerDefUid':2,'__opacity':0.5,'visible':false,'pxOffsetY':-6,'"
                               "autoLayerTiles':[" TILE(0, 1, ",'f':1") "," TILE(
                                   0, 19, ",'f':2") "," TILE(19, 1, ",'a':0.5") "]}")),
                  defaults);
    const tw_layer *first = layer_named(map, "Art"), *third = layer_named(map, "Art 3");
    assert_int_equal(tw_tiles_get(first->tiles, (tw_point){0, 0}), TW_GID_FLIP_X | 1);
    assert_int_equal(tw_tiles_get(layer_named(map, "Art 2")->tiles, (tw_point){0, 0}),
                     TW_GID_FLIP_Y | 2);
    assert_int_equal(tw_tiles_get(third->tiles, (tw_point){1, 0}), 1);
    assert_true(first->hidden && first->opacity == 0.5 && first->parallax.x == 0.75);
    assert_true(third->offset.x == 3 && third->offset.y == -6 && third->opacity == 0.25);
    tw_map_destroy(map);
}

TEST(test_ldtk_walls_of_any_grid_are_where_they_were_drawn) {
    const char *path =
        project(GRID("Fine", 1, 8, VALUE(1, "wall")) "," GRID("Collisions", 2, 16, VALUE(1, "")),
                ONLY(CELLS(1, 4, 2, "0,0,0,0,1,0,0,0") "," CELLS(2, 2, 1, "0,1")));
    assert_loads(path, "A", "..##|#.##", NULL);
    tw_map *map = load_with(path, (tw_map_options){.level = "A", .for_export = true});
    assert_int_not_equal(tw_tiles_get(layer_named(map, "Collisions")->tiles, (tw_point){1, 0}), 0);
    tw_map_destroy(map);

    json_t *names = json_pack("[s]", "Small");
    map =
        load_with(project(GRID("Small", 1, 8, VALUE(1, "")) "," GRID("Other", 2, 16, VALUE(1, "")),
                          ONLY(CELLS(1, 4, 2, "0,1,0,0,0,0,0,0") "," CELLS(2, 2, 1, "0,1"))),
                  (tw_map_options){.collision_layers = names});
    assert_walls(map, ".#..|....");
    tw_map_destroy(map);
    json_decref(names);
}

TEST(test_ldtk_levels_lie_where_the_layout_puts_them) {
#define TWO(place) "'levels':[" ROOM("A", ",'worldX':-32", "1,0") "," ROOM("B", place, "0,0") "]"
    assert_loads(project(WALLS, "'worldLayout':'LinearHorizontal'," TWO("")), NULL, "#...", NULL);
    assert_loads(project(WALLS, "'worldLayout':'LinearVertical'," TWO("")), NULL, "#.|..", NULL);
    const char *path = project(WALLS, "'worldLayout':'Free'," TWO(",'worldX':-16,'worldY':16"));
    assert_loads(path, NULL, "#.#|#..", NULL);
    tw_map *map = load_with(path, defaults);
    assert_int_equal(map->rooms.count, 2);
    assert_int_equal(map->cells.left, -2);
    assert_property(assert_property(map->properties, "B", "class", "")->members, "__y", "int",
                    "16");
    tw_map_destroy(map);
    assert_loads(path, "A", "#.", NULL);
    assert_loads(project(WALLS, "'worldLayout':'Free'," TWO(",'worldX':-48")), NULL, ".#.",
                 "\"B\" overlaps \"A\"");
    assert_loads(project(WALLS, "'worldLayout':'Free'," TWO(",'worldDepth':1")), NULL, "#.",
                 "\"B\" is left out");
}

TEST(test_ldtk_worlds_and_level_files_are_found_by_name) {
    char level[] = ROOM("Cave", "", "0,1");
    json_file("p/Cave.ldtkl", level);
    const char *path = project(
        WALLS, "'levels':[],'worlds':[{'identifier':'Up','levels':[" ROOM(
                   "Cave", "",
                   "1,0") "]},"
                          "{'identifier':'Down','levels':[{'identifier':'Cave','pxWid':32,'pxHei':"
                          "16,'layerInstances':null,'externalRelPath':'p/Cave.ldtkl'}]}]");
    assert_loads(path, NULL, "#.", "world \"Down\" is left out");
    assert_loads(path, "Down", ".#", NULL);
    assert_loads(path, "Down/Cave", ".#", NULL);
    assert_refused_with(path, (tw_map_options){.level = "Cave"}, TW_ERR_ARGUMENT,
                        "as in \"Down/Cave\"");
    assert_refused_with(path, (tw_map_options){.level = "Dawn"}, TW_ERR_NOT_FOUND,
                        "did you mean Down?");
}

TEST(test_ldtk_entities_keep_their_place_and_fields) {
#define FIELD(name, type, value)                                                                   \
    "{'__identifier':'" name "','__type':'" type "','__value':" value "}"
#define FIELDS                                                                                     \
    FIELD("speed", "Float", "2")                                                                   \
    "," FIELD("tint", "Color", "'#A0B0C0'") "," FIELD(                                             \
        "loot", "LocalEnum.Item", "'Key'") "," FIELD("path", "Array<Point>", "[{'cx':1,'cy':0}]")
#define MOB                                                                                        \
    "{'layerDefUid':2,'pxOffsetX':2,'entityInstances':[{'__identifier':'Mob','defUid':7,'px':[8,"  \
    "16],'__tags':['Solid','solid'],'fieldInstances':[" FIELDS "]}]}"
    tw_map *map = load_with(project(LAYER("Entities", "Things", 2, ""),
                                    "'worldLayout':'Free','levels':[" LEVEL(
                                        "A", ",'worldX':64,'bgRelPath':'sky.png'", MOB) "]"),
                            defaults);
    const tw_object *mob = layer_named(map, "Things")->objects;
    assert_string_equal(mob->class_name, "Mob");
    assert_true(mob->position.x == 70 && mob->position.y == 4 && mob->size.y == 12);
    assert_property(mob->properties, "speed", "float", "2");
    assert_property(mob->properties, "tint", "color", "#ffA0B0C0");
    assert_string_equal(assert_property(mob->properties, "loot", "string", "Key")->type_name,
                        "Item");
    assert_property(assert_property(mob->properties, "path", "list", "")->members.items[0].members,
                    "x", "int", "90");
    assert_walls(map, "#.");
    assert_true(strstr(layer_named(map, "A")->image.path, "/sky.png") &&
                layer_named(map, "A")->offset.x == 64);
    tw_map_destroy(map);
}

TEST(test_ldtk_errors_name_the_level_and_cause) {
    static const char *const cases[][2] = {
        {ONLY(CELLS(1, 2, 1, "1")), "intGridCsv has 1 cells, expected 2 by 1"},
        {ONLY(CELLS(1, 2, 1, "1,2")), "cell 1,0 has a value that the layer does not define"},
        {ONLY(CELLS(1, 1e30, 1, "")), "__cWid needs a number"},
        {ONLY(CELLS(5, 2, 1, "")), "defines no layer"},
        {"'worldLayout':'Free','levels':[" ROOM("A", ",'worldX':'0'", "") "]",
         "worldX needs a number"},
        {"'levels':[{'identifier':'A','pxWid':8,'pxHei':8}]",
         "p.json:1: level \"A\": has no layerInstances"},
        {"'levels':[]", "no levels"}};
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_refused_with(project(WALLS, cases[i][0]), defaults, TW_ERR_FORMAT, cases[i][1]);
    assert_refused_with(
        project(WALLS,
                "'levels':[{'identifier':'A','pxWid':8,'pxHei':8,'externalRelPath':'gone.ldtkl'}]"),
        defaults, TW_ERR_SYSTEM, "gone.ldtkl");
    assert_refused_with(project(WALLS, "'levels':[{'pxWid':16000000,'pxHei':8}]"), defaults,
                        TW_ERR_LIMIT, "cells across");
}

#define TILES(tiles) "{'layerDefUid':2,'gridTiles':[" tiles "]}"

TEST(test_ldtk_errors_name_the_line) {
    static const char *const cases[][2] = {
        {ONLY(CELLS(1, 2, 1, "\n0,\n7\n")), "p.json:3: level \"A\": cell 1,0 has a value"},
        {ONLY(CELLS(1, 2, 1, "\n0\n<<<<<<< HEAD\n1")), "p.json:3: not valid JSON: expected ','"},
        {ONLY(CELLS(1, 2, 1, "0,\n1,\n")), "p.json:3: not valid JSON: expected a value"},
        {ONLY(TILES("\n" TILE(0, 1, "") ",\n" TILE(16, 1, ",\n'f':4"))),
         "p.json:4: level \"A\": f needs"},
        {ONLY(TILES("\n{'px':[0,0,'src':[1,1]},\n\n" TILE(16, 1, ""))), "p.json:2: not valid JSON"},
        {ONLY(TILES(TILE(0, 1, "\n")) ",\n{'layerDefUid':3}"),
         "p.json:3: level \"A\": the project defines no"}};
    for (size_t i = 0; i < TW_COUNT(cases); i++)
        assert_refused_with(project(WALLS "," LAYER("Tiles", "Art", 2, ""), cases[i][0]), defaults,
                            TW_ERR_FORMAT, cases[i][1]);
    json_file("a.ldtkl", (char[]){"{'layerInstances':[\n\n" CELLS(1, 2, 1, "0,5") "]}"});
    assert_refused_with(
        project(WALLS,
                "'levels':[{'identifier':'A','pxWid':8,'pxHei':8,'externalRelPath':'a.ldtkl'}]"),
        defaults, TW_ERR_FORMAT, "a.ldtkl:3: level \"A\": cell 1,0");
}

/* Over many pages and many of the parser's pieces, with each layer's data before its other keys. */
TEST(test_ldtk_cells_and_stacked_tiles_are_streamed_to_their_places) {
    enum { WIDTH = 150, HEIGHT = 70, LEFT = -40, TOP = -3, AREA = WIDTH * HEIGHT };
    static uint32_t values[AREA], stacks[AREA][2];
    tw_random random = {7};
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("{'layerInstances':[{'intGridCsv':[", out);
    for (int i = 0; i < AREA; i++)
        fprintf(out, "%s%u", i ? ",\r\n" : "", values[i] = tw_random_below(&random, 2));
    fputs("],'autoLayerTiles':[", out);
    for (int placed = 0; placed < AREA / 2; placed++) {
        uint32_t i = tw_random_below(&random, AREA), id = tw_random_below(&random, 4);
        if (stacks[i][1]) continue;
        stacks[i][stacks[i][0] != 0] = 1 + id;
        fprintf(out, "%s{'note':']}','px':[%u,%u],'src':[%u,1]}", placed ? "," : "", i % WIDTH * 16,
                i / WIDTH * 16, 1 + 18 * id);
    }
    fprintf(out, "],'layerDefUid':1,'__cWid':%d,'__cHei':%d}]}", WIDTH, HEIGHT);
    fclose(out);
    json_file("a.ldtkl", text);
    free(text);

    tw_map *map =
        load_with(project(WALLS, "'worldLayout':'Free','levels':[{'worldX':-640,'worldY':-48,"
                                 "'pxWid':2400,'pxHei':1120,'externalRelPath':'a.ldtkl'}]"),
                  defaults);
    const tw_tiles *walls = layer_named(map, "Ground")->tiles,
                   *lower = layer_named(map, "Ground tiles")->tiles,
                   *upper = layer_named(map, "Ground tiles 2")->tiles;
    for (int i = 0; i < AREA; i++) {
        tw_point cell = {LEFT + i % WIDTH, TOP + i / WIDTH};
        assert_int_equal(tw_tiles_get(walls, cell) != 0, values[i]);
        assert_int_equal(tw_tiles_get(lower, cell), stacks[i][0]);
        assert_int_equal(tw_tiles_get(upper, cell), stacks[i][1]);
    }
    tw_map_destroy(map);
}

RUN_TESTS(cmocka_unit_test(test_ldtk_values_collide_by_their_names_then_their_layer),
          cmocka_unit_test(test_ldtk_tiles_collide_by_tag_and_data_but_not_as_decoration),
          cmocka_unit_test(test_ldtk_stacked_and_nudged_tiles_get_layers_of_their_own),
          cmocka_unit_test(test_ldtk_walls_of_any_grid_are_where_they_were_drawn),
          cmocka_unit_test(test_ldtk_levels_lie_where_the_layout_puts_them),
          cmocka_unit_test(test_ldtk_worlds_and_level_files_are_found_by_name),
          cmocka_unit_test(test_ldtk_entities_keep_their_place_and_fields),
          cmocka_unit_test(test_ldtk_errors_name_the_level_and_cause),
          cmocka_unit_test(test_ldtk_errors_name_the_line),
          cmocka_unit_test(test_ldtk_cells_and_stacked_tiles_are_streamed_to_their_places))
