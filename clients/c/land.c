#include "c/land.h"

#include "checksum.h"

void tw_mirror_land_clear(tw_mirror_land *land) {
    free(land->owners);
    free(land->seen);
    *land = (tw_mirror_land){0};
}

static bool take_runs(uint32_t **values, uint64_t cell_count, const uint32_t *runs, size_t count) {
    if (count % TW_RUN_VALUES) return false;
    if (count && !*values) *values = tw_alloc(cell_count, sizeof **values);
    uint64_t cell = 0;
    for (size_t i = 0; i < count; i += TW_RUN_VALUES) {
        cell += runs[i];
        uint64_t end = cell + runs[i + 1];
        if (end > cell_count) return false;
        for (; cell < end; cell++) (*values)[cell] = runs[i + 2];
    }
    return true;
}

bool tw_mirror_land_take(tw_mirror_land *land, const Tileward__Land *changes) {
    uint64_t count = tw_rect_area(land->cells);
    return take_runs(&land->owners, count, changes->owners, changes->n_owners) &&
           take_runs(&land->seen, count, changes->seen, changes->n_seen);
}

uint32_t tw_mirror_land_checksum(const tw_mirror_land *land) {
    tw_checksum sum = {0};
    for (uint32_t i = 0; (land->owners || land->seen) && i < tw_rect_area(land->cells); i++)
        tw_checksum_land(&sum, i, land->owners ? land->owners[i] : 0, land->seen && land->seen[i]);
    return tw_checksum_settle(&sum);
}

static uint32_t value_at(const tw_mirror_land *land, const uint32_t *values, tw_point cell) {
    return values && tw_rect_contains(land->cells, cell) ? values[tw_rect_index(land->cells, cell)]
                                                         : 0;
}

uint32_t tw_mirror_land_owner(const tw_mirror_land *land, tw_point cell) {
    return value_at(land, land->owners, cell);
}

bool tw_mirror_land_is_seen(const tw_mirror_land *land, tw_point cell) {
    return value_at(land, land->seen, cell);
}
