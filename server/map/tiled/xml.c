#include "map/tiled/xml.h"

#include "base/buffer.h"
#include "map/map.h"
#include "map/tiled/block.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <unistd.h>

enum {
    MAX_ATTRIBUTES = 256,
    MAX_NAMES = 4096, /* The table in which libxml2 keeps them stops growing, and slows down. */
    MAX_TAG_BYTES = 1 << 23, /* Just under where libxml2 gives up with an internal error. */
    MAX_DOCTYPE_BYTES = 1 << 16,
    UNSURVEYED_CELLS = 1 << 26, /* Few enough to decode in a moment. */
};

/* A few bytes can declare, and compress, more cells than can be decoded quickly. So once a map has
 * proved large, a second reader surveys the whole file against the limits, decoding nothing. */
typedef enum { NOT_SURVEYED, SURVEYING, SURVEYED } survey_state;

typedef struct {
    xmlParserCtxt *parser;
    tw_document *document;
    FILE *file;
    const char *path;
    survey_state survey;
    tw_tiled_node *root, *open;
    int depth;
    tw_buffer text; /* Of the open element. */

    int block_depth;   /* Of the open <data> or <chunk> of a layer, or 0. */
    bool block_is_due; /* It has not been declared: a <data> may yet prove to hold chunks. */
    long text_line;    /* Where its text starts, after any space. */
    tw_tile_decoder *decoder;
    tw_arena scratch; /* For a <tile> of tile data, which is too common to keep. */

    tw_status status;
    tw_error *err;
} reader;

static bool is(const tw_tiled_node *node, const char *name) {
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

static tw_tiled_node *make_node(const reader *r, tw_arena *arena, const xmlChar *name, size_t count,
                                const xmlChar **attributes) {
    tw_tiled_node *node = tw_arena_alloc(arena, 1, sizeof *node);
    *node = (tw_tiled_node){.name = tw_arena_strdup(arena, (const char *)name),
                            .place = here(r),
                            .attributes = tw_arena_alloc(arena, count, sizeof(tw_attribute)),
                            .attribute_count = count};
    /* Each is five pointers: name, prefix, namespace, and the two ends of the value. */
    for (size_t i = 0; i < count; i++, attributes += 5)
        node->attributes[i] = (tw_attribute){tw_arena_strdup(arena, (const char *)attributes[0]),
                                             attribute_value(arena, attributes[3], attributes[4])};
    return node;
}

static tw_status read_file(reader *r);

static tw_status survey(reader *r, tw_error *err) {
    r->survey = SURVEYED;
    tw_document document = {0};
    tw_status status = read_file(&(reader){
        .document = &document, .file = r->file, .path = r->path, .survey = SURVEYING, .err = err});
    tw_document_clear(&document);
    return status;
}

static tw_status begin_block(reader *r, tw_error *err) {
    if (!r->block_is_due) return TW_OK;
    r->block_is_due = false;
    tw_tile_source source;
    TW_TRY(tw_block_declare(r->document, r->open, &source, err));
    if (r->survey == SURVEYING) return TW_OK;
    if (r->survey == NOT_SURVEYED && r->document->cells > UNSURVEYED_CELLS) TW_TRY(survey(r, err));
    source.text_line = r->text_line;
    return tw_tile_decoder_create(&source, &r->decoder, err);
}

static tw_status end_block(reader *r, tw_error *err) {
    /* An infinite layer with nothing on it has no chunks. */
    if (is(r->open, "chunk") || strcmp(tw_tiled_node_text(r->root, "infinite", "0"), "1") != 0)
        TW_TRY(begin_block(r, err));
    if (r->decoder) TW_TRY(tw_tile_decoder_finish(r->decoder, err));
    tw_tile_decoder_destroy(r->decoder);
    r->decoder = NULL;
    r->block_depth = 0;
    return TW_OK;
}

static tw_status read_element_in_block(reader *r, const tw_tiled_node *node, tw_error *err) {
    if (is(node, "chunk"))
        return tw_fail_at(err, TW_ERR_FORMAT, node->place, "chunk in the middle of tile data");
    if (!is(node, "tile")) return TW_OK;
    uint32_t gid = 0;
    TW_TRY(tw_tiled_node_gid(node, "gid", &gid, err));
    TW_TRY(begin_block(r, err));
    return r->decoder ? tw_tile_decoder_gid(r->decoder, gid, err) : TW_OK;
}

static tw_status read_text_in_block(reader *r, const char *text, size_t size, tw_error *err) {
    for (; r->block_is_due && size && (unsigned char)*text <= ' '; text++, size--)
        r->text_line += *text == '\n';
    if (!size) return TW_OK;
    TW_TRY(begin_block(r, err));
    return r->decoder ? tw_tile_decoder_text(r->decoder, text, size, err) : TW_OK;
}

static tw_status fail_on_attributes(const reader *r) {
    return tw_fail_at(r->err, TW_ERR_LIMIT, here(r),
                      "an element has more than the limit of %d attributes", MAX_ATTRIBUTES);
}

static tw_status open_element(reader *r, const xmlChar *name, size_t count,
                              const xmlChar **attributes, tw_error *err) {
    if (++r->depth > TW_MAP_MAX_DEPTH)
        return tw_fail_at(err, TW_ERR_LIMIT, here(r), "elements nest deeper than the limit of %d",
                          TW_MAP_MAX_DEPTH);
    bool is_first_chunk = r->block_is_due && r->depth == r->block_depth + 1 &&
                          is(r->open, "data") && strcmp((const char *)name, "chunk") == 0;
    if (r->block_depth && !is_first_chunk) {
        tw_arena_reset(&r->scratch);
        return read_element_in_block(r, make_node(r, &r->scratch, name, count, attributes), err);
    }
    tw_tiled_node *node = make_node(r, &r->document->arena, name, count, attributes);
    if (r->open)
        tw_tiled_node_append(r->open, node);
    else
        r->root = node;
    r->open = node;
    r->text.count = 0;
    const tw_tiled_node *data = is(node, "chunk") ? node->parent : node;
    r->block_is_due = is(data, "data") && is(data->parent, "layer");
    r->block_depth = r->block_is_due ? r->depth : 0;
    r->text_line = node->place.line;
    return TW_OK;
}

static tw_status close_element(reader *r, tw_error *err) {
    int depth = r->depth--;
    if (r->block_depth) {
        if (depth > r->block_depth) return TW_OK;
        TW_TRY(end_block(r, err));
    } else if (r->text.count && !r->open->first_child) {
        r->open->text = tw_arena_text(&r->document->arena, (char *)r->text.items, r->text.count);
    }
    r->block_is_due = false;
    r->text.count = 0;
    r->open = r->open->parent;
    return TW_OK;
}

static void on_open(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                    int namespace_count, const xmlChar **namespaces, int attribute_count,
                    int defaulted_count, const xmlChar **attributes) {
    (void)prefix, (void)uri, (void)namespaces, (void)defaulted_count;
    reader *r = context;
    if (attribute_count + namespace_count > MAX_ATTRIBUTES) settle(r, fail_on_attributes(r));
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
    if (r->block_depth)
        settle(r, read_text_in_block(r, (const char *)text, (size_t)size, r->err));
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

/* Defaults multiply as entities do: each would be added to every element of its kind. */
static void on_attribute_list(void *context, const xmlChar *element, const xmlChar *name, int type,
                              int presence, const xmlChar *value, xmlEnumeration *choices) {
    (void)element, (void)type, (void)presence, (void)value;
    reader *r = context;
    xmlFreeEnumeration(choices);
    settle(r, tw_fail_at(r->err, TW_ERR_UNSUPPORTED, here(r),
                         "declares the attribute \"%s\", which a map may not do", name));
}

#if LIBXML_VERSION >= 21200
static void on_error(void *context, const xmlError *error) {
#else
static void on_error(void *context, xmlError *error) {
#endif
    reader *r = context;
    if (error->level != XML_ERR_FATAL || r->status != TW_OK) return;
    const char *cause = error->message ? error->message : "";
    /* The parser's words for these mislead: they speak of an empty file, or of extra content. */
    if (error->code == XML_ERR_DOCUMENT_EMPTY)
        cause = "a Tiled file starts with '<', or as JSON with '{'";
    if (error->code == XML_ERR_DOCUMENT_END && !r->root) cause = "the file has no elements";
    if (error->code == XML_ERR_DOCUMENT_END && r->open) cause = "the file is cut short";
    r->status = tw_fail_at(r->err, TW_ERR_FORMAT, ((tw_place){r->path, error->line}),
                           "not valid XML: %.*s", (int)strcspn(cause, "\n"), cause);
}

/* libxml2 waits for the end of a tag and then compares each attribute with every other, so they
 * must be counted before it gets there. */
static bool awaits_crowded_tag(const xmlParserCtxt *parser) {
    if (parser->instate != XML_PARSER_START_TAG) return false;
    int count = 0;
    for (const xmlChar *at = parser->input->cur, *end = parser->input->end; at < end; at++) {
        if (*at != '"' && *at != '\'') continue;
        at = memchr(at + 1, *at, (size_t)(end - at - 1));
        if (!at || ++count > MAX_ATTRIBUTES) break;
    }
    return count > MAX_ATTRIBUTES;
}

/* Between pieces: stops before the parser meets anything that would take it too long. */
static tw_status check_limits(const reader *r, tw_error *err) {
    xmlParserCtxt *parser = r->parser;
    if (awaits_crowded_tag(parser)) return fail_on_attributes(r);
    if (xmlDictSize(parser->dict) > MAX_NAMES)
        return tw_fail_at(err, TW_ERR_LIMIT, here(r),
                          "elements and attributes have more than the limit of %d different names",
                          MAX_NAMES);
    ptrdiff_t waiting_bytes = parser->input->end - parser->input->cur;
    if (parser->instate == XML_PARSER_DTD && waiting_bytes > MAX_DOCTYPE_BYTES)
        return tw_fail_at(err, TW_ERR_LIMIT, here(r),
                          "the DOCTYPE is longer than the limit of %d bytes", MAX_DOCTYPE_BYTES);
    if (waiting_bytes > MAX_TAG_BYTES)
        return tw_fail_at(err, TW_ERR_LIMIT, here(r),
                          "a tag or comment is longer than the limit of %d bytes", MAX_TAG_BYTES);
    return tw_map_check_tree_size(r->document->arena.used_bytes + r->text.count, here(r), err);
}

static tw_status parse(reader *r) {
    char piece[1 << 16];
    for (off_t offset = 0;; offset += (off_t)sizeof piece) {
        ssize_t size = pread(fileno(r->file), piece, sizeof piece, offset);
        if (size < 0) return tw_fail_at(r->err, TW_ERR_SYSTEM, here(r), "cannot read any further");
        bool last = (size_t)size < sizeof piece;
        int failed = xmlParseChunk(r->parser, piece, (int)size, last);
        TW_TRY(r->status);
        if ((failed && !r->parser->wellFormed) || (last && (!r->root || r->open)))
            return tw_fail_at(r->err, TW_ERR_FORMAT, here(r), "not valid XML");
        if (last) return TW_OK;
        TW_TRY(check_limits(r, r->err));
    }
}

static tw_status read_file(reader *r) {
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_open,
                             .endElementNs = on_close,
                             .characters = on_text,
                             .ignorableWhitespace = on_text,
                             .cdataBlock = on_text,
                             .entityDecl = on_entity,
                             .attributeDecl = on_attribute_list,
                             .serror = on_error};
    r->parser = tw_allocated(xmlCreatePushParserCtxt(&handler, r, NULL, 0, NULL));
    xmlCtxtUseOptions(r->parser, XML_PARSE_NONET);
    tw_status status = parse(r);

    xmlFreeDoc(r->parser->myDoc); /* Made only to hold declarations. */
    xmlFreeParserCtxt(r->parser);
    tw_tile_decoder_destroy(r->decoder);
    tw_arena_clear(&r->scratch);
    tw_vec_clear(&r->text);
    return status;
}

tw_status tw_xml_read(FILE *file, const char *path, tw_document *document, tw_tiled_node **root,
                      tw_error *err) {
    reader r = {.document = document, .file = file, .path = path, .err = err};
    TW_TRY(read_file(&r));
    *root = r.root;
    return TW_OK;
}
