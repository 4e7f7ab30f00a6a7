#include "checksum.h"

#include "base/alloc.h"

#include <string.h>
#include <zlib.h>

static uint32_t add(uint32_t sum, const void *data, size_t size) {
    return (uint32_t)crc32_z(sum, data, size);
}

uint32_t tw_checksum_entity(uint32_t sum, const tw_checked_entity *entity) {
    const struct {
        uint64_t id;
        uint32_t slot;
        tw_point position, size;
        int32_t speed;
    } row = {entity->id, entity->slot, entity->position, entity->size, entity->speed};
    _Static_assert(sizeof row == 32, "the row has no padding");
    sum = add(sum, &row, sizeof row);
    sum = add(sum, entity->name, strlen(entity->name) + 1);
    return add(sum, entity->kind, strlen(entity->kind) + 1);
}

uint32_t tw_checksum_layer(uint32_t sum, const uint32_t *gids, size_t count) {
    static const uint32_t empty[256];
    if (gids) return add(sum, gids, count * sizeof *gids);
    for (size_t done = 0; done < count; done += TW_COUNT(empty))
        sum = add(sum, empty, TW_MIN(count - done, TW_COUNT(empty)) * sizeof *empty);
    return sum;
}

uint32_t tw_checksum_walls(uint32_t sum, const tw_sheet *sheet) {
    /* A row at a time, since the CRC is several times faster on long input. */
    tw_mask row[32];
    uint32_t count = (uint32_t)tw_rect_area(sheet->blocks);
    for (uint32_t done = 0; done < count;) {
        size_t filled = 0;
        while (filled < TW_COUNT(row) && done < count)
            row[filled++] = *tw_sheet_mask(sheet, done++);
        sum = add(sum, row, filled * sizeof *row);
    }
    return sum;
}
