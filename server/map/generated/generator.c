#include "map/generated/generator.h"

#include "base/random.h"
#include "base/table.h"
#include "map/generated/biomes.h"
#include "map/generated/noise.h"

#include <math.h>
#include <xxhash.h>

enum {
    TILE_PX = 16,
    DEFAULT_SCALE = 96,
    DEFAULT_SPAWN_SIDE = 8,
    CHANCES = 1 << 16, /* What densities are out of. */
};

typedef struct {
    tw_noise noise;
    uint64_t biomes[TW_NOISE_LEVELS]; /* A bit for each biome that allows the level. */
} climate;

/* Biome i has the gid i + 1. */
typedef struct {
    tw_rect cells;
    tw_biomes biomes;
    climate height, moisture;
    uint64_t scatter_seed;
    uint32_t chances[TW_MAX_BIOMES];
} generator;

static void climate_init(climate *c, tw_noise noise, tw_biomes biomes, bool is_height) {
    double ranks[TW_NOISE_LEVELS];
    c->noise = noise;
    tw_noise_ranks(&noise, ranks);
    for (size_t i = 0; i < biomes.count; i++) {
        tw_band band = is_height ? biomes.items[i].height : biomes.items[i].moisture;
        for (int level = 0; level < TW_NOISE_LEVELS; level++)
            if (ranks[level] >= band.low && ranks[level] < band.high)
                c->biomes[level] |= UINT64_C(1) << i;
    }
}

/* The first of the `allowed` biomes that takes the cell. */
static inline uint32_t choose(const generator *g, uint64_t allowed, tw_point cell) {
    for (; allowed; allowed &= allowed - 1) {
        uint32_t i = (uint32_t)__builtin_ctzll(allowed);
        if (g->chances[i] == CHANCES) return i + 1;
        uint64_t key = tw_table_key(cell.x, cell.y);
        if (tw_mix(key ^ g->scatter_seed * (2 * i + 1)) % CHANCES < g->chances[i]) return i + 1;
    }
    return 0;
}

static void make_part(const generator *g, tw_rect part, tw_rect cells, uint32_t *gids) {
    uint16_t heights[TW_NOISE_MAX_SIDE * TW_NOISE_MAX_SIDE], moistures[TW_COUNT(heights)];
    tw_noise_read(&g->height.noise, part, heights);
    tw_noise_read(&g->moisture.noise, part, moistures);
    size_t i = 0;
    for (int32_t y = part.top; y < part.bottom; y++) {
        uint32_t *out = gids + tw_rect_index(cells, (tw_point){part.left, y});
        for (int32_t x = part.left; x < part.right; x++, i++)
            *out++ = choose(g, g->height.biomes[heights[i]] & g->moisture.biomes[moistures[i]],
                            (tw_point){x, y});
    }
}

static void make(const void *context, tw_rect cells, uint32_t *gids) {
    enum { SIDE = TW_NOISE_MAX_SIDE };
    const generator *g = context;
    tw_rect inside = tw_rect_intersect(cells, g->cells);
    if (tw_rect_area(inside) < tw_rect_area(cells))
        memset(gids, 0, tw_rect_area(cells) * sizeof *gids);
    for (int32_t y = inside.top; y < inside.bottom; y += SIDE)
        for (int32_t x = inside.left; x < inside.right; x += SIDE)
            make_part(g, tw_rect_intersect(inside, (tw_rect){x, y, x + SIDE, y + SIDE}), cells,
                      gids);
}

static bool is_open(const generator *g, uint32_t gid) {
    return gid && !g->biomes.items[gid - 1].solid;
}

/* Whether much of the land around `start` can be walked to, so that it is no island or pocket. */
static bool leads_far(const generator *g, tw_point start) {
    enum { SIDE = 128 };
    static const tw_point sides[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    tw_rect window = tw_rect_intersect(g->cells, tw_rect_around(start, (tw_point){SIDE, SIDE}));
    uint32_t *gids = tw_alloc(tw_rect_area(window), sizeof *gids);
    make(g, window, gids);
    TW_VEC(tw_point) waiting = {0};
    tw_vec_push(&waiting, start);
    uint64_t reached = 0;
    while (waiting.count) {
        tw_point cell = tw_vec_pop(&waiting);
        if (!tw_rect_contains(window, cell) || !is_open(g, gids[tw_rect_index(window, cell)]))
            continue;
        gids[tw_rect_index(window, cell)] = 0;
        reached++;
        for (size_t i = 0; i < TW_COUNT(sides); i++)
            tw_vec_push(&waiting, tw_point_add(cell, sides[i]));
    }
    tw_vec_clear(&waiting);
    free(gids);
    return reached * 2 > tw_rect_area(window);
}

/* `gid` is that of the biome to start in, or 0 for any. */
static bool is_good_start(const generator *g, tw_point cell, uint32_t gid) {
    enum { SIDE = 3 };
    uint32_t gids[SIDE * SIDE] = {0};
    make(g, tw_rect_around(cell, (tw_point){SIDE, SIDE}), gids);
    for (size_t i = 0; i < TW_COUNT(gids); i++)
        if (gid ? gids[i] != gid : !is_open(g, gids[i])) return false;
    return leads_far(g, cell);
}

/* Searches in rings around the middle of the world. */
static bool find_start(const generator *g, int32_t scale, uint32_t gid, tw_point *out) {
    enum { RINGS = 16 };
    tw_point middle = {(g->cells.left + g->cells.right) / 2, (g->cells.top + g->cells.bottom) / 2};
    int32_t reach = tw_max(tw_rect_width(g->cells), tw_rect_height(g->cells)) / 2;
    int32_t stride = tw_max(tw_min(scale / 4, reach / RINGS), 1);
    for (int32_t ring = 0; ring <= RINGS; ring++) {
        for (int32_t y = -ring; y <= ring; y++) {
            for (int32_t x = -ring; x <= ring; x += tw_abs(y) == ring ? 1 : 2 * ring) {
                *out = (tw_point){middle.x + x * stride, middle.y + y * stride};
                if (is_good_start(g, *out, gid)) return true;
            }
        }
    }
    return false;
}

static void add_spawn(tw_map *map, const generator *g, int32_t scale) {
    uint32_t gid = 0;
    for (uint32_t i = 0; i < g->biomes.count; i++)
        if (g->biomes.items[i].spawn_side) gid = i + 1;
    int32_t side = gid ? g->biomes.items[gid - 1].spawn_side : DEFAULT_SPAWN_SIDE;
    tw_point start;
    if (!find_start(g, scale, gid, &start) && !find_start(g, scale, 0, &start)) return;

    tw_rect cells = tw_rect_intersect(g->cells, tw_rect_around(start, (tw_point){side, side}));
    tw_rect px = tw_rect_scale(cells, TILE_PX);
    tw_object *spawn = tw_arena_alloc(&map->arena, 1, sizeof *spawn);
    *spawn = TW_OBJECT_BLANK;
    spawn->id = 1;
    spawn->name = "spawn";
    spawn->position = (tw_pixels){px.left, px.top};
    spawn->size = (tw_pixels){tw_rect_width(px), tw_rect_height(px)};
    tw_layer *layer = tw_map_add_layer(map, TW_LAYER_OBJECTS, "objects", -1);
    layer->objects = spawn;
    layer->object_count = 1;
}

static void add_tileset(tw_map *map, tw_biomes biomes) {
    tw_tileset tileset = TW_TILESET_BLANK;
    tileset.name = "terrain";
    tileset.first_gid = 1;
    tileset.tile_px = map->grid.tile_px;
    tileset.tile_count = biomes.count;
    tileset.id_limit = (uint32_t)biomes.count;
    tileset.tiles = tw_arena_alloc(&map->arena, biomes.count, sizeof(tw_tile));
    for (uint32_t i = 0; i < biomes.count; i++) {
        const tw_biome *biome = &biomes.items[i];
        tw_tile *tile = &tileset.tiles[i];
        *tile = TW_TILE_BLANK;
        tile->id = i;
        tile->class_name = biome->name;
        tile->color = biome->color;
        tw_property *flags = tw_arena_alloc(&map->arena, 2, sizeof *flags);
        flags[0] = (tw_property){"solid", "bool", "", biome->solid ? "true" : "false"};
        flags[1] = (tw_property){"transparent", "bool", "", "true"};
        tile->properties = (tw_properties){flags, biome->transparent ? 2 : 1};
    }
    tw_vec_push(&map->tilesets, tileset);
}

static void warn_of_gaps(tw_map *map, const generator *g) {
    uint64_t certain = 0;
    for (size_t i = 0; i < g->biomes.count; i++)
        if (g->chances[i] == CHANCES) certain |= UINT64_C(1) << i;
    for (int height = 0; height < TW_NOISE_LEVELS; height++) {
        if (height && g->height.biomes[height] == g->height.biomes[height - 1]) continue;
        for (int moisture = 0; moisture < TW_NOISE_LEVELS; moisture++) {
            if (g->height.biomes[height] & g->moisture.biomes[moisture] & certain) continue;
            tw_map_warn(map, (tw_place){0},
                        "generate.biomes leaves cells empty: end it with a rule with no bounds");
            return;
        }
    }
}

/* A world that is too wide to start at 0 starts as far before it as it must. */
static tw_rect cells_of(const tw_grid *grid, const json_t *size) {
    tw_rect limit = tw_grid_limit(grid);
    if (!size) return limit;
    int32_t sides[2];
    for (size_t i = 0; i < 2; i++) {
        double side = json_number_value(json_is_array(size) ? json_array_get(size, i) : size);
        sides[i] = (int32_t)TW_CLAMP(ceil(side), 1, tw_rect_width(limit));
    }
    tw_point end = {tw_min(sides[0], limit.right), tw_min(sides[1], limit.bottom)};
    return (tw_rect){end.x - sides[0], end.y - sides[1], end.x, end.y};
}

/* Colours and solidity are left out: they change no cell's tile. */
static uint64_t hash_of(const generator *g, int32_t scale) {
    uint64_t hash =
        XXH3_64bits_withSeed(&g->cells, sizeof g->cells, g->scatter_seed + (uint64_t)scale);
    hash = XXH3_64bits_withSeed(g->height.biomes, sizeof g->height.biomes, hash);
    hash = XXH3_64bits_withSeed(g->moisture.biomes, sizeof g->moisture.biomes, hash);
    for (size_t i = 0; i < g->biomes.count; i++) {
        const char *name = g->biomes.items[i].name;
        hash = XXH3_64bits_withSeed(name, strlen(name), hash + g->chances[i]);
    }
    return hash | 1;
}

tw_status tw_generator_read(tw_map *map, const tw_map_options *options, tw_error *err) {
    generator *g = tw_arena_alloc(&map->arena, 1, sizeof *g);
    TW_TRY(tw_biomes_read(options->generate_biomes, &map->arena, &g->biomes, err));
    map->format = "generated";
    map->grid = (tw_grid){.tile_px = {TILE_PX, TILE_PX}};
    tw_grid_init(&map->grid);
    map->cells = g->cells = cells_of(&map->grid, options->generate_size);
    map->infinite = map->cells.left < 0 || map->cells.top < 0;

    int32_t scale = options->generate_scale ? (int32_t)json_number_value(options->generate_scale)
                                            : DEFAULT_SCALE;
    tw_random random = {tw_mix(options->seed)};
    climate_init(&g->height, tw_noise_of(tw_random_next(&random), scale, 4), g->biomes, true);
    climate_init(&g->moisture, tw_noise_of(tw_random_next(&random), scale, 3), g->biomes, false);
    g->scatter_seed = tw_random_next(&random);
    for (size_t i = 0; i < g->biomes.count; i++)
        g->chances[i] = (uint32_t)lround(g->biomes.items[i].density * CHANCES);
    warn_of_gaps(map, g);
    map->generator_hash = hash_of(g, scale);

    add_tileset(map, g->biomes);
    tw_tiles_generate(tw_map_add_layer(map, TW_LAYER_TILES, "terrain", -1)->tiles, make, g);
    add_spawn(map, g, scale);
    return TW_OK;
}
