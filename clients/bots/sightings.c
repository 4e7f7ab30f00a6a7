#include "bots/sightings.h"

#include "base/random.h"

enum {
    SQUARE_UNITS = 4 * TW_TILE_UNITS,
    FRESH_TICKS = 10,
    PER_GUILD = 2, /* Places in a square's sample, so that no throng hides a lone guard. */
};

static size_t index_of(tw_point square) {
    return tw_mix(tw_table_key(square.x, square.y)) % TW_SIGHTINGS_SQUARES;
}

static void note(tw_sightings *sightings, const tw_mirror_entity *entity, uint64_t tick) {
    uint32_t passed_over = TILEWARD__STATUS__STATUS_FIXED | TILEWARD__STATUS__STATUS_HIDDEN |
                           TILEWARD__STATUS__STATUS_DEAD;
    if (!entity->max_health || entity->status & passed_over) return;
    tw_point position = tw_track_position(&entity->track, tick);
    tw_sighting *sample = sightings->squares[index_of(tw_point_floor_div(position, SQUARE_UNITS))];
    size_t place =
        ((size_t)entity->guild * PER_GUILD + entity->id % PER_GUILD) % TW_SIGHTINGS_SAMPLE;
    sample[place] = (tw_sighting){entity->id, tick, position, entity->guild, !*entity->kind};
}

void tw_sightings_survey(tw_sightings *sightings, const tw_mirror *mirror) {
    const tw_mirror_entity *entity;
    for (size_t cursor = 0; (entity = tw_table_next(&mirror->entities, &cursor));)
        note(sightings, entity, mirror->tick);
}

static bool is_foe(const tw_briefing *briefing, const tw_sighting *seen) {
    if (!seen->guild && !seen->player) return true;
    return tw_briefing_relation(briefing, seen->guild) == TILEWARD__RELATION__RELATION_ENEMY;
}

const tw_sighting *tw_sightings_find_foe(const tw_sightings *sightings, const tw_briefing *briefing,
                                         tw_point from, uint64_t tick) {
    const tw_sighting *nearest = NULL;
    /* Far squares share an index with near ones. */
    uint64_t least = (uint64_t)4 * SQUARE_UNITS * SQUARE_UNITS;
    tw_rect squares = tw_rect_grow(tw_rect_at(tw_point_floor_div(from, SQUARE_UNITS)), 1);
    for (uint32_t i = 0; i < tw_rect_area(squares); i++) {
        const tw_sighting *sample = sightings->squares[index_of(tw_rect_cell(squares, i))];
        for (const tw_sighting *seen = sample; seen < sample + TW_SIGHTINGS_SAMPLE; seen++) {
            if (!seen->entity || seen->tick + FRESH_TICKS < tick) continue;
            uint64_t distance = tw_distance_squared(from, seen->position);
            if (distance >= least || !is_foe(briefing, seen)) continue;
            least = distance;
            nearest = seen;
        }
    }
    return nearest;
}
