#include "map/load.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "map/costs.h"
#include "map/generated/generator.h"
#include "map/ldtk/ldtk.h"
#include "map/plain/plain.h"
#include "map/tiled/tiled.h"
#include "map/walls/solidity.h"

#include <ctype.h>

typedef enum { GENERATED, TILED, LDTK, PLAIN } format;

static tw_status refuse_other_kinds(const char *path, const char *head, tw_error *err) {
    static const char *const kinds[][2] = {
        {"\x89PNG", "a PNG image"},       {"\xff\xd8\xff", "a JPEG image"},
        {"GIF8", "a GIF image"},          {"PK\3\4", "a zip archive or a spreadsheet"},
        {"\x1f\x8b", "a gzip archive"},   {"versionhttps://git-lfs", "a Git LFS pointer"},
        {"return{", "Tiled's Lua export"}};
    for (size_t i = 0; i < TW_COUNT(kinds); i++)
        if (tw_text_starts_with(head, kinds[i][0]))
            return tw_fail_at(err, TW_ERR_UNSUPPORTED, ((tw_place){path, 0}),
                              "is %s, not a Tiled map, an LDtk project or a grid of text",
                              kinds[i][1]);
    if (tw_path_ends_with(path, ".lua"))
        return tw_fail_at(err, TW_ERR_UNSUPPORTED, ((tw_place){path, 0}),
                          "is Lua, not a map; rules load with the map that has their name, or "
                          "by the setting rules.file");
    return TW_OK;
}

static bool has_ldtk_key(const char *head) {
    static const char *const keys[] = {
        "\"__header__\":", "\"jsonVersion\":", "\"defaultGridSize\":", "\"layerInstances\":"};
    for (size_t i = 0; i < TW_COUNT(keys); i++)
        if (strstr(head, keys[i])) return true;
    return false;
}

/* For a file whose start settles nothing, so that the right reader says what is wrong with it. */
static format format_by_ending(const char *path, format otherwise) {
    static const struct {
        const char *ending;
        format is;
    } rows[] = {{".ldtk", LDTK}, {".ldtkl", LDTK}, {".tmx", TILED},  {".tmj", TILED},
                {".xml", TILED}, {".json", TILED}, {".world", TILED}};
    for (size_t i = 0; i < TW_COUNT(rows); i++)
        if (tw_path_ends_with(path, rows[i].ending)) return rows[i].is;
    return otherwise;
}

static tw_status detect(const char *path, format *out, tw_error *err) {
    if (tw_map_is_generated(path)) {
        *out = GENERATED;
        return TW_OK;
    }
    /* The start of the file without its spaces, or the zero bytes of UTF-16. */
    char head[4096];
    FILE *file;
    TW_TRY(tw_file_open(path, &file, err));
    size_t size = fread(head, 1, sizeof head - 1, file), kept = 0;
    fclose(file);
    for (size_t i = 0; i < size; i++)
        if (!strchr(" \t\r\n", head[i])) head[kept++] = head[i];
    head[kept] = '\0';
    TW_TRY(refuse_other_kinds(path, head, err));

    const char *text = head + strspn(head, "\xef\xbb\xbf\xff\xfe"); /* Byte order marks. */
    if (tw_text_starts_with(text, "{\""))
        *out = has_ldtk_key(text) ? LDTK : format_by_ending(path, TILED);
    else if (text[0] == '<' && (text[1] == '?' || text[1] == '!' || islower((uint8_t)text[1])))
        *out = TILED;
    else
        *out = format_by_ending(path, PLAIN);
    return TW_OK;
}

static tw_status read_map(tw_map *map, const tw_map_options *options, tw_error *err) {
    format is;
    TW_TRY(detect(map->path, &is, err));
    if (is == LDTK) return tw_ldtk_read(map, options, err);
    if (options->level && *options->level)
        return tw_fail_at(err, TW_ERR_ARGUMENT, ((tw_place){map->path, 0}),
                          "is not an LDtk project, so it has no level \"%s\"", options->level);
    if (is == GENERATED) return tw_generator_read(map, options, err);
    return is == TILED ? tw_tiled_read(map, err) : tw_plain_read(map, options, err);
}

tw_status tw_map_load(const char *path, const tw_map_options *options, tw_map **out,
                      tw_error *err) {
    tw_map *map = tw_map_create(path);
    tw_status status = read_map(map, options, err);
    if (status == TW_OK) status = tw_solidity_decide(map, options, err);
    if (status != TW_OK) {
        tw_map_destroy(map);
        return status;
    }
    tw_costs_check(map);
    *out = map;
    return TW_OK;
}
