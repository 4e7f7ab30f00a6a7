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

/* Gathers small pieces, since the CRC is several times faster on long input. */
typedef struct {
    uint32_t sum;
    size_t size;
    uint8_t bytes[1024];
} batch;

static void begin(batch *it, uint32_t sum) {
    it->sum = sum;
    it->size = 0;
}

static uint32_t settle(batch *it) {
    begin(it, add(it->sum, it->bytes, it->size));
    return it->sum;
}

static void put(batch *it, const void *data, size_t size) {
    if (size > sizeof it->bytes - it->size) {
        it->sum = add(settle(it), data, size);
        return;
    }
    memcpy(it->bytes + it->size, data, size);
    it->size += size;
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
    const char *texts[] = {look->name, look->kind, look->guild_name, look->fields};
    batch all;
    begin(&all, sum);
    put(&all, &row, sizeof row);
    for (size_t i = 0; i < TW_COUNT(texts); i++) put(&all, texts[i], strlen(texts[i]) + 1);
    return settle(&all);
}

uint32_t tw_checksum_note(uint32_t sum, uint64_t entity, const char *fields) {
    return sum + add(add(0, &entity, sizeof entity), fields, strlen(fields) + 1);
}

/* Adds the steps that are not past, and returns whether there are any. */
static bool add_steps(uint32_t *sum, const tw_stretch *stretch, uint64_t tick) {
    _Static_assert(offsetof(tw_march_step, codes_read) == 32, "a step has no padding");
    batch all;
    begin(&all, *sum);
    tw_march_step step = tw_stretch_begin(stretch);
    while (tw_stretch_next(stretch, &step))
        if (step.end > tw_beat_of(tick)) put(&all, &step, offsetof(tw_march_step, codes_read));
    *sum = settle(&all);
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
    batch all;
    begin(&all, sum);
    uint32_t count = (uint32_t)tw_rect_area(sheet->blocks);
    for (uint32_t i = 0; i < count; i++) put(&all, tw_sheet_mask(sheet, i), sizeof(tw_mask));
    return settle(&all);
}
