#include "base/buffer.h"
#include "map/tiled/document.h"
#include "support/files.h"
#include "support/test.h"

/* A file of `count` parts between a head and a tail. A '#' in the part stands for its number. */
static const char *repeating(const char *head, const char *part, int count, const char *tail) {
    tw_buffer text = {0};
    tw_buffer_append(&text, head, strlen(head));
    size_t before = strcspn(part, "#");
    for (int i = 0; i < count; i++) {
        tw_buffer_append(&text, part, before);
        if (!part[before]) continue;
        char rest[64];
        tw_buffer_append(&text, rest,
                         (size_t)snprintf(rest, sizeof rest, "%d%s", i, part + before + 1));
    }
    tw_buffer_append(&text, tail, strlen(tail));
    const char *path = test_file_of_bytes("many", text.items, text.count);
    tw_vec_clear(&text);
    return path;
}

static void assert_unread(const char *path, tw_status status, const char *part) {
    tw_document document = {0};
    tw_tiled_node *root;
    assert_fails(tw_document_read(path, &document, &root, &err), status, part);
    tw_document_clear(&document);
}

/* The data is wrong, so the message would differ if any of it had been decoded. */
TEST(test_document_with_too_many_cells_is_refused_before_decoding) {
    assert_unread(
        repeating("<map>",
                  "<layer width='9000' height='9000'><data encoding='csv'>x</data></layer>", 7,
                  "</map>"),
        TW_ERR_LIMIT, "limit of 536870912 cells");
    assert_unread(repeating("{\"type\":\"map\",\"layers\":[",
                            "{\"type\":\"tilelayer\",\"width\":9000,\"height\":9000,\"data\":[x]},",
                            7, "{}]}"),
                  TW_ERR_LIMIT, "limit of 536870912 cells");
    assert_unread(
        test_file("m", "<map><layer width='16384' height='16384'><data>x</data></layer></map>"),
        TW_ERR_LIMIT, "is 16384 x 16384, over the limit");
}

TEST(test_document_with_too_much_structure_is_refused) {
    assert_unread(repeating("<map", " a#=''", 300, "/>"), TW_ERR_LIMIT, "256 attributes");
    assert_unread(repeating("<map", " a#='>'", 500000, "/>"), TW_ERR_LIMIT, "256 attributes");
    assert_unread(repeating("<map", " xmlns:a#='a'", 300, "/>"), TW_ERR_LIMIT, "256 attributes");
    assert_unread(test_file("m", "<!DOCTYPE map [<!ATTLIST map a (b|c) 'b'>]><map/>"),
                  TW_ERR_UNSUPPORTED, "declares the attribute");
    assert_unread(repeating("<map>", "<a#/>", 50000, "</map>"), TW_ERR_LIMIT, "different names");
    assert_unread(repeating("<!DOCTYPE map [", "<!ELEMENT a# (b)>", 50000, "]><map/>"),
                  TW_ERR_LIMIT, "DOCTYPE is longer");
    assert_unread(repeating("<map a='", "0123456789", 900000, "'/>"), TW_ERR_LIMIT,
                  "tag or comment is longer");
    assert_unread(repeating("", "{\"a\":[", 100000, ""), TW_ERR_LIMIT, "nest deeper");
    assert_unread(repeating("[\"", "0123456789", 900000, "\"]"), TW_ERR_LIMIT, "longer than");
    assert_unread(repeating("<map>", "<layer><data/></layer>", 1025, "</map>"), TW_ERR_LIMIT,
                  "1024 layers");
    assert_unread(repeating("<map>", "<a/>", 3000000, "</map>"), TW_ERR_LIMIT, "objects and text");
    assert_unread(repeating("[", "0,", 5000000, "0]"), TW_ERR_LIMIT, "objects and text");
}

TEST(test_document_places_the_cells_of_old_and_odd_layers) {
    static const struct {
        const char *layer;
        tw_point cell;
    } cases[] = {
        {"<layer x='3' y='-2'><data encoding='csv'>0,7</data></layer>", {4, -2}},
        {"<layer><data>\n<chunk x='-5' y='1' width='1' height='1'><tile gid='7'/></chunk>\n"
         "<chunk width='1' height='1'><tile/></chunk>\n</data></layer>",
         {-5, 1}}};
    for (size_t i = 0; i < TW_COUNT(cases); i++) {
        tw_document document = {0};
        tw_tiled_node *root;
        const char *path = test_file("m", "<map width='2' height='1'>%s</map>", cases[i].layer);
        assert_ok(tw_document_read(path, &document, &root, &err));
        assert_int_equal(tw_tiles_get(root->first_child->tiles, cases[i].cell), 7);
        assert_false(document.is_json);
        tw_document_clear(&document);
    }
}

RUN_TESTS(cmocka_unit_test(test_document_with_too_many_cells_is_refused_before_decoding),
          cmocka_unit_test(test_document_with_too_much_structure_is_refused),
          cmocka_unit_test(test_document_places_the_cells_of_old_and_odd_layers))
