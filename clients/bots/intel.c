#include "bots/intel.h"

enum { DRAWS = 3, ANYWHERE = -1 };

/* `reach` is how near the guild's land must come: one step more than the land that it claims. */
static const struct {
    const char *name;
    tw_lead_kind lead;
    int32_t reach;
} kinds[] = {{"camp", TW_LEAD_CAMP, ANYWHERE},       {"flag", TW_LEAD_FLAG, 5},
             {"fortress", TW_LEAD_STRONGHOLD, 7},    {"shrine", TW_LEAD_STRONGHOLD, 3},
             {"fort", TW_LEAD_STRONGHOLD, ANYWHERE}, {"pass", TW_LEAD_STRONGHOLD, ANYWHERE}};

static void note(tw_intel *intel, tw_lead_kind kind, uint64_t entity, tw_point cell,
                 uint64_t tick) {
    size_t place = tw_mix(tw_table_key(cell.x, cell.y)) % TW_INTEL_SAMPLE;
    intel->leads[kind][place] = (tw_lead){entity, cell, tick + TW_INTEL_FRESH_TICKS};
}

static bool has_land_within(const tw_mirror *mirror, uint32_t guild, tw_point cell, int32_t steps) {
    TW_EACH_ROW_WITHIN (row, &mirror->physics.grid, cell, steps)
        for (int32_t x = row.left; x < row.right; x++)
            if (tw_mirror_owner(mirror, (tw_point){x, row.top}) == guild) return true;
    return false;
}

static void note_entity(tw_intel *intel, const tw_mirror *mirror, const tw_briefing *briefing,
                        const tw_mirror_entity *entity) {
    size_t i = 0;
    while (i < TW_COUNT(kinds) && strcmp(kinds[i].name, entity->kind) != 0) i++;
    if (i == TW_COUNT(kinds)) return;
    if (kinds[i].lead != TW_LEAD_CAMP && entity->guild &&
        tw_briefing_relation(briefing, entity->guild) == TILEWARD__RELATION__RELATION_ALLY)
        return;
    tw_point cell = tw_grid_cell_at(&mirror->physics.grid, entity->track.position);
    if (kinds[i].reach == ANYWHERE ||
        has_land_within(mirror, briefing->player->guild, cell, kinds[i].reach))
        note(intel, kinds[i].lead, entity->id, cell, mirror->tick);
}

static bool borders_open_ground(const tw_mirror *mirror, tw_point cell) {
    const tw_grid *grid = &mirror->physics.grid;
    tw_walls walls = tw_mirror_walls(mirror);
    tw_point around[TW_GRID_MAX_NEIGHBOURS];
    for (int i = tw_grid_neighbours(grid, cell, around); i--;)
        if (!tw_mirror_owner(mirror, around[i]) && tw_mirror_sees(mirror, around[i]) &&
            !tw_walls_overlap(&walls, tw_rect_at(tw_grid_centre(grid, around[i]))))
            return true;
    return false;
}

static void note_borders(tw_intel *intel, const tw_mirror *mirror, const tw_mirror_land *land,
                         uint32_t guild) {
    for (uint32_t i = 0; land->owners && i < tw_rect_area(land->cells); i++) {
        if (land->owners[i] != guild) continue;
        tw_point cell = tw_rect_cell(land->cells, i);
        if (borders_open_ground(mirror, cell)) note(intel, TW_LEAD_BORDER, 0, cell, mirror->tick);
    }
}

void tw_intel_survey(tw_intel *intel, const tw_mirror *mirror, const tw_briefing *briefing) {
    for (tw_lead_kind kind = 0; kind < TW_LEAD_KINDS; kind++)
        for (tw_lead *lead = intel->leads[kind]; lead < intel->leads[kind] + TW_INTEL_SAMPLE;
             lead++)
            if (tw_mirror_sees(mirror, lead->cell)) lead->stale_tick = 0;
    const tw_mirror_entity *entity;
    for (size_t cursor = 0; (entity = tw_table_next(&mirror->entities, &cursor));)
        note_entity(intel, mirror, briefing, entity);
    const tw_mirror_land *land;
    for (size_t cursor = 0; (land = tw_table_next(&mirror->lands, &cursor));)
        note_borders(intel, mirror, land, briefing->player->guild);
}

const tw_lead *tw_intel_draw(const tw_intel *intel, tw_lead_kind kind, const tw_grid *grid,
                             tw_point cell, uint64_t tick, tw_random *random) {
    const tw_lead *fresh[TW_INTEL_SAMPLE], *nearest = NULL;
    uint32_t count = 0;
    for (size_t i = 0; i < TW_INTEL_SAMPLE; i++)
        if (intel->leads[kind][i].stale_tick > tick) fresh[count++] = &intel->leads[kind][i];
    for (int i = 0; count && i < DRAWS; i++) {
        const tw_lead *drawn = fresh[tw_random_below(random, count)];
        if (!nearest ||
            tw_grid_steps(grid, cell, drawn->cell) < tw_grid_steps(grid, cell, nearest->cell))
            nearest = drawn;
    }
    return nearest;
}
