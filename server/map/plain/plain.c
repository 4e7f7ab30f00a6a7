#include "map/plain/plain.h"

#include "base/text.h"
#include "base/text_file.h"
#include "map/plain/legend.h"

#include <jansson.h>
#include <math.h>
#include <strings.h>
#include <utf8proc.h>

enum {
    MAX_BYTES = 1 << 28,
    MAX_CELLS = 1 << 28,
    MAX_NUMBER = 1 << 24,
    MAX_SPAWNS = 1 << 16,
    CELL_PX = 16,
};

/* What stands between the numbers of a file that has no comma, semicolon or tab. */
static const char SPACES = ' ';

/* Terminated text, and the number of its first line. */
typedef struct {
    const char *at;
    long line;
} cursor;

/* The text is read twice: to check and measure it, then to store it. */
typedef struct {
    tw_map *map;
    tw_error *err;
    cursor next;
    char separator;  /* 0 if there is one character a cell. */
    tw_table glyphs; /* Of the legend. */
    bool storing;
    uint32_t *row; /* Where the next row is stored. It starts empty. */
    tw_point size;
    uint32_t highest;
    bool ids_from_zero, has_zero;
    TW_VEC(tw_point) spawns;
} reader;

#define fail(r, status, ...)                                                                       \
    tw_fail_at((r)->err, status, ((tw_place){(r)->map->path, (r)->next.line}), __VA_ARGS__)

static bool ends_line(char c) {
    return c == '\n' || c == '\r' || c == '\0';
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_blank_line(const char *at) {
    return ends_line(at[strspn(at, " \t")]);
}

static void skip_line(cursor *text) {
    text->at += strcspn(text->at, "\r\n");
    const char *at = text->at;
    if (at[0] == '\r' && at[1] == '\r' && at[2] == '\n') at++; /* Converted for Windows twice. */
    if (at[0] == '\r' && at[1] == '\n') at++;
    text->at = at + (*at != '\0');
    text->line++;
}

static tw_status fail_too_wide(reader *r) {
    return fail(r, TW_ERR_LIMIT, "a row is longer than the limit of %d cells", TW_MAP_MAX_WIDTH);
}

static tw_status read_characters(reader *r, int32_t y, int32_t *width) {
    const char *at = r->next.at;
    int32_t x = 0, known = -1;
    for (const tw_glyph *glyph = NULL; !ends_line(*at); x++) {
        int32_t point = (uint8_t)*at;
        utf8proc_ssize_t size =
            point < 0x80 ? 1 : utf8proc_iterate((const uint8_t *)at, -1, &point);
        if (size < 0) return fail(r, TW_ERR_FORMAT, "column %d is not text in UTF-8", x + 1);
        if (point != known) glyph = tw_table_get(&r->glyphs, (uint64_t)point);
        known = point;
        if (!glyph && is_blank_line(at)) break;
        if (!glyph)
            return fail(r, TW_ERR_FORMAT,
                        "column %d has '%.*s' (U+%04X), which is not in the legend; say what it is "
                        "in grid.legend",
                        x + 1, (int)size, at, (unsigned)point);
        if (x == TW_MAP_MAX_WIDTH) return fail_too_wide(r);
        if (glyph->spawns && !r->storing) {
            if (r->spawns.count == MAX_SPAWNS)
                return fail(r, TW_ERR_LIMIT, "has more than the limit of %d spawns", MAX_SPAWNS);
            tw_vec_push(&r->spawns, (tw_point){x, y});
        }
        if (glyph->gid || point != ' ') *width = x + 1;
        if (r->storing && glyph->gid) r->row[x] = glyph->gid;
        at += size;
    }
    r->next.at = at;
    return TW_OK;
}

/* Spaces, and the quotes that spreadsheets add. */
static const char *skip_padding(const char *at, char separator) {
    while (*at == ' ' || *at == '"' || (*at == '\t' && separator != '\t')) at++;
    return at;
}

/* Returns the end of a whole number such as "-1", "3.0" or NumPy's "1.2e+01", or NULL. */
static const char *parse_whole(const char *text, int64_t *out) {
    const char *at = text + (*text == '-');
    if (!is_digit(*at)) return NULL;
    int64_t value = 0;
    for (; is_digit(*at) && value <= UINT32_MAX; at++) value = value * 10 + (*at - '0');
    *out = *text == '-' ? -value : value;
    if (*at != '.' && *at != 'e' && *at != 'E') return at;

    char *end;
    double real = strtod(text, &end);
    bool may_be_thousands = value && end - at == 4 && strncmp(at, ".000", 4) == 0;
    if (may_be_thousands || real != floor(real) || fabs(real) > UINT32_MAX) return NULL;
    *out = (int64_t)real;
    return end;
}

static tw_status fail_number(reader *r, const char *field, int32_t x) {
    char shown[25];
    size_t length = strcspn(field, (char[]){r->separator, '\r', '\n', '\0'});
    tw_text_format(shown, sizeof shown, "%.*s", (int)TW_MIN(length, sizeof shown), field);
    tw_text_make_plain(shown);
    return fail(r, TW_ERR_FORMAT,
                "cell %d has \"%s\", which is not a whole number from -1 to %d; a matrix has one "
                "kind of separator, and no heading or comment",
                x + 1, shown, MAX_NUMBER);
}

static tw_status read_numbers(reader *r, int32_t *width) {
    const char *at = r->next.at, separator = r->separator;
    for (int32_t x = 0; !ends_line(*(at = skip_padding(at, separator))); x++) {
        if (x == TW_MAP_MAX_WIDTH) return fail_too_wide(r);
        if (*at == separator) {
            at++;
            continue;
        }
        int64_t value = 0;
        const char *field = at, *end = parse_whole(at, &value);
        if (!end) return fail_number(r, field, x);
        at = skip_padding(end, separator);
        bool ended = *at == separator || ends_line(*at) || (separator == SPACES && at > end);
        /* Tiled writes flips in the top bits, of a signed number. */
        uint32_t gid = (uint32_t)value, number = value == -1 ? 0 : gid & TW_GID_TILE;
        if (!ended || value < INT32_MIN || value > UINT32_MAX || number > MAX_NUMBER)
            return fail_number(r, field, x);
        at += *at == separator;
        *width = x + 1;
        if (r->storing) {
            r->row[x] = value == -1 ? 0 : gid + r->ids_from_zero;
        } else {
            r->ids_from_zero |= value < 0;
            r->has_zero |= value == 0;
            r->highest = TW_MAX(r->highest, number);
        }
    }
    r->next.at = at;
    return TW_OK;
}

/* Reads row `y` and moves past it. *width becomes the end of its last cell that is not blank. */
static tw_status read_row(reader *r, int32_t y, int32_t *width) {
    *width = 0;
    /* In a matrix a blank line is no row, though one of bare tabs is. */
    while (r->separator && *r->next.at && ends_line(r->next.at[strspn(r->next.at, " ")]))
        skip_line(&r->next);
    return r->separator ? read_numbers(r, width) : read_characters(r, y, width);
}

static tw_status measure(reader *r) {
    for (int32_t y = 0, width; *r->next.at; y++, skip_line(&r->next)) {
        TW_TRY(read_row(r, y, &width));
        if (width) r->size = (tw_point){tw_max(r->size.x, width), y + 1};
        if (r->size.y > TW_MAP_MAX_WIDTH || (int64_t)r->size.x * r->size.y > MAX_CELLS)
            return fail(r, TW_ERR_LIMIT, "the grid is past the limit of %d rows or %d cells",
                        TW_MAP_MAX_WIDTH, MAX_CELLS);
    }
    r->next.line = 0;
    return r->size.y ? TW_OK : fail(r, TW_ERR_FORMAT, "is empty, so it is not a map");
}

static tw_status store(reader *r, tw_tiles *tiles) {
    size_t stride = (size_t)r->size.x;
    uint32_t *band = tw_alloc(stride * TW_PAGE_SIDE, sizeof *band);
    tw_status status = TW_OK;
    r->storing = true;
    for (int32_t top = 0, width; top < r->size.y; top += TW_PAGE_SIDE) {
        int32_t bottom = tw_min(top + TW_PAGE_SIDE, r->size.y);
        memset(band, 0, stride * TW_PAGE_SIDE * sizeof *band);
        for (int32_t y = top; y < bottom && status == TW_OK; y++, skip_line(&r->next)) {
            r->row = band + (size_t)(y - top) * stride;
            status = read_row(r, y, &width);
        }
        tw_tiles_write(tiles, (tw_rect){0, top, r->size.x, bottom}, band);
    }
    free(band);
    return status;
}

/* 0 if the text has one character a cell. */
static char find_separator(const char *text, const char *path, bool has_legend) {
    const char *ending = strrchr(path, '.');
    bool is_table = ending && (!strcasecmp(ending, ".csv") || !strcasecmp(ending, ".tsv"));
    if (has_legend && !is_table) return 0;
    const char *first = text + strspn(text, " \t\r\n\",;-");
    if (!is_table && !is_digit(*first)) return 0;
    if (strchr(text, ';')) return ';';
    if (strchr(text, ',')) return ',';
    /* Digits with nothing between them are characters. */
    bool spaced = is_table || strchr(text, '-');
    for (const char *at = first; !spaced && *at;) {
        at += strcspn(at, " \t");
        if (!*at) break;
        bool after_digit = is_digit(at[-1]);
        at += strspn(at, " \t");
        spaced = after_digit && is_digit(*at);
    }
    if (!spaced) return 0;
    return strchr(text, '\t') && !strchr(text, ' ') ? '\t' : SPACES;
}

/* The four lines before the cells of a MovingAI map. *size is what they promise. */
static tw_status read_header(reader *r, tw_point *size) {
    for (skip_line(&r->next); strncmp(r->next.at, "map", 3) != 0; skip_line(&r->next)) {
        const char *at = r->next.at;
        int32_t *side = !strncmp(at, "width ", 6)    ? &size->x
                        : !strncmp(at, "height ", 7) ? &size->y
                                                     : NULL;
        int64_t value;
        if (!side || !parse_whole(skip_padding(strchr(at, ' '), SPACES), &value))
            return fail(r, TW_ERR_FORMAT, "expected \"height N\", \"width N\" or \"map\"");
        *side = (int32_t)TW_CLAMP(value, 0, INT32_MAX);
    }
    skip_line(&r->next);
    return TW_OK;
}

static void add_spawns(reader *r) {
    tw_layer *layer = tw_map_add_layer(r->map, TW_LAYER_OBJECTS, "spawns", -1);
    layer->objects = tw_arena_alloc(&r->map->arena, r->spawns.count, sizeof(tw_object));
    TW_EACH (cell, &r->spawns) {
        tw_object *object = &layer->objects[layer->object_count++];
        *object = TW_OBJECT_BLANK;
        object->id = (uint32_t)layer->object_count;
        object->name = "spawn";
        object->shape = TW_SHAPE_POINT;
        object->position = (tw_pixels){(cell->x + 0.5) * CELL_PX, (cell->y + 0.5) * CELL_PX};
    }
}

static tw_layer *add_cell_layer(reader *r, const tw_map_options *options) {
    tw_map *map = r->map;
    /* Tiled names each file that it exports after a layer, so there the name may say "walls". */
    tw_layer *layer =
        tw_map_add_layer(map, TW_LAYER_TILES, r->ids_from_zero ? map->name : "cells", -1);
    bool config_decides = json_array_size(options->collision_tiles) || options->empty_is_solid;
    if (!r->separator || r->ids_from_zero || !r->has_zero || config_decides) return layer;
    tw_properties_add(&map->arena, &layer->properties, tw_property_of("solid", "bool", "true"));
    if (r->highest > 1) /* It may as well be a full layer of ground, exported by Tiled. */
        tw_map_warn(map, (tw_place){map->path, 0},
                    "0 is taken to be empty and every other number to be a wall; list the walls in "
                    "collision.tiles if that is wrong");
    return layer;
}

static tw_status read_text(reader *r, const char *text, const tw_map_options *options) {
    tw_map *map = r->map;
    r->next = (cursor){text, 1};
    while (*r->next.at && is_blank_line(r->next.at)) skip_line(&r->next);
    if (strncmp(r->next.at, "sep=", 4) == 0) skip_line(&r->next); /* A hint for Excel. */
    bool moving_ai = strncmp(r->next.at, "type ", 5) == 0;
    tw_point promised = {0};
    if (moving_ai)
        TW_TRY(read_header(r, &promised));
    else
        r->separator =
            find_separator(r->next.at, map->path, json_object_size(options->grid_legend));

    tw_tileset tileset = TW_TILESET_BLANK;
    tileset.name = "cells";
    tileset.first_gid = 1;
    tileset.tile_px = map->grid.tile_px = (tw_point){CELL_PX, CELL_PX};
    tw_grid_init(&map->grid);
    if (!r->separator)
        TW_TRY(tw_legend_make(map, options->grid_legend, moving_ai, &r->glyphs, &tileset, r->err));

    cursor start = r->next;
    TW_TRY(measure(r));
    if (moving_ai && !tw_point_equal(promised, r->size))
        return fail(r, TW_ERR_FORMAT, "has %d by %d cells, but its header says %d by %d", r->size.x,
                    r->size.y, promised.x, promised.y);
    if (r->separator) tileset.id_limit = r->highest + r->ids_from_zero;
    tw_vec_push(&map->tilesets, tileset);
    map->cells = (tw_rect){0, 0, r->size.x, r->size.y};
    map->format = moving_ai          ? "MovingAI grid"
                  : !r->separator    ? "grid of characters"
                  : r->ids_from_zero ? "Tiled CSV"
                                     : "matrix of numbers";
    r->next = start;
    TW_TRY(store(r, add_cell_layer(r, options)->tiles));
    if (r->spawns.count) add_spawns(r);
    return TW_OK;
}

tw_status tw_plain_read(tw_map *map, const tw_map_options *options, tw_error *err) {
    reader r = {.map = map, .err = err};
    tw_buffer text = {0};
    tw_status status = tw_text_file_read(map->path, MAX_BYTES, &text, err);
    if (status == TW_OK) {
        tw_vec_push(&text, 0);
        status = read_text(&r, (const char *)text.items, options);
    }
    tw_vec_clear(&text);
    tw_vec_clear(&r.spawns);
    tw_table_clear(&r.glyphs);
    return status;
}
