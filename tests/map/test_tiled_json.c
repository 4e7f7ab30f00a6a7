#include "base/buffer.h"
#include "map/tiled/document.h"
#include "support/files.h"
#include "support/test.h"

/* JSON is written here with single quotes. */
static const char *json_file(const char *text) {
    char *copy = tw_strdup(text);
    for (char *at = copy; (at = strchr(at, '\''));) *at = '"';
    const char *path = test_file("m.tmj", "%s", copy);
    free(copy);
    return path;
}

static void assert_same_tiles(const tw_tiles *got, const tw_tiles *expected) {
    const tw_rect cells = {-8, -8, 8, 8};
    uint32_t gids[2][16 * 16];
    assert_non_null(got);
    assert_true(tw_tiles_read(expected, cells, gids[0]));
    tw_tiles_read(got, cells, gids[1]);
    assert_memory_equal(gids[0], gids[1], sizeof gids[0]);
}

static void assert_same_nodes(const tw_tiled_node *got, const tw_tiled_node *expected) {
    for (; expected; got = got->next, expected = expected->next) {
        require(got, "no %s", expected->name);
        assert_string_equal(got->name, expected->name);
        assert_string_equal(got->text ? got->text : "", expected->text ? expected->text : "");
        require(got->attribute_count == expected->attribute_count, "attributes of %s", got->name);
        for (size_t i = 0; i < expected->attribute_count; i++)
            assert_string_equal(tw_tiled_node_text(got, expected->attributes[i].name, "(absent)"),
                                expected->attributes[i].value);
        if (expected->tiles) assert_same_tiles(got->tiles, expected->tiles);
        assert_same_nodes(got->first_child, expected->first_child);
    }
    assert_null(got);
}

static void assert_reads_as(const char *json, const char *xml) {
    tw_document document = {0};
    tw_tiled_node *got, *expected;
    assert_ok(tw_document_read(json_file(json), &document, &got, &err));
    assert_ok(tw_document_read(test_file("m.tmx", "%s", xml), &document, &expected, &err));
    assert_true(document.is_json);
    assert_same_nodes(got, expected);
    tw_document_clear(&document);
}

TEST(test_json_layers_read_as_xml_does) {
    assert_reads_as(
        "\xef\xbb\xbf\r\n{'layers':[{'data':[1, 0,\r\n2147483650,4],'type':'tilelayer','width':2,"
        "'height':2,'visible':false,'name':'caf\\u00e9 \\ud83d\\ude00','tintcolor':null},"
        "{'layers':[{'data':'\\/\\/8AAPgAAAA\\u003d','encoding':'base64','compression':'',"
        "'type':'tilelayer'},{'type':'imagelayer','image':'a.png','transparentcolor':'#ff00ff'}],"
        "'type':'group','offsetx':0.30000000000000004},"
        "{'chunks':[{'data':[5,6],'x':-2,'y':-1,'width':1,'height':2}],'startx':-2,"
        "'type':'tilelayer'}],'tilesets':[{'firstgid':1,'source':'a.tsx'}],"
        "'width':2,'height':1,'type':'map'}",
        "<map width='2' height='1'><tileset firstgid='1' source='a.tsx'/>"
        "<layer width='2' height='2' visible='0' name='caf&#xe9; &#x1f600;'>"
        "<data encoding='csv'>1,0,2147483650,4</data></layer><group offsetx='0.30000000000000004'>"
        "<layer><data encoding='base64'>//8AAPgAAAA=</data></layer>"
        "<imagelayer><image source='a.png' trans='ff00ff'/></imagelayer></group>"
        "<layer><data encoding='csv'><chunk x='-2' y='-1' width='1' height='2'>5,6</chunk></data>"
        "</layer></map>");
    assert_reads_as("{'type':'map','layers':[{'type':'tilelayer','startx':-3,'starty':2,'width':1,"
                    "'height':1,'data':[5]}]}",
                    "<map><layer width='1' height='1'><data encoding='csv'><chunk x='-3' y='2' "
                    "width='1' height='1'>5</chunk></data></layer></map>");
}

TEST(test_json_objects_read_as_xml_does) {
    assert_reads_as(
        "{'type':'map','layers':[{'type':'objectgroup','objects':[{'type':'door','ellipse':true},"
        "{'point':false,'capsule':true},{'polygon':[{'x':0,'y':-1.5},{'y':2,'x':1e3}]},"
        "{'text':{'text':'a\\nb','wrap':true}},{'template':'t.tj'}]}]}",
        "<map><objectgroup><object type='door'><ellipse/></object><object><capsule/></object>"
        "<object><polygon points='0,-1.5 1e3,2'/></object><object><text wrap='1'>a\nb</text>"
        "</object><object template='t.tj'/></objectgroup></map>");
    assert_reads_as("{'object':{'gid':3},'tileset':{'firstgid':1,'source':'a'},'type':'template'}",
                    "<template><tileset firstgid='1' source='a'/><object gid='3'/></template>");
}

TEST(test_json_properties_read_as_xml_does) {
    assert_reads_as(
        "{'type':'map','properties':[{'name':'a','type':'bool','value':true},"
        "{'name':'b','type':'class','propertytype':'C','value':{'data':'x','n':2,'in':{'f':0.5}}},"
        "{'name':'c','type':'list','value':[{'type':'object','value':4},"
        "{'type':'list','value':[{'type':'string','value':'s'}]}]}]}",
        "<map><properties><property name='a' type='bool' value='true'/>"
        "<property name='b' type='class' propertytype='C'><properties><property name='data' "
        "value='x'/><property name='n' type='int' value='2'/><property name='in' type='class'>"
        "<properties><property name='f' type='float' value='0.5'/></properties></property>"
        "</properties></property><property name='c' type='list'><item type='object' value='4'/>"
        "<item type='list'><item value='s'/></item></property></properties></map>");
}

TEST(test_json_tilesets_old_and_new_read_as_xml_does) {
#define HEAD "'tilewidth':8,'image':'t.png','imagewidth':64,'tileoffset':{'x':1,'y':2},"
#define TILE "'animation':[{'tileid':1,'duration':9}],'objectgroup':{'objects':[{'width':4}]}"
    const char *xml =
        "<tileset tilewidth='8'><tileoffset x='1' y='2'/><image source='t.png' width='64'/>"
        "<tile id='3'><objectgroup><object width='4'/></objectgroup><animation><frame tileid='1' "
        "duration='9'/></animation></tile><tile id='5'><properties><property name='a' "
        "type='float' value='1'/><property name='b' type='file' value='f'/></properties></tile>"
        "</tileset>";
    assert_reads_as(
        "{" HEAD "'type':'tileset','tiles':[{'id':3," TILE "},{'id':5,'properties':["
        "{'name':'a','type':'float','value':1},{'name':'b','type':'file','value':'f'}]}]}",
        xml);
    assert_reads_as("{" HEAD "'tileproperties':{'5':{'a':1,'b':'f'}},'tiles':{'3':{" TILE "}},"
                    "'tilepropertytypes':{'5':{'b':'file','a':'float'}},'properties':{}}",
                    xml);
    assert_reads_as("{'version':1,'tilewidth':8,'layers':[],'properties':{'data':'3'},"
                    "'propertytypes':{'data':'int'}}",
                    "<map version='1' tilewidth='8'><properties><property name='data' type='int' "
                    "value='3'/></properties></map>");
}

TEST(test_json_errors_name_the_line_and_cause) {
#define LAYER(rest)                                                                                \
    "{'type':'map','layers':[\n{'type':'tilelayer','name':'a','width':2,'height':1," rest "}]}"
    static const char *const cases[][2] = {
        {LAYER("'data':[1,\n2,3]"), "m.tmj:2: layer \"a\" has 3 cells, expected 2"},
        {LAYER("'data':[1,\n-2]"), "m.tmj:3: layer \"a\" has '-'"},
        {LAYER("'data':[1,\n2],\n'x' 1"), "m.tmj:4: not valid JSON: expected ':'"},
        {LAYER("'data':7"), "m.tmj:2: expected an array of gids"},
        {LAYER("'data':'AQ\\q'"), "has '\\' in its base64"},
        {LAYER("'opacity':1.2.3"), "m.tmj:2: not valid JSON"},
        {LAYER("'class':'\xff'"), "m.tmj:2: not valid JSON in UTF-8"},
        {LAYER("'x':0,"), "expected a key"},
        {LAYER("'type':'tiles'"), "has type \"tiles\""},
        {"{'type':'map','layers':[{'data':[1,", "cut short"},
        {"{'type':'map','layers':{}}", "expected an array for \"layers\""},
        {"{'type':'map','tilesets':[1]}", "expected only objects in \"tilesets\""},
        {"{'type':'map'}}", "expected the end of the file"},
        {"// A map\n{}", "starts with '<', or as JSON with '{'"},
        {"[1]", "not a Tiled map"},
        {"{'maps':['a.tmx']}", "if it is a config, give it with --config"}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_document document = {0};
        tw_tiled_node *root;
        assert_fails(tw_document_read(json_file(cases[i][0]), &document, &root, &err),
                     TW_ERR_FORMAT, cases[i][1]);
        tw_document_clear(&document);
    }
}

TEST(test_json_escapes_survive_the_joins_of_a_long_string) {
    enum { GROUPS = 9000 };
    static const char group[] = "\\u002b\\/8AAPv\\/AAD7\\/wAA\\n"; /* Three cells of 65531. */
    tw_buffer text = {0};
    for (int i = 0; i < GROUPS; i++) tw_buffer_append(&text, group, strlen(group));
    tw_vec_push(&text, 0);
    const char *path =
        test_file("long.tmj",
                  "{\"type\":\"map\",\"layers\":[{\"type\":\"tilelayer\",\"width\":3,"
                  "\"height\":%d,\"data\":\"%s\"}]}",
                  GROUPS, (const char *)text.items);
    tw_document document = {0};
    tw_tiled_node *root;
    assert_ok(tw_document_read(path, &document, &root, &err));
    size_t count;
    assert_int_equal(tw_tiles_uses(root->first_child->tiles, &count)->gid, 65531);
    assert_int_equal(count, 1);
    tw_document_clear(&document);
    tw_vec_clear(&text);
}

RUN_TESTS(cmocka_unit_test(test_json_layers_read_as_xml_does),
          cmocka_unit_test(test_json_objects_read_as_xml_does),
          cmocka_unit_test(test_json_properties_read_as_xml_does),
          cmocka_unit_test(test_json_tilesets_old_and_new_read_as_xml_does),
          cmocka_unit_test(test_json_errors_name_the_line_and_cause),
          cmocka_unit_test(test_json_escapes_survive_the_joins_of_a_long_string))
