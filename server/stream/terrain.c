#include "stream/terrain.h"

#include "checksum.h"

#include <xxhash.h>
#define ZLIB_CONST
#include <zlib.h>

/* Higher levels take several times as long on tile data, for a few percent. */
enum { COMPRESSION_LEVEL = 4 };

/* Over all layers, an overview has few enough samples to be made within a tick. */
enum { OVERVIEW_SIDE = 128, OVERVIEW_SAMPLES = 1 << 16 };

struct tw_terrain_packer {
    z_stream zlib;
    tw_buffer plain, field;
};

tw_terrain_packer *tw_terrain_packer_create(void) {
    tw_terrain_packer *packer = tw_alloc(1, sizeof *packer);
    if (deflateInit(&packer->zlib, COMPRESSION_LEVEL) != Z_OK) tw_allocated(NULL);
    return packer;
}

void tw_terrain_packer_destroy(tw_terrain_packer *packer) {
    if (!packer) return;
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
    terrain.data = compress_plain(packer, scratch);
    tw_wire_add_field(&packer->field, TW_FIELD_TERRAIN, &terrain.base);
    return tw_blob_create(&packer->field, terrain.hash);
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

static int compare_cell_edits(const void *a, const void *b) {
    const tw_cell_edit *left = a, *right = b;
    if (left->layer != right->layer) return TW_ORDER(left->layer, right->layer);
    return TW_ORDER(left->cell, right->cell);
}

/* Those of a fill, which may be a million, mostly come in order. */
static void sort_cell_edits(tw_chunk *chunk) {
    TW_EACH (edit, &chunk->edited_cells) {
        if (edit == chunk->edited_cells.items || compare_cell_edits(edit - 1, edit) <= 0) continue;
        tw_vec_sort(&chunk->edited_cells, compare_cell_edits);
        return;
    }
}

Tileward__Patch *tw_terrain_patch(const tw_world *world, tw_chunk *chunk, tw_arena *scratch) {
    size_t count = chunk->edited_cells.count;
    if (!count && !chunk->edited_blocks.count) return NULL;
    Tileward__Patch *patch = start_patch(world->map, scratch);
    uint32_t *cells = tw_arena_alloc(scratch, count, sizeof *cells);
    uint32_t *gids = tw_arena_alloc(scratch, count, sizeof *gids);
    sort_cell_edits(chunk);
    Tileward__LayerPatch *layer = NULL;
    TW_EACH (edit, &chunk->edited_cells) {
        if (layer && compare_cell_edits(edit, edit - 1) == 0) continue;
        if (!layer || edit[-1].layer != edit->layer) {
            layer = add_layer(patch, world->layers.items[edit->layer].number, scratch);
            layer->cells = cells;
            layer->gids = gids;
        }
        *cells++ = edit->cell;
        *gids++ = tw_tiles_get(world->map->layers.items[edit->layer].tiles,
                               tw_rect_cell(chunk->cells, edit->cell));
        layer->n_gids = ++layer->n_cells;
    }
    tw_vec_sort(&chunk->edited_blocks, tw_compare_u32);
    patch->blocks = tw_arena_alloc(scratch, chunk->edited_blocks.count, sizeof *patch->blocks);
    TW_EACH (block, &chunk->edited_blocks)
        if (!patch->n_blocks || *block != block[-1]) patch->blocks[patch->n_blocks++] = *block;
    add_walls(patch, &chunk->sheet, patch->blocks, patch->n_blocks, scratch);
    return patch;
}

uint32_t tw_terrain_checksum(const tw_world *world, const tw_chunk *chunk, tw_arena *scratch) {
    uint32_t sum = 0;
    for (size_t i = 0; i < world->layers.count; i++)
        if (world->layers.items[i].number >= 0)
            sum = tw_checksum_layer(sum, read_layer(world->map, chunk, i, scratch),
                                    tw_rect_area(chunk->cells));
    return tw_checksum_walls(sum, &chunk->sheet);
}
