#include "map/tiled/xml.h"

#include "base/file.h"
#include "map/map.h"
#include "map/tiled/tile_data.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>

enum { MAX_TREE_BYTES = 1 << 30 };

typedef struct {
    xmlParserCtxt *parser;
    tw_document *document;
    const char *path;
    tw_node *root, *open;
    int depth;
    tw_buffer text; /* Of the open element. */

    tw_tile_decoder *decoder; /* For the open <data> or <chunk>. */
    int decoder_depth;
    tw_arena scratch; /* For a <tile> of tile data, which is too common to keep. */

    tw_status status;
    tw_error *err;
} reader;

static bool is(const tw_node *node, const char *name) {
    return node && strcmp(node->name, name) == 0;
}

static tw_place here(const reader *r) {
    return (tw_place){r->path, xmlSAX2GetLineNumber(r->parser)};
}

static void settle(reader *r, tw_status status) {
    if (status == TW_OK) return;
    r->status = status;
    xmlStopParser(r->parser);
}

/* Since entities are not substituted, libxml2 hands over '&' as a character reference. */
static char *attribute_value(tw_arena *arena, const xmlChar *start, const xmlChar *end) {
    char *value = tw_arena_text(arena, (const char *)start, (size_t)(end - start));
    char *out = strchr(value, '&');
    if (!out) return value;
    for (const char *in = out; *in; in += strncmp(in, "&#38;", 5) == 0 ? 5 : 1) *out++ = *in;
    *out = '\0';
    return value;
}

static tw_node *make_node(const reader *r, tw_arena *arena, const xmlChar *name, size_t count,
                          const xmlChar **attributes) {
    tw_node *node = tw_arena_alloc(arena, 1, sizeof *node);
    *node = (tw_node){.name = tw_arena_strdup(arena, (const char *)name),
                      .place = here(r),
                      .attributes = tw_arena_alloc(arena, count, sizeof(tw_attribute)),
                      .attribute_count = count};
    /* Each is five pointers: name, prefix, namespace, and the two ends of the value. */
    for (size_t i = 0; i < count; i++, attributes += 5)
        node->attributes[i] = (tw_attribute){tw_arena_strdup(arena, (const char *)attributes[0]),
                                             attribute_value(arena, attributes[3], attributes[4])};
    return node;
}

/* The cells that a <chunk> holds, or a whole <layer>, whose size defaults to the map's. */
static tw_status read_block(const reader *r, const tw_node *block, tw_rect *cells, tw_error *err) {
    enum { REACH = TW_WORLD_UNITS / TW_TILE_UNITS };
    tw_point at = {0}, size = {0};
    const tw_node *sized = tw_node_text(block, "width", NULL) ? block : r->root;
    TW_TRY(tw_node_int(block, "x", -REACH, REACH, &at.x, err));
    TW_TRY(tw_node_int(block, "y", -REACH, REACH, &at.y, err));
    TW_TRY(tw_node_int(sized, "width", 0, TW_MAP_MAX_WIDTH, &size.x, err));
    TW_TRY(tw_node_int(sized, "height", 0, REACH, &size.y, err));
    *cells = (tw_rect){at.x, at.y, at.x + size.x, at.y + size.y};
    r->document->cells += tw_rect_area(*cells);
    if (r->document->cells <= TW_MAP_MAX_CELLS) return TW_OK;
    return tw_fail_at(err, TW_ERR_LIMIT, block->place,
                      "the map's layers have more than the limit of %d cells", TW_MAP_MAX_CELLS);
}

/* Starts decoding if the element just opened holds tile data. */
static tw_status begin_tiles(reader *r, tw_error *err) {
    tw_node *data = is(r->open, "chunk") ? r->open->parent : r->open;
    if (!is(data, "data") || !is(data->parent, "layer")) return TW_OK;
    tw_node *layer = data->parent;
    bool infinite = strcmp(tw_node_text(r->root, "infinite", "0"), "1") == 0;
    if (data == r->open && infinite) return TW_OK;
    if (!layer->tiles) {
        layer->tiles = tw_tiles_create();
        tw_vec_push(&r->document->tile_layers, layer);
    }
    tw_tile_source source = {.place = r->open->place,
                             .layer_name = tw_node_text(layer, "name", ""),
                             .encoding = tw_node_text(data, "encoding", ""),
                             .compression = tw_node_text(data, "compression", ""),
                             .tiles = layer->tiles};
    TW_TRY(read_block(r, data == r->open ? layer : r->open, &source.cells, err));
    r->decoder_depth = r->depth;
    return tw_tile_decoder_create(&source, &r->decoder, err);
}

static tw_status read_element_in_tiles(reader *r, const tw_node *node, tw_error *err) {
    if (is(node, "chunk"))
        return tw_fail_at(err, TW_ERR_FORMAT, node->place, "chunk in a map that is not infinite");
    if (!is(node, "tile")) return TW_OK;
    uint32_t gid = 0;
    TW_TRY(tw_node_gid(node, "gid", &gid, err));
    return tw_tile_decoder_gid(r->decoder, gid, err);
}

static tw_status open_element(reader *r, const xmlChar *name, size_t count,
                              const xmlChar **attributes, tw_error *err) {
    if (++r->depth > TW_MAP_MAX_DEPTH)
        return tw_fail_at(err, TW_ERR_LIMIT, here(r), "elements nest deeper than the limit of %d",
                          TW_MAP_MAX_DEPTH);
    if (r->decoder) {
        tw_arena_reset(&r->scratch);
        return read_element_in_tiles(r, make_node(r, &r->scratch, name, count, attributes), err);
    }
    tw_node *node = make_node(r, &r->document->arena, name, count, attributes);
    node->parent = r->open;
    if (!r->open)
        r->root = node;
    else if (r->open->last_child)
        r->open->last_child = r->open->last_child->next = node;
    else
        r->open->last_child = r->open->first_child = node;
    r->open = node;
    r->text.count = 0;
    return begin_tiles(r, err);
}

static tw_status close_element(reader *r, tw_error *err) {
    int depth = r->depth--;
    if (r->decoder) {
        if (depth > r->decoder_depth) return TW_OK;
        TW_TRY(tw_tile_decoder_finish(r->decoder, err));
        tw_tile_decoder_destroy(r->decoder);
        r->decoder = NULL;
    } else if (r->text.count && !r->open->first_child) {
        r->open->text = tw_arena_text(&r->document->arena, (char *)r->text.items, r->text.count);
    }
    r->text.count = 0;
    r->open = r->open->parent;
    return TW_OK;
}

static void on_open(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                    int namespace_count, const xmlChar **namespaces, int attribute_count,
                    int defaulted_count, const xmlChar **attributes) {
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    reader *r = context;
    if (r->status == TW_OK)
        settle(r, open_element(r, name, (size_t)attribute_count, attributes, r->err));
}

static void on_close(void *context, const xmlChar *name, const xmlChar *prefix,
                     const xmlChar *uri) {
    (void)name, (void)prefix, (void)uri;
    reader *r = context;
    if (r->status == TW_OK) settle(r, close_element(r, r->err));
}

static void on_text(void *context, const xmlChar *text, int size) {
    reader *r = context;
    if (r->status != TW_OK) return;
    if (r->decoder)
        settle(r, tw_tile_decoder_text(r->decoder, (const char *)text, (size_t)size, r->err));
    else
        tw_buffer_append(&r->text, text, (size_t)size);
}

static void on_entity(void *context, const xmlChar *name, int type, const xmlChar *public_id,
                      const xmlChar *system_id, xmlChar *content) { // NOLINT(*-non-const-parameter)
    (void)type, (void)public_id, (void)system_id, (void)content;
    reader *r = context;
    settle(r, tw_fail_at(r->err, TW_ERR_UNSUPPORTED, here(r),
                         "declares the entity \"%s\", which a map may not do", name));
}

#if LIBXML_VERSION >= 21200
static void on_error(void *context, const xmlError *error) {
#else
static void on_error(void *context, xmlError *error) {
#endif
    reader *r = context;
    if (error->level != XML_ERR_FATAL || r->status != TW_OK) return;
    const char *cause = error->message ? error->message : "";
    /* The parser's words for these two speak of extra content, when there is too little. */
    if (error->code == XML_ERR_DOCUMENT_END && !r->root) cause = "the file has no elements";
    if (error->code == XML_ERR_DOCUMENT_END && r->open) cause = "the file is cut short";
    r->status = tw_fail_at(r->err, TW_ERR_FORMAT, ((tw_place){r->path, error->line}),
                           "not valid XML: %.*s", (int)strcspn(cause, "\n"), cause);
}

static void parse(reader *r, FILE *file) {
    char piece[1 << 16];
    for (bool last = false; !last && r->status == TW_OK;) {
        size_t size = fread(piece, 1, sizeof piece, file);
        last = size < sizeof piece;
        int failed = xmlParseChunk(r->parser, piece, (int)size, last);
        if (r->status != TW_OK) return;
        if (ferror(file))
            r->status = tw_fail_at(r->err, TW_ERR_SYSTEM, here(r), "cannot read any further");
        else if ((failed && !r->parser->wellFormed) || (last && (!r->root || r->open)))
            r->status = tw_fail_at(r->err, TW_ERR_FORMAT, here(r), "not valid XML");
        else if (r->document->arena.used_bytes + r->text.count > MAX_TREE_BYTES)
            r->status =
                tw_fail_at(r->err, TW_ERR_LIMIT, here(r),
                           "objects and text take more than the limit of %d bytes", MAX_TREE_BYTES);
    }
}

tw_status tw_xml_read(const char *path, tw_document *document, tw_node **root, tw_error *err) {
    FILE *file;
    TW_TRY(tw_file_open(path, &file, err));
    reader r = {.document = document, .path = tw_arena_strdup(&document->arena, path), .err = err};
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_open,
                             .endElementNs = on_close,
                             .characters = on_text,
                             .ignorableWhitespace = on_text,
                             .cdataBlock = on_text,
                             .entityDecl = on_entity,
                             .serror = on_error};
    r.parser = tw_allocated(xmlCreatePushParserCtxt(&handler, &r, NULL, 0, NULL));
    xmlCtxtUseOptions(r.parser, XML_PARSE_NONET);
    parse(&r, file);

    xmlFreeDoc(r.parser->myDoc); /* Made only to hold declarations. */
    xmlFreeParserCtxt(r.parser);
    tw_tile_decoder_destroy(r.decoder);
    tw_arena_clear(&r.scratch);
    tw_vec_clear(&r.text);
    fclose(file);
    if (r.status == TW_OK) *root = r.root;
    return r.status;
}
