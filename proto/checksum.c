#include "checksum.h"

#include "base/alloc.h"
#include "wire.h"

#include <string.h>

/* The same CRC. The server's is many times faster, and a game's client need not link it. */
#ifdef TW_CLIENT_LIBRARY
#include <zlib.h>
#define CRC32 crc32_z
#else
#include <isa-l/crc.h>
#define CRC32 crc32_gzip_refl
#endif

static uint32_t add(uint32_t sum, const void *data, size_t size) {
    return (uint32_t)CRC32(sum, data, size);
}

static uint32_t add_text(uint32_t sum, const char *text) {
    return add(sum, text, strlen(text) + 1);
}

uint32_t tw_checksum_entity(uint32_t sum, uint32_t slot, tw_point position,
                            const Tileward__Look *look) {
    const struct {
        uint64_t id;
        uint32_t slot;
        tw_point position;
        uint32_t width, height, speed, health, max_health, status, guild;
    } row = {look->entity, slot,         position,         look->width,  look->height,
             look->speed,  look->health, look->max_health, look->status, look->guild};
    _Static_assert(sizeof row == 48, "the row has no padding");
    sum = add_text(add_text(add(sum, &row, sizeof row), look->name), look->kind);
    return add_text(add_text(sum, look->guild_name), look->fields);
}

uint32_t tw_checksum_note(uint32_t sum, uint64_t entity, const char *fields) {
    return sum + add_text(add(0, &entity, sizeof entity), fields);
}

/* Adds the steps that are not past, and returns whether there are any. */
static bool add_steps(uint32_t *sum, const tw_stretch *stretch, uint64_t tick) {
    _Static_assert(offsetof(tw_march_step, codes_read) == 32, "a step has no padding");
    /* Many at a time, since the CRC is several times faster on long input. */
    uint8_t rows[32][offsetof(tw_march_step, codes_read)];
    size_t count = 0;
    tw_march_step step = tw_stretch_begin(stretch);
    while (tw_stretch_next(stretch, &step)) {
        if (step.end > tw_beat_of(tick)) memcpy(rows[count++], &step, sizeof *rows);
        if (count < TW_COUNT(rows)) continue;
        *sum = add(*sum, rows, sizeof rows);
        count = 0;
    }
    *sum = add(*sum, rows, count * sizeof *rows);
    return step.end > tw_beat_of(tick);
}

uint32_t tw_checksum_march(uint32_t sum, const Tileward__Look *look,
                           Tileward__Stretch *const *stretches, size_t count, uint64_t tick) {
    uint32_t own = tw_checksum_entity(0, 0, (tw_point){0}, look);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        tw_stretch stretch = tw_wire_stretch(stretches[i]);
        any |= add_steps(&own, &stretch, tick);
    }
    return any ? sum + own : sum;
}

uint32_t tw_checksum_holding(uint32_t sum, const Tileward__Look *look, tw_point position,
                             const tw_stretch *way, uint64_t tick) {
    uint32_t own = tw_checksum_entity(0, 0, way ? (tw_point){0} : position, look);
    if (way) add_steps(&own, way, tick);
    return sum + own;
}

uint32_t tw_checksum_land(uint32_t sum, uint32_t cell, uint32_t owner, bool seen) {
    const uint32_t row[] = {cell, owner, seen};
    return owner || seen ? add(sum, row, sizeof row) : sum;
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
