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

/* Unlike an initialiser, it spends no time on the bytes. */
static void begin(tw_checksum *it, uint32_t sum) {
    it->sum = sum;
    it->size = 0;
}

uint32_t tw_checksum_settle(tw_checksum *it) {
    begin(it, add(it->sum, it->bytes, it->size));
    return it->sum;
}

static void put(tw_checksum *it, const void *data, size_t size) {
    if (size > sizeof it->bytes - it->size) {
        it->sum = add(tw_checksum_settle(it), data, size);
        return;
    }
    memcpy(it->bytes + it->size, data, size);
    it->size += size;
}

void tw_checksum_entity(tw_checksum *it, uint32_t slot, tw_point position,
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
    put(it, &row, sizeof row);
    for (size_t i = 0; i < TW_COUNT(texts); i++) put(it, texts[i], strlen(texts[i]) + 1);
}

uint32_t tw_checksum_note(uint32_t sum, uint64_t entity, const char *fields) {
    return sum + add(add(0, &entity, sizeof entity), fields, strlen(fields) + 1);
}

/* Adds the steps that are not past, and returns whether there are any. */
static bool add_steps(tw_checksum *it, const tw_stretch *stretch, uint64_t tick) {
    _Static_assert(offsetof(tw_march_step, codes_read) == 32, "a step has no padding");
    tw_march_step step = tw_stretch_begin(stretch);
    while (tw_stretch_next(stretch, &step))
        if (step.end > tw_beat_of(tick)) put(it, &step, offsetof(tw_march_step, codes_read));
    return step.end > tw_beat_of(tick);
}

uint32_t tw_checksum_march(uint32_t sum, const Tileward__Look *look,
                           Tileward__Stretch *const *stretches, size_t count, uint64_t tick) {
    tw_checksum own;
    begin(&own, 0);
    tw_checksum_entity(&own, 0, (tw_point){0}, look);
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        tw_stretch stretch = tw_wire_stretch(stretches[i]);
        any |= add_steps(&own, &stretch, tick);
    }
    return any ? sum + tw_checksum_settle(&own) : sum;
}

uint32_t tw_checksum_holding(uint32_t sum, const Tileward__Look *look, tw_point position,
                             const tw_stretch *way, uint64_t tick) {
    tw_checksum own;
    begin(&own, 0);
    tw_checksum_entity(&own, 0, way ? (tw_point){0} : position, look);
    if (way) add_steps(&own, way, tick);
    return sum + tw_checksum_settle(&own);
}

void tw_checksum_land(tw_checksum *it, uint32_t cell, uint32_t owner, bool seen) {
    const uint32_t row[] = {cell, owner, seen};
    if (owner || seen) put(it, row, sizeof row);
}

uint32_t tw_checksum_layer(uint32_t sum, const uint32_t *gids, size_t count) {
    static const uint32_t empty[256];
    if (gids) return add(sum, gids, count * sizeof *gids);
    for (size_t done = 0; done < count; done += TW_COUNT(empty))
        sum = add(sum, empty, TW_MIN(count - done, TW_COUNT(empty)) * sizeof *empty);
    return sum;
}

uint32_t tw_checksum_walls(uint32_t sum, const tw_sheet *sheet) {
    tw_checksum all;
    begin(&all, sum);
    uint32_t count = (uint32_t)tw_rect_area(sheet->blocks);
    for (uint32_t i = 0; i < count; i++) put(&all, tw_sheet_mask(sheet, i), sizeof(tw_mask));
    return tw_checksum_settle(&all);
}
