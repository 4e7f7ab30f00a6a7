#include "stream/summary_reports.h"

#include "wire.h"
#include "world/edits.h"

#include <xxhash.h>

enum {
    DISTRICT_CHUNKS = TW_DISTRICT_SIDE * TW_DISTRICT_SIDE,
    FIELD_SUMMARY = 2, /* Of Summaries. */
    FIELD_UNSEEN = 5,  /* Of a Summary. */
};

/* What all audiences share of a chunk. */
typedef struct {
    tw_buffer head; /* Fields of a Summary: its place, and then its terrain. */
    size_t place_size;
    uint32_t terrain[TW_SUMMARY_PARTS];
    uint64_t terrain_tick; /* When that last changed. */
    tw_parting parting;
} backdrop;

typedef struct tw_district {
    tw_point at;
    tw_rect chunks;
    uint64_t lead_ticks; /* By which its beats and periods are ahead of the world's. */
    uint64_t terrain_revision, terrain_tick; /* The second is 0 until its first beat. */
    tw_table reports;                        /* By audience. */
    backdrop backdrops[DISTRICT_CHUNKS];
} district;

/* What one audience knows of a chunk. */
typedef struct {
    uint64_t ground_hash, rest_hash;
    tw_told changed;
    tw_buffer body;             /* The other fields of a Summary. */
    TW_VEC(tw_guild_id) guilds; /* That it names. */
} entry;

struct tw_report {
    district *district;
    tw_audience audience;
    uint32_t holders;
    uint64_t tick;                   /* When it was last worked out, or 0. */
    tw_told changed;                 /* The latest of its entries'. */
    entry *entries[DISTRICT_CHUNKS]; /* NULL for as long as it has known of nothing there. */
};

static void destroy_report(tw_report *report) {
    for (size_t i = 0; i < DISTRICT_CHUNKS; i++) {
        if (!report->entries[i]) continue;
        tw_vec_clear(&report->entries[i]->body);
        tw_vec_clear(&report->entries[i]->guilds);
        free(report->entries[i]);
    }
    free(report);
}

static void destroy_district(district *each) {
    size_t cursor = 0;
    for (tw_report *report; (report = tw_table_next(&each->reports, &cursor));)
        destroy_report(report);
    tw_table_clear(&each->reports);
    for (size_t i = 0; i < DISTRICT_CHUNKS; i++) {
        tw_vec_clear(&each->backdrops[i].head);
        tw_parting_clear(&each->backdrops[i].parting);
    }
    free(each);
}

void tw_reports_clear(tw_reports *reports) {
    TW_EACH (each, &reports->districts) destroy_district(*each);
    tw_vec_clear(&reports->districts);
    tw_table_clear(&reports->district_at);
    tw_roll_clear(&reports->roll);
    tw_vec_clear(&reports->due);
    tw_vec_clear(&reports->idle);
    tw_arena_clear(&reports->scratch);
}

tw_rect tw_district_chunks(const tw_world *world, tw_rect districts) {
    tw_rect bounds = world->chunk_bounds;
    return tw_rect_intersect(bounds, tw_rect_move(tw_rect_scale(districts, TW_DISTRICT_SIDE),
                                                  (tw_point){bounds.left, bounds.top}));
}

tw_report *tw_report_hold(tw_reports *reports, const tw_world *world, tw_point at,
                          tw_audience audience) {
    uint64_t key = tw_table_key(at.x, at.y);
    district *place = tw_table_get(&reports->district_at, key);
    if (!place) {
        place = tw_alloc(1, sizeof *place);
        place->at = at;
        place->chunks = tw_district_chunks(world, tw_rect_at(at));
        place->lead_ticks =
            (uint64_t)at.x + (uint64_t)at.y * TW_VIEW_DISTRICTS; /* Unique in a view. */
        tw_table_put(&reports->district_at, key, place);
        tw_vec_push(&reports->districts, place);
    }
    tw_report *report = tw_table_get(&place->reports, audience);
    if (!report) {
        report = tw_alloc(1, sizeof *report);
        *report = (tw_report){place, audience};
        tw_table_put(&place->reports, audience, report);
    }
    report->holders++;
    return report;
}

void tw_report_release(tw_report *report) {
    if (report) report->holders--;
}

static bool has_beat(const district *place, const tw_world *world) {
    return (world->tick + place->lead_ticks) % world->config.tick_rate == 0;
}

bool tw_report_has_beat(const tw_report *report, const tw_world *world) {
    return has_beat(report->district, world);
}

/* How many of the parts' values need be sent. */
static size_t count_to_send(const uint32_t values[TW_SUMMARY_PARTS]) {
    bool alike = memcmp(values, values + 1, (TW_SUMMARY_PARTS - 1) * sizeof *values) == 0;
    return alike ? 1 : TW_SUMMARY_PARTS;
}

static void read_terrain(district *place, const tw_world *world) {
    for (uint32_t i = 0; i < tw_rect_area(place->chunks); i++) {
        backdrop *back = &place->backdrops[i];
        tw_point chunk = tw_rect_cell(place->chunks, i);
        uint32_t terrain[TW_SUMMARY_PARTS];
        tw_summary_terrain(world, chunk, terrain);
        if (back->terrain_tick && memcmp(terrain, back->terrain, sizeof terrain) == 0) continue;
        memcpy(back->terrain, terrain, sizeof terrain);
        back->terrain_tick = place->terrain_tick = world->tick;

        Tileward__Summary where = TILEWARD__SUMMARY__INIT, what = TILEWARD__SUMMARY__INIT;
        where.chunk_x = chunk.x;
        where.chunk_y = chunk.y;
        what.terrain = terrain;
        what.n_terrain = count_to_send(terrain);
        back->head.count = 0;
        tw_wire_add_fields(&back->head, &where.base);
        back->place_size = back->head.count;
        tw_wire_add_fields(&back->head, &what.base);
    }
}

static uint64_t hash_ground(const tw_summary *summary) {
    uint64_t hash = XXH3_64bits(summary->owners, sizeof summary->owners);
    for (uint32_t i = 0; i < summary->landmark_count; i++) {
        const tw_entity *entity = summary->landmarks[i];
        tw_point at = entity->body.position;
        const uint64_t facts[] = {(uint64_t)entity->id, entity->guild, tw_table_key(at.x, at.y)};
        hash = XXH3_64bits_withSeed(facts, sizeof facts, hash);
        hash = XXH3_64bits_withSeed(entity->name, strlen(entity->name), hash);
    }
    return hash;
}

static void mention(entry *known, tw_guild_id guild) {
    TW_EACH (each, &known->guilds)
        if (*each == guild) return;
    if (guild) tw_vec_push(&known->guilds, guild);
}

static Tileward__Landmark *landmark_of(const tw_entity *entity, tw_point corner,
                                       tw_arena *scratch) {
    Tileward__Landmark *landmark = tw_wire_new(scratch, &tileward__landmark__descriptor);
    landmark->entity = (uint64_t)entity->id;
    landmark->kind = entity->kind;
    landmark->name = entity->name;
    landmark->guild = entity->guild;
    landmark->at = tw_arena_alloc(scratch, 1, sizeof *landmark->at);
    *landmark->at = tw_wire_point(tw_point_subtract(entity->body.position, corner));
    return landmark;
}

static void encode(entry *known, tw_summary *summary, tw_point corner, tw_arena *scratch) {
    _Static_assert(sizeof(tw_crowd) == 2 * sizeof(uint32_t), "crowds are sent as they are");
    known->body.count = known->guilds.count = 0;
    Tileward__Summary message = TILEWARD__SUMMARY__INIT;
    message.owners = summary->owners;
    message.n_owners = count_to_send(summary->owners);
    for (size_t i = 0; i < message.n_owners; i++) mention(known, summary->owners[i]);
    if (!known->guilds.count) message.n_owners = 0;
    message.unseen = summary->unseen;
    message.crowds = (uint32_t *)summary->crowds;
    message.n_crowds = 2 * (size_t)summary->crowd_count;
    for (uint32_t i = 0; i < summary->crowd_count; i++) mention(known, summary->crowds[i].guild);

    Tileward__Landmark *landmarks[TW_SUMMARY_MAX_LANDMARKS];
    message.landmarks = landmarks;
    message.n_landmarks = summary->landmark_count;
    tw_arena_reset(scratch);
    for (uint32_t i = 0; i < summary->landmark_count; i++) {
        landmarks[i] = landmark_of(summary->landmarks[i], corner, scratch);
        mention(known, landmarks[i]->guild);
    }
    tw_wire_add_fields(&known->body, &message.base);
}

static bool is_blank(const tw_summary *summary, const tw_world *world) {
    if (summary->crowd_count || summary->landmark_count) return false;
    if (world->config.fog) return summary->unseen == TW_SUMMARY_ALL_PARTS;
    return count_to_send(summary->owners) == 1 && !summary->owners[0];
}

/* Works out the entry for the chunk that the roll is of. */
static void review(tw_reports *reports, tw_world *world, tw_report *report, uint32_t index) {
    tw_summary summary;
    tw_roll_summarise(&reports->roll, world, report->audience, &summary);
    entry *known = report->entries[index];
    if (!known && is_blank(&summary, world)) return;
    if (!known) {
        known = report->entries[index] = tw_alloc(1, sizeof *known);
        known->ground_hash = hash_ground(&(tw_summary){0});
    }
    uint64_t ground = hash_ground(&summary);
    uint64_t rest = XXH3_64bits_withSeed(summary.crowds, sizeof summary.crowds, summary.unseen);
    if (ground == known->ground_hash && rest == known->rest_hash) return;
    if (ground != known->ground_hash) report->changed.ground = known->changed.ground = world->tick;
    report->changed.all = known->changed.all = world->tick;
    known->ground_hash = ground;
    known->rest_hash = rest;
    encode(known, &summary,
           tw_point_scale(reports->roll.chunk, world->config.chunk_size * TW_BLOCK_UNITS),
           &reports->scratch);
}

/* Lists the reports that are to be worked out, and drops those that are neither fresh nor held.
 * All of a district's go stale together, so that one roll of each chunk serves them all. */
static void list_due(tw_reports *reports, district *place, uint64_t tick, uint64_t period_ticks) {
    reports->due.count = reports->idle.count = 0;
    uint64_t period = (tick + place->lead_ticks) / period_ticks;
    size_t cursor = 0;
    for (tw_report *report; (report = tw_table_next(&place->reports, &cursor));) {
        if (report->tick && (report->tick + place->lead_ticks) / period_ticks == period) continue;
        report->tick = tick;
        if (report->holders)
            tw_vec_push(&reports->due, report);
        else
            tw_vec_push(&reports->idle, report);
    }
    TW_EACH (report, &reports->idle) {
        tw_table_remove(&place->reports, (*report)->audience);
        destroy_report(*report);
    }
}

static void beat(tw_reports *reports, tw_world *world, district *place, uint64_t period_ticks) {
    list_due(reports, place, world->tick, period_ticks);
    if (!place->reports.count) return;
    if (!place->terrain_tick || place->terrain_revision != reports->terrain_revision)
        read_terrain(place, world);
    place->terrain_revision = reports->terrain_revision;
    for (uint32_t i = 0; reports->due.count && i < tw_rect_area(place->chunks); i++) {
        tw_roll_take(&reports->roll, world, tw_rect_cell(place->chunks, i),
                     &place->backdrops[i].parting);
        TW_EACH (report, &reports->due) review(reports, world, *report, i);
    }
}

void tw_reports_step(tw_reports *reports, tw_world *world, uint64_t period_ticks) {
    uint64_t history = world->edits && !world->map->generator_hash ? world->edits->history : 0;
    if (history != reports->edit_history || world->changes.layers.count)
        reports->terrain_revision++;
    reports->edit_history = history;
    for (size_t i = reports->districts.count; i--;) {
        district *place = reports->districts.items[i];
        if (!has_beat(place, world)) continue;
        beat(reports, world, place, period_ticks);
        if (place->reports.count) continue;
        tw_table_remove(&reports->district_at, tw_table_key(place->at.x, place->at.y));
        district *last = tw_vec_pop(&reports->districts);
        reports->districts.items[i] = last;
        destroy_district(place);
    }
}

static void add_banners(const entry *known, const tw_world *world, tw_table *named,
                        tw_buffer *out) {
    TW_EACH (guild, &known->guilds) {
        if (tw_table_get_number(named, *guild)) continue;
        tw_table_put_number(named, *guild, 1);
        Tileward__Banner banner = TILEWARD__BANNER__INIT, *banners[] = {&banner};
        banner.guild = *guild;
        banner.name = (char *)tw_guilds_name(world->guilds, *guild);
        Tileward__Summaries part = TILEWARD__SUMMARIES__INIT;
        part.banners = banners;
        part.n_banners = 1;
        tw_wire_add_fields(out, &part.base);
    }
}

static bool is_news(tw_told changed, tw_told told, bool ground_only) {
    if (changed.ground > told.ground) return true;
    return !ground_only && changed.all > told.all;
}

/* An entry whose last change was to its ground went out whole with that. */
static bool is_untold(tw_told changed, tw_told told, bool ground_only) {
    return is_news(changed, told, ground_only || changed.all == changed.ground);
}

void tw_report_tell(const tw_report *report, const tw_world *world, bool ground_only, tw_told *told,
                    tw_table *named, tw_buffer *out) {
    const district *place = report->district;
    tw_told was = *told;
    *told = (tw_told){world->tick, ground_only ? was.all : world->tick};
    if (place->terrain_tick <= was.ground && !is_news(report->changed, was, ground_only)) return;
    for (uint32_t i = 0; i < tw_rect_area(place->chunks); i++) {
        const backdrop *back = &place->backdrops[i];
        const entry *known = report->entries[i];
        bool with_terrain = back->terrain_tick > was.ground;
        if (!with_terrain && !(known && is_untold(known->changed, was, ground_only))) continue;
        size_t begun = tw_wire_begin_field(out, (tw_field)FIELD_SUMMARY);
        tw_buffer_append(out, back->head.items, with_terrain ? back->head.count : back->place_size);
        if (known)
            tw_buffer_append(out, known->body.items, known->body.count);
        else if (world->config.fog)
            tw_wire_add_number(out, (tw_field)FIELD_UNSEEN, TW_SUMMARY_ALL_PARTS);
        tw_varint_end(out, begun);
        if (known) add_banners(known, world, named, out);
    }
}
