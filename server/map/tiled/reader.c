#include "map/tiled/reader.h"

#include "base/file.h"
#include "base/path.h"
#include "map/tiled/document.h"

#include <jansson.h>
#include <math.h>
#include <xxhash.h>

void tw_tiled_reader_clear(tw_tiled_reader *reader) {
    tw_table_clear(&reader->classes);
    tw_table_clear(&reader->tileset_files);
    tw_table_clear(&reader->template_files);
    tw_table_clear(&reader->heritages);
    tw_table_clear(&reader->tile_properties);
    tw_table_clear(&reader->uncounted_tilesets);
    tw_table_clear(&reader->lengthened_tilesets);
    json_decref(reader->class_definitions);
    tw_document_clear(&reader->templates);
    tw_arena_clear(&reader->paths);
}

void *tw_tiled_scratch(tw_tiled_reader *reader, size_t size) {
    return tw_arena_alloc(&reader->templates.arena, 1, size);
}

static char *referred_path(tw_arena *arena, const tw_tiled_node *node, const char *name) {
    return tw_file_resolve(arena, node->place.file, tw_tiled_node_text(node, name, ""));
}

uint64_t tw_tiled_file_key(tw_tiled_reader *reader, const tw_tiled_node *node, const char *name) {
    tw_arena *arena = &reader->paths;
    tw_arena_reset(arena);
    const char *path = referred_path(arena, node, name);
    path = tw_path_absolute(arena, path);
    return XXH3_64bits(path, strlen(path));
}

tw_status tw_tiled_follow(const tw_tiled_node *node, const char *name, const char *kind,
                          tw_document *document, tw_tiled_node **root, tw_error *err) {
    const char *path = referred_path(&document->arena, node, name);
    tw_status status = tw_document_read(path, document, root, err);
    if (status != TW_OK) return tw_fail_at(err, status, node->place, "%s %s", kind, err->message);
    if (strcmp((*root)->name, kind) == 0) return TW_OK;
    return tw_fail_at(err, TW_ERR_FORMAT, node->place, "%s is not a %s", path, kind);
}

const char *tw_tiled_text(tw_tiled_reader *reader, const tw_tiled_node *node, const char *name) {
    const char *text = tw_tiled_node_text(node, name, "");
    return *text ? tw_arena_strdup(&reader->map->arena, text) : "";
}

/* An image's transparent colour has no '#' in TMX. */
const char *tw_tiled_color(tw_tiled_reader *reader, const tw_tiled_node *node, const char *name) {
    const char *text = tw_tiled_node_text(node, name, "");
    if (!*text || *text == '#') return tw_tiled_text(reader, node, name);
    char *color = tw_arena_alloc(&reader->map->arena, strlen(text) + 2, 1);
    stpcpy(stpcpy(color, "#"), text);
    return color;
}

/* Tiled 1.9 wrote `class` on objects and tiles, where every other version writes `type`. */
const char *tw_tiled_class(tw_tiled_reader *reader, const tw_tiled_node *node) {
    return tw_tiled_text(reader, node, *tw_tiled_node_text(node, "type", "") ? "type" : "class");
}

tw_status tw_tiled_flag(const tw_tiled_node *node, const char *name, bool *out, tw_error *err) {
    const char *text = tw_tiled_node_text(node, name, NULL);
    if (!text) return TW_OK;
    bool yes = strcmp(text, "1") == 0 || strcmp(text, "true") == 0;
    if (!yes && strcmp(text, "0") != 0 && strcmp(text, "false") != 0)
        return tw_fail_at(err, TW_ERR_FORMAT, node->place, "%s has %s \"%.40s\"; expected 0 or 1",
                          node->name, name, text);
    *out = yes;
    return TW_OK;
}

static tw_status read_coordinate(const tw_tiled_node *node, const char *name, double *out,
                                 tw_error *err) {
    TW_TRY(tw_tiled_node_number(node, name, out, err));
    if (fabs(*out) <= TW_TILED_MAX_PIXELS) return TW_OK;
    return tw_fail_at(err, TW_ERR_LIMIT, node->place, "%s has %s %g, beyond the limit of %g",
                      node->name, name, *out, TW_TILED_MAX_PIXELS);
}

tw_status tw_tiled_pixels(const tw_tiled_node *node, const char *x, const char *y, tw_pixels *out,
                          tw_error *err) {
    TW_TRY(read_coordinate(node, x, &out->x, err));
    return read_coordinate(node, y, &out->y, err);
}

tw_status tw_tiled_point(const tw_tiled_node *node, const char *x, const char *y, int32_t low,
                         int32_t high, tw_point *out, tw_error *err) {
    TW_TRY(tw_tiled_node_int(node, x, low, high, &out->x, err));
    return tw_tiled_node_int(node, y, low, high, &out->y, err);
}

tw_status tw_tiled_image(tw_tiled_reader *reader, const tw_tiled_node *owner, tw_image *out,
                         tw_error *err) {
    const tw_tiled_node *node = tw_tiled_node_child(owner, "image");
    if (!node) return TW_OK;
    if (*tw_tiled_node_text(node, "source", ""))
        out->path = referred_path(&reader->map->arena, node, "source");
    out->transparent_color = tw_tiled_color(reader, node, "trans");
    /* Tiled writes -1 for an image that it could not find. */
    tw_point size = {0};
    TW_TRY(tw_tiled_point(node, "width", "height", -1, TW_TILED_MAX_IMAGE_PX, &size, err));
    out->size_px = (tw_point){tw_max(size.x, 0), tw_max(size.y, 0)};
    return TW_OK;
}
