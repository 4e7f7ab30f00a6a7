/* The part of a step in which bodies move. */
#pragma once
#include "world/chunk.h"
#include "world/entity.h"

/* Moves each entity that is awake, and records what its viewers could not have worked out. */
void tw_stepping_run(tw_world *world);

/* Asks the processor for the two rows of walls that the body's next step will read. */
static inline __attribute__((always_inline)) void
tw_stepping_prefetch_walls(const tw_entity *entity) {
    if (!entity->chunk || !entity->chunk->sheet.masks) return;
    const tw_sheet *sheet = &entity->chunk->sheet;
    tw_point above = entity->body.position;
    above.y += (entity->body.velocity.y - TW_BLOCK_UNITS) / 2;
    tw_rect all_but_last_row = sheet->blocks;
    all_but_last_row.bottom--;
    tw_point block = tw_rect_nearest(all_but_last_row, tw_point_floor_div(above, TW_BLOCK_UNITS));
    const uint16_t *upper = &sheet->masks[tw_rect_index(sheet->blocks, block)];
    __builtin_prefetch(upper);
    __builtin_prefetch(upper + tw_rect_width(sheet->blocks));
}
