#include "c/ground.h"

#include "checksum.h"

#define ZLIB_CONST
#include <zlib.h>

enum { MAX_PLAIN_BYTES = 1 << 27, MAX_CELLS = 4 * TW_CHUNK_MAX_SIZE * TW_CHUNK_MAX_SIZE };

bool tw_ground_area(const Tileward__Area *area, tw_rect *out) {
    enum { REACH = 1 << 24 };
    if (!area || area->x < -REACH || area->x > REACH || area->y < -REACH || area->y > REACH ||
        area->width > REACH || area->height > REACH)
        return false;
    *out = (tw_rect){area->x, area->y, area->x + (int32_t)area->width,
                     area->y + (int32_t)area->height};
    return true;
}

static bool decompress(const tw_buffer *compressed, tw_buffer *plain) {
    z_stream zlib = {.next_in = compressed->items, .avail_in = (uInt)compressed->count};
    int result = inflateInit(&zlib);
    while (result == Z_OK && plain->count < MAX_PLAIN_BYTES) {
        size_t room = TW_MAX(plain->count, 8192);
        zlib.next_out = tw_buffer_add(plain, room);
        zlib.avail_out = (uInt)room;
        result = inflate(&zlib, Z_NO_FLUSH);
        plain->count -= zlib.avail_out;
    }
    inflateEnd(&zlib);
    return result == Z_STREAM_END;
}

static bool patch_layer(tw_ground *ground, const Tileward__LayerPatch *patch) {
    size_t count = tw_rect_area(ground->cells);
    if (patch->layer >= ground->layers.count ||
        patch->n_gids != (patch->n_cells ? patch->n_cells : count) ||
        (patch->n_lengths && patch->n_lengths != patch->n_cells))
        return false;
    uint32_t **gids = &ground->layers.items[patch->layer];
    if (!*gids) *gids = tw_alloc(count, sizeof **gids);
    for (size_t i = 0; i < patch->n_gids; i++) {
        size_t cell = patch->n_cells ? patch->cells[i] : i;
        size_t length = patch->n_lengths ? patch->lengths[i] : 1;
        if (cell >= count || length > count - cell) return false;
        while (length--) (*gids)[cell++] = patch->gids[i];
    }
    return true;
}

static bool replace_walls(tw_ground *ground, const Tileward__Patch *patch) {
    tw_sheet *sheet = &ground->sheet;
    if (patch->n_masks != tw_rect_area(sheet->blocks) || patch->n_palette > patch->n_masks)
        return false;
    sheet->palette = tw_realloc(sheet->palette, patch->n_palette, sizeof(tw_mask));
    sheet->palette_count = ground->shared_masks = (uint32_t)patch->n_palette;
    for (size_t i = 0; i < patch->n_palette; i++)
        memcpy(&sheet->palette[i], patch->palette[i].data, sizeof(tw_mask));
    for (size_t i = 0; i < patch->n_masks; i++) sheet->masks[i] = (uint16_t)patch->masks[i];
    return true;
}

/* A block that is edited to a partial mask gets a palette entry of its own, so however many edits
 * come, the palette stays bounded. */
static bool edit_walls(tw_ground *ground, const Tileward__Patch *patch) {
    tw_sheet *sheet = &ground->sheet;
    uint32_t count = (uint32_t)tw_rect_area(sheet->blocks);
    if (patch->n_masks != patch->n_blocks) return false;
    if (patch->n_palette && sheet->palette_count == ground->shared_masks) {
        sheet->palette_count += count;
        sheet->palette = tw_realloc(sheet->palette, sheet->palette_count, sizeof(tw_mask));
    }
    for (size_t i = 0; i < patch->n_blocks; i++) {
        uint32_t block = patch->blocks[i], number = patch->masks[i];
        if (block >= count) return false;
        if (number >= TW_MASK_FIRST_PARTIAL) {
            uint32_t own = ground->shared_masks + block;
            memcpy(&sheet->palette[own], patch->palette[number - TW_MASK_FIRST_PARTIAL].data,
                   sizeof(tw_mask));
            number = own + TW_MASK_FIRST_PARTIAL;
        }
        sheet->masks[block] = (uint16_t)number;
    }
    return true;
}

bool tw_ground_patch(tw_ground *ground, const Tileward__Patch *patch) {
    ground->has_checksum = false;
    for (size_t i = 0; i < patch->n_layers; i++)
        if (!patch_layer(ground, patch->layers[i])) return false;
    for (size_t i = 0; i < patch->n_palette; i++)
        if (patch->palette[i].len != sizeof(tw_mask)) return false;
    for (size_t i = 0; i < patch->n_masks; i++)
        if (patch->masks[i] >= patch->n_palette + TW_MASK_FIRST_PARTIAL) return false;
    return patch->n_masks && !patch->n_blocks ? replace_walls(ground, patch)
                                              : edit_walls(ground, patch);
}

bool tw_ground_load(tw_ground *ground, tw_rect blocks, size_t layer_count,
                    const tw_buffer *compressed) {
    ground->sheet =
        (tw_sheet){.blocks = blocks, .masks = tw_alloc(tw_rect_area(blocks), sizeof(uint16_t))};
    tw_vec_extend(&ground->layers, layer_count);
    tw_buffer plain = {0};
    tw_arena scratch = {0};
    const Tileward__TerrainData *data = NULL;
    if (decompress(compressed, &plain))
        data = tw_wire_unpack(&tileward__terrain_data__descriptor, tw_buffer_bytes(&plain),
                              &scratch, (size_t)8 * MAX_PLAIN_BYTES);
    bool loaded = data && data->content && tw_ground_area(data->cells, &ground->cells) &&
                  tw_rect_area(ground->cells) <= MAX_CELLS &&
                  tw_ground_patch(ground, data->content);
    if (loaded && data->n_decorations) {
        Tileward__TerrainData decor = TILEWARD__TERRAIN_DATA__INIT;
        decor.decorations = data->decorations;
        decor.n_decorations = data->n_decorations;
        ground->decor = tw_wire_copy(&decor.base);
    }
    tw_arena_clear(&scratch);
    tw_vec_clear(&plain);
    return loaded;
}

void tw_ground_clear(tw_ground *ground) {
    TW_EACH (gids, &ground->layers) free(*gids);
    tw_vec_clear(&ground->layers);
    if (ground->decor) tileward__terrain_data__free_unpacked(ground->decor, NULL);
    free(ground->sheet.masks);
    free(ground->sheet.palette);
    *ground = (tw_ground){0};
}

uint32_t tw_ground_checksum(tw_ground *ground) {
    if (!ground->has_checksum) {
        uint32_t sum = 0;
        TW_EACH (gids, &ground->layers)
            sum = tw_checksum_layer(sum, *gids, tw_rect_area(ground->cells));
        ground->checksum = tw_checksum_walls(sum, &ground->sheet);
        ground->has_checksum = true;
    }
    return ground->checksum;
}
