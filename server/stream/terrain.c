#include "stream/terrain.h"

#include "checksum.h"

#include <xxhash.h>
#define ZLIB_CONST
#include <zlib.h>

/* Higher levels take several times as long on tile data, for a few percent. */
enum { COMPRESSION_LEVEL = 4 };

/* Over all layers, an overview has few enough samples to be made within a tick. */
enum { OVERVIEW_SIDE = 128, OVERVIEW_SAMPLES = 1 << 16 };

enum { MAX_SPOTS = 32 }; /* Each is looked at for each client that holds the chunk. */

struct tw_terrain_packer {
    z_stream zlib;
    tw_buffer plain, field;
    tw_table packed; /* Blobs that were made ahead, by hash. */
};

tw_terrain_packer *tw_terrain_packer_create(void) {
    tw_terrain_packer *packer = tw_alloc(1, sizeof *packer);
    if (deflateInit(&packer->zlib, COMPRESSION_LEVEL) != Z_OK) tw_allocated(NULL);
    return packer;
}

void tw_terrain_packer_destroy(tw_terrain_packer *packer) {
    if (!packer) return;
    tw_terrain_forget_packed(packer);
    deflateEnd(&packer->zlib);
    tw_vec_clear(&packer->plain);
    tw_vec_clear(&packer->field);
    free(packer);
}

/* The chunk's cells of one layer, or NULL if they are all empty. */
static uint32_t *read_layer(const tw_map *map, const tw_chunk *chunk, size_t layer,
                            tw_arena *scratch) {
    const tw_tiles *tiles = map->layers.items[layer].tiles;
    uint32_t count = (uint32_t)tw_rect_area(chunk->cells);
    uint32_t *gids = tiles ? tw_arena_alloc(scratch, count, sizeof *gids) : NULL;
    if (!tiles || !tw_tiles_read(tiles, chunk->cells, gids)) return NULL;
    /* Where cells do not line up with chunks, the rectangle takes in some of the neighbours'. */
    if (tw_rect_area(tw_rect_union(tw_grid_extent(&map->grid, chunk->cells), chunk->box)) >
        tw_rect_area(chunk->box))
        for (uint32_t i = 0; i < count; i++)
            if (!tw_rect_contains(chunk->box,
                                  tw_grid_centre(&map->grid, tw_rect_cell(chunk->cells, i))))
                gids[i] = 0;
    /* Whether a page exists depends on edits to other chunks, and must not show. */
    for (uint32_t i = 0; i < count; i++)
        if (gids[i]) return gids;
    return NULL;
}

static Tileward__Patch *start_patch(const tw_map *map, tw_arena *scratch) {
    Tileward__Patch *patch = tw_wire_new(scratch, &tileward__patch__descriptor);
    patch->layers = tw_arena_alloc(scratch, map->layers.count, sizeof *patch->layers);
    return patch;
}

static Tileward__LayerPatch *add_layer(Tileward__Patch *patch, int32_t number, tw_arena *scratch) {
    Tileward__LayerPatch *layer = tw_wire_new(scratch, &tileward__layer_patch__descriptor);
    layer->layer = (uint32_t)number;
    patch->layers[patch->n_layers++] = layer;
    return layer;
}

/* Adds the masks of these blocks, or of all if `blocks` is NULL, with the palette that they need.
 */
static void add_walls(Tileward__Patch *patch, const tw_sheet *sheet, const uint32_t *blocks,
                      size_t count, tw_arena *scratch) {
    uint32_t *renumbered = tw_arena_alloc(scratch, sheet->palette_count, sizeof *renumbered);
    patch->palette = tw_arena_alloc(scratch, sheet->palette_count, sizeof *patch->palette);
    patch->masks = tw_arena_alloc(scratch, count, sizeof *patch->masks);
    patch->n_masks = count;
    for (size_t i = 0; i < count; i++) {
        uint32_t number = sheet->masks[blocks ? blocks[i] : i];
        if (number >= TW_MASK_FIRST_PARTIAL) {
            uint32_t entry = number - TW_MASK_FIRST_PARTIAL;
            if (!renumbered[entry]) {
                renumbered[entry] = (uint32_t)patch->n_palette + TW_MASK_FIRST_PARTIAL;
                patch->palette[patch->n_palette++] =
                    (ProtobufCBinaryData){sizeof(tw_mask), (uint8_t *)&sheet->palette[entry]};
            }
            number = renumbered[entry];
        }
        patch->masks[i] = number;
    }
}

static ProtobufCBinaryData compress_plain(tw_terrain_packer *packer, tw_arena *scratch) {
    z_stream *zlib = &packer->zlib;
    deflateReset(zlib);
    size_t room = deflateBound(zlib, packer->plain.count);
    uint8_t *out = tw_arena_alloc(scratch, room, 1);
    zlib->next_in = packer->plain.items;
    zlib->avail_in = (uInt)packer->plain.count;
    zlib->next_out = out;
    zlib->avail_out = (uInt)room;
    deflate(zlib, Z_FINISH); /* Cannot fail with this much room. */
    return (ProtobufCBinaryData){zlib->total_out, out};
}

tw_blob *tw_terrain_pack(tw_terrain_packer *packer, const tw_world *world, const tw_chunk *chunk,
                         const tw_decor *decor, tw_arena *scratch) {
    const tw_map *map = world->map;
    Tileward__Area cells = tw_wire_area(chunk->cells);
    Tileward__TerrainData data = TILEWARD__TERRAIN_DATA__INIT;
    data.cells = &cells;
    data.content = start_patch(map, scratch);
    for (size_t i = 0; i < map->layers.count; i++) {
        int32_t number = world->layers.items[i].number;
        uint32_t *gids = number < 0 ? NULL : read_layer(map, chunk, i, scratch);
        if (!gids) continue;
        Tileward__LayerPatch *layer = add_layer(data.content, number, scratch);
        layer->gids = gids;
        layer->n_gids = tw_rect_area(chunk->cells);
    }
    add_walls(data.content, &chunk->sheet, NULL, tw_rect_area(chunk->sheet.blocks), scratch);

    packer->plain.count = packer->field.count = 0;
    tw_wire_add_fields(&packer->plain, &data.base);
    tw_decor_append(decor, chunk->at, &packer->plain);
    Tileward__Terrain terrain = TILEWARD__TERRAIN__INIT;
    terrain.hash = XXH3_64bits(packer->plain.items, packer->plain.count);
    tw_blob *packed = tw_table_get(&packer->packed, terrain.hash);
    if (packed) return tw_blob_retain(packed);
    terrain.data = compress_plain(packer, scratch);
    tw_wire_add_field(&packer->field, TW_FIELD_TERRAIN, &terrain.base);
    return tw_blob_create(&packer->field, terrain.hash);
}

void tw_terrain_pack_ahead(tw_terrain_packer *packer, const tw_world *world, const tw_decor *decor,
                           tw_arena *scratch) {
    TW_EACH (chunk, &world->chunks) {
        if (!(*chunk)->sheet.masks) continue;
        tw_arena_reset(scratch);
        tw_blob *blob = tw_terrain_pack(packer, world, *chunk, decor, scratch);
        tw_blob_release(tw_table_get(&packer->packed, blob->hash));
        tw_table_put(&packer->packed, blob->hash, blob);
    }
}

void tw_terrain_forget_packed(tw_terrain_packer *packer) {
    tw_blob *blob;
    for (size_t cursor = 0; (blob = tw_table_next(&packer->packed, &cursor));)
        tw_blob_release(blob);
    tw_table_clear(&packer->packed);
}

static bool is_public_tile_layer(const tw_world *world, size_t layer) {
    return world->layers.items[layer].number >= 0 && world->map->layers.items[layer].tiles;
}

static int32_t overview_step(const tw_world *world) {
    int32_t layers = 0, side = OVERVIEW_SIDE;
    for (size_t i = 0; i < world->map->layers.count; i++) layers += is_public_tile_layer(world, i);
    while (side * side * layers > OVERVIEW_SAMPLES) side--;
    tw_rect cells = world->map->cells;
    return (tw_max(tw_rect_width(cells), tw_rect_height(cells)) - 1) / side + 1;
}

static void sample_layer(const tw_tiles *tiles, tw_rect cells, int32_t step, tw_rect samples,
                         uint32_t *gids) {
    for (uint32_t i = 0; i < tw_rect_area(samples); i++) {
        tw_point at = tw_rect_cell(samples, i);
        tw_point middle = {cells.left + at.x * step + step / 2, cells.top + at.y * step + step / 2};
        gids[i] = tw_tiles_get(tiles, tw_rect_nearest(cells, middle));
    }
}

void tw_terrain_add_overview(tw_terrain_packer *packer, const tw_world *world, tw_arena *scratch,
                             tw_buffer *out) {
    const tw_map *map = world->map;
    int32_t step = overview_step(world);
    tw_rect samples = {0, 0, (tw_rect_width(map->cells) + step - 1) / step,
                       (tw_rect_height(map->cells) + step - 1) / step};
    Tileward__Area sampled = tw_wire_area(samples), cells = tw_wire_area(map->cells);
    Tileward__TerrainData data = TILEWARD__TERRAIN_DATA__INIT;
    data.cells = &sampled;
    data.content = start_patch(map, scratch);
    for (size_t i = 0; i < map->layers.count; i++) {
        if (!is_public_tile_layer(world, i)) continue;
        Tileward__LayerPatch *layer =
            add_layer(data.content, world->layers.items[i].number, scratch);
        layer->n_gids = tw_rect_area(samples);
        layer->gids = tw_arena_alloc(scratch, layer->n_gids, sizeof *layer->gids);
        sample_layer(tw_tiles_original(map->layers.items[i].tiles), map->cells, step, samples,
                     layer->gids);
    }
    packer->plain.count = 0;
    tw_wire_add_fields(&packer->plain, &data.base);
    Tileward__Overview overview = TILEWARD__OVERVIEW__INIT;
    overview.cells = &cells;
    overview.step = (uint32_t)step;
    overview.data = compress_plain(packer, scratch);
    tw_wire_add_field(out, TW_FIELD_OVERVIEW, &overview.base);
}

static int compare_runs(const void *a, const void *b) {
    const tw_cell_run *left = a, *right = b;
    if (left->layer != right->layer) return TW_ORDER(left->layer, right->layer);
    return TW_ORDER(left->start, right->start);
}

/* Leaves them in order, with each cell once. */
static void merge_runs(tw_chunk *chunk) {
    tw_vec_sort(&chunk->edited_cells, compare_runs);
    tw_cell_run *runs = chunk->edited_cells.items;
    size_t kept = 0;
    TW_EACH (run, &chunk->edited_cells) {
        if (kept && runs[kept - 1].layer == run->layer && runs[kept - 1].end >= run->start)
            runs[kept - 1].end = TW_MAX(runs[kept - 1].end, run->end);
        else
            runs[kept++] = *run;
    }
    chunk->edited_cells.count = kept;
}

/* Lists the cells of one layer's runs, as stretches of one gid. False, leaving `patch` as it was,
 * if those are so many that the whole layer is shorter. */
static bool list_stretches(Tileward__LayerPatch *patch, const tw_map *map, const tw_chunk *chunk,
                           const tw_cell_run *first, const tw_cell_run *last, tw_arena *scratch) {
    tw_rect rows = chunk->cells;
    rows.top = tw_rect_cell(chunk->cells, first->start).y;
    rows.bottom = tw_rect_cell(chunk->cells, last->end - 1).y + 1;
    uint32_t skipped = tw_rect_index(chunk->cells, (tw_point){rows.left, rows.top});
    uint32_t *now = tw_arena_alloc(scratch, tw_rect_area(rows), sizeof *now);
    tw_tiles_read(map->layers.items[first->layer].tiles, rows, now);

    size_t most = TW_MIN(tw_rect_area(chunk->cells) / 3, last->end - first->start), count = 0;
    uint32_t *cells = tw_arena_alloc(scratch, 3 * most, sizeof *cells), *gids = cells + most,
             *lengths = gids + most;
    bool all_single = true;
    for (const tw_cell_run *run = first; run <= last; run++) {
        for (uint32_t start = run->start, end = start; start < run->end; start = end) {
            if (count == most) return false;
            uint32_t gid = gids[count] = now[start - skipped];
            while (end < run->end && now[end - skipped] == gid) end++;
            cells[count] = start;
            lengths[count++] = end - start;
            all_single &= end - start == 1;
        }
    }
    patch->cells = cells;
    patch->gids = gids;
    patch->lengths = lengths;
    patch->n_cells = patch->n_gids = count;
    patch->n_lengths = all_single ? 0 : count;
    return true;
}

static void add_edited_layers(Tileward__Patch *patch, const tw_world *world, tw_chunk *chunk,
                              tw_arena *scratch) {
    merge_runs(chunk);
    const tw_cell_run *runs = chunk->edited_cells.items;
    for (size_t first = 0, end = 0; first < chunk->edited_cells.count; first = end) {
        uint32_t index = runs[first].layer;
        while (end < chunk->edited_cells.count && runs[end].layer == index) end++;
        Tileward__LayerPatch *layer = add_layer(patch, world->layers.items[index].number, scratch);
        if (list_stretches(layer, world->map, chunk, &runs[first], &runs[end - 1], scratch))
            continue;
        layer->n_gids = tw_rect_area(chunk->cells);
        layer->gids = read_layer(world->map, chunk, index, scratch);
        if (!layer->gids) layer->gids = tw_arena_alloc(scratch, layer->n_gids, sizeof *layer->gids);
    }
}

static bool is_ascending(const uint32_t *numbers, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (numbers[i] < numbers[i - 1]) return false;
    return true;
}

Tileward__Patch *tw_terrain_patch(const tw_world *world, tw_chunk *chunk, tw_arena *scratch) {
    if (!chunk->edited_cells.count && !chunk->edited_blocks.count) return NULL;
    Tileward__Patch *patch = start_patch(world->map, scratch);
    add_edited_layers(patch, world, chunk, scratch);
    /* One rebuilding lists them in order, and a large fill lists whole chunks. */
    if (!is_ascending(chunk->edited_blocks.items, chunk->edited_blocks.count))
        tw_vec_sort(&chunk->edited_blocks, tw_compare_u32);
    patch->blocks = tw_arena_alloc(scratch, chunk->edited_blocks.count, sizeof *patch->blocks);
    TW_EACH (block, &chunk->edited_blocks)
        if (!patch->n_blocks || *block != block[-1]) patch->blocks[patch->n_blocks++] = *block;
    add_walls(patch, &chunk->sheet, patch->blocks, patch->n_blocks, scratch);
    return patch;
}

bool tw_terrain_add_spots(const tw_world *world, const tw_chunk *chunk, tw_batch *batch) {
    size_t count = chunk->edited_blocks.count;
    TW_EACH (run, &chunk->edited_cells) count += run->end - run->start;
    if (count > MAX_SPOTS) return false;
    TW_EACH (run, &chunk->edited_cells)
        for (uint32_t cell = run->start; cell < run->end; cell++)
            tw_vec_push(&batch->spots,
                        tw_grid_centre(&world->map->grid, tw_rect_cell(chunk->cells, cell)));
    TW_EACH (index, &chunk->edited_blocks) {
        tw_point block = tw_rect_cell(chunk->sheet.blocks, *index);
        tw_vec_push(&batch->spots, (tw_point){block.x * TW_BLOCK_UNITS + TW_BLOCK_UNITS / 2,
                                              block.y * TW_BLOCK_UNITS + TW_BLOCK_UNITS / 2});
    }
    return true;
}

uint32_t tw_terrain_checksum(const tw_world *world, const tw_chunk *chunk, tw_arena *scratch) {
    uint32_t sum = 0;
    for (size_t i = 0; i < world->layers.count; i++)
        if (world->layers.items[i].number >= 0)
            sum = tw_checksum_layer(sum, read_layer(world->map, chunk, i, scratch),
                                    tw_rect_area(chunk->cells));
    return tw_checksum_walls(sum, &chunk->sheet);
}
