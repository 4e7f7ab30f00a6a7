/* A client's copy of one chunk's tiles and walls. Each call that takes what the server sent returns
 * false if that makes no sense, leaving the ground fit only to be cleared. */
#pragma once
#include "motion/walls.h"
#include "wire.h"

typedef struct {
    tw_sheet sheet;
    tw_rect cells;
    TW_VEC(uint32_t *) layers;    /* The gids of `cells` on each layer; NULL if it is empty. */
    Tileward__TerrainData *decor; /* Has just the decorations. NULL if there are none. */
    uint32_t shared_masks;        /* In the palette. After those, edited blocks have one each. */
    bool has_checksum;
    uint32_t checksum;
} tw_ground;

/* `ground` must be zeroed. */
bool tw_ground_load(tw_ground *ground, tw_rect blocks, size_t layer_count,
                    const tw_buffer *compressed);
bool tw_ground_patch(tw_ground *ground, const Tileward__Patch *patch);
void tw_ground_clear(tw_ground *ground);

uint32_t tw_ground_checksum(tw_ground *ground);

/* The rectangle that an Area means. False if it is beyond the limit of the coordinates. */
bool tw_ground_area(const Tileward__Area *area, tw_rect *out);
