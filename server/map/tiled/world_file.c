#include "map/tiled/world_file.h"

#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "base/table.h"
#include "base/text.h"
#include "map/tiled/folder.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <math.h>
#include <pcre2.h>
#include <xxhash.h>

enum {
    MAX_FILE_BYTES = 16 << 20,
    MAX_PATTERNS = 256,
    MAX_MATCH_STEPS = 100000, /* For one name, against patterns that backtrack without end. */
    MAX_PX = 1 << 30,
};

typedef struct {
    tw_place place;
    tw_arena *arena;
    tw_world_members *members;
    tw_table seen;
    tw_name_list names; /* In the world's folder. */
} lister;

typedef struct {
    const char *text;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    tw_pixels multiplier, offset;
} pattern;

/* A map that is both listed and matched, at one place, is there once. */
static tw_status add_member(lister *l, const char *name, tw_pixels at, tw_error *err) {
    if (!(fabs(at.x) <= MAX_PX && fabs(at.y) <= MAX_PX))
        return tw_fail_at(err, TW_ERR_LIMIT, l->place,
                          "%s is beyond the limit of %d pixels from the origin", name, MAX_PX);
    tw_world_member member = {tw_file_resolve(l->arena, l->place.file, name),
                              {(int32_t)lround(at.x), (int32_t)lround(at.y)}};
    const char *whole = tw_path_absolute(l->arena, member.path);
    uint64_t key =
        XXH3_64bits_withSeed(whole, strlen(whole), tw_table_key(member.at_px.x, member.at_px.y));
    if (tw_table_get(&l->seen, key)) return TW_OK;
    if (l->members->count == TW_WORLD_FILE_MAX_MAPS)
        return tw_fail_at(err, TW_ERR_LIMIT, l->place,
                          "the world has more than the limit of %d maps", TW_WORLD_FILE_MAX_MAPS);
    tw_table_put_number(&l->seen, key, 1);
    tw_vec_push(l->members, member);
    return TW_OK;
}

static tw_status add_listed(lister *l, json_t *entry, size_t index, tw_error *err) {
    const char *name;
    tw_pixels at = {0};
    json_error_t problem;
    if (json_unpack_ex(entry, &problem, 0, "{ss s?F s?F}", "fileName", &name, "x", &at.x, "y",
                       &at.y) != 0)
        return tw_fail_at(err, TW_ERR_FORMAT, l->place, "maps[%zu]: %s", index, problem.text);
    return add_member(l, name, at, err);
}

static bool captured_number(const pattern *p, uint32_t group, double *out) {
    char text[32];
    PCRE2_SIZE room = sizeof text;
    return pcre2_substring_copy_bynumber(p->match, group, (PCRE2_UCHAR *)text, &room) == 0 &&
           tw_text_to_number(text, out);
}

static bool has_map_ending(const char *name) {
    return tw_path_ends_with(name, ".tmx") || tw_path_ends_with(name, ".tmj") ||
           tw_path_ends_with(name, ".json") || tw_path_ends_with(name, ".xml");
}

static tw_status add_if_matched(lister *l, const pattern *p, const char *name, tw_error *err) {
    int found = pcre2_match(p->code, (PCRE2_SPTR)name, strlen(name), 0, 0, p->match, p->context);
    if (found == PCRE2_ERROR_NOMATCH) return TW_OK;
    if (found < 0)
        return tw_fail_at(err, TW_ERR_LIMIT, l->place, "pattern \"%s\" takes too long on %s",
                          p->text, name);
    /* A pattern may match any part of a name, so also that of a backup or a picture of a map. */
    if (name[pcre2_get_ovector_pointer(p->match)[1]] && !has_map_ending(name)) return TW_OK;
    tw_pixels at;
    if (!captured_number(p, 1, &at.x) || !captured_number(p, 2, &at.y))
        return tw_fail_at(err, TW_ERR_FORMAT, l->place,
                          "pattern \"%s\" must capture two numbers, x and y, from %s", p->text,
                          name);
    at = (tw_pixels){at.x * p->multiplier.x + p->offset.x, at.y * p->multiplier.y + p->offset.y};
    return add_member(l, name, at, err);
}

static tw_status add_matched(lister *l, json_t *entry, size_t index, tw_error *err) {
    pattern p = {.multiplier = {1, 1}};
    json_error_t problem;
    if (json_unpack_ex(entry, &problem, 0, "{ss s?F s?F s?F s?F}", "regexp", &p.text, "multiplierX",
                       &p.multiplier.x, "multiplierY", &p.multiplier.y, "offsetX", &p.offset.x,
                       "offsetY", &p.offset.y) != 0)
        return tw_fail_at(err, TW_ERR_FORMAT, l->place, "patterns[%zu]: %s", index, problem.text);
    int code;
    PCRE2_SIZE offset;
    p.code = pcre2_compile((PCRE2_SPTR)p.text, PCRE2_ZERO_TERMINATED,
                           PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &code, &offset, NULL);
    if (!p.code) {
        pcre2_get_error_message(code, (PCRE2_UCHAR *)problem.text, sizeof problem.text);
        return tw_fail_at(err, TW_ERR_FORMAT, l->place, "pattern \"%s\": %s", p.text, problem.text);
    }
    p.match = tw_allocated(pcre2_match_data_create_from_pattern(p.code, NULL));
    p.context = tw_allocated(pcre2_match_context_create(NULL));
    pcre2_set_match_limit(p.context, MAX_MATCH_STEPS);
    tw_status status = TW_OK;
    for (size_t i = 0; status == TW_OK && i < l->names.count; i++)
        status = add_if_matched(l, &p, l->names.items[i], err);
    pcre2_match_context_free(p.context);
    pcre2_match_data_free(p.match);
    pcre2_code_free(p.code);
    return status;
}

static tw_status add_all(lister *l, const json_t *root, tw_error *err) {
    const json_t *maps = json_object_get(root, "maps");
    const json_t *patterns = json_object_get(root, "patterns");
    if (json_array_size(patterns) > MAX_PATTERNS)
        return tw_fail_at(err, TW_ERR_LIMIT, l->place,
                          "the world has more than the limit of %d patterns", MAX_PATTERNS);
    if (json_array_size(patterns)) l->names = tw_folder_names(l->arena, l->place.file);
    for (size_t i = 0; i < json_array_size(maps); i++)
        TW_TRY(add_listed(l, json_array_get(maps, i), i, err));
    for (size_t i = 0; i < json_array_size(patterns); i++)
        TW_TRY(add_matched(l, json_array_get(patterns, i), i, err));
    if (l->members->count) return TW_OK;
    return tw_fail_at(err, TW_ERR_FORMAT, l->place,
                      "the world lists no map, and no file beside it matches a pattern");
}

tw_status tw_world_file_read(const char *path, tw_arena *arena, tw_world_members *members,
                             tw_error *err) {
    json_t *root;
    TW_TRY(tw_json_read(path, MAX_FILE_BYTES, 0, &root, err));
    lister l = {.place = {path, 0}, .arena = arena, .members = members};
    tw_status status = add_all(&l, root, err);
    tw_table_clear(&l.seen);
    tw_vec_clear(&l.names);
    json_decref(root);
    return status;
}
