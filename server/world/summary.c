#include "world/summary.h"

#include "world/fog/fog.h"
#include "world/land/territory.h"
#include "world/march/march.h"

/* What decides who knows of an entity, copied so that each audience need not fetch it. */
struct tw_resident {
    const tw_entity *entity;
    tw_audience side;
    tw_point cell, next_cell; /* They differ on the march, when both must be seen. */
    tw_guild_id guild;
    bool hidden, veiled, landmark;
};

/* How many cells of each part a guild is seen to own. */
struct tw_roll_estate {
    tw_guild_id guild;
    uint32_t cells[TW_SUMMARY_PARTS];
};

typedef struct {
    tw_roll *roll;
    const tw_world *world;
} taking;

void tw_parting_clear(tw_parting *parting) {
    free(parting->parts);
    *parting = (tw_parting){0};
}

void tw_roll_clear(tw_roll *roll) {
    tw_vec_clear(&roll->residents);
    tw_vec_clear(&roll->owners);
    tw_vision_clear(&roll->vision);
    tw_vec_clear(&roll->estates);
    tw_vec_clear(&roll->crowds);
}

static tw_rect box_of(const tw_world *world, tw_point chunk) {
    return tw_rect_scale(tw_rect_at(chunk), world->config.chunk_size * TW_BLOCK_UNITS);
}

static void enrol(const taking *t, const tw_entity *entity, tw_point cell, tw_point next_cell) {
    bool landmark = entity->landmark && !entity->march;
    if (!landmark && entity->status & (TW_STATUS_FIXED | TW_STATUS_DEAD)) return;
    tw_vec_push(&t->roll->residents,
                (struct tw_resident){entity, tw_entity_side(entity), cell, next_cell, entity->guild,
                                     entity->audience != TW_EVERYONE,
                                     tw_fog_veils(t->world, entity), landmark});
}

static void enrol_marcher(const tw_entity *entity, const tw_march_step *step, void *context) {
    enrol(context, entity, step->from, step->to);
}

static void enrol_channel(const taking *t, const tw_channel *channel) {
    TW_EACH (index, &channel->slots) {
        const tw_entity *entity = &t->world->entities.items[*index];
        if (entity->channel != channel) continue; /* Under fog, many may show it. */
        tw_point cell = tw_grid_cell_at(&t->world->map->grid, entity->body.position);
        enrol(t, entity, cell, cell);
    }
}

void tw_roll_take(tw_roll *roll, const tw_world *world, tw_point chunk, tw_parting *parting) {
    roll->chunk = chunk;
    roll->parting = parting;
    roll->land = TW_LAND_UNREAD;
    roll->residents.count = 0;
    taking t = {roll, world};
    const tw_chunk *built = tw_chunk_find(world, chunk);
    for (const tw_channel *each = built ? &built->common : NULL; each; each = each->next)
        enrol_channel(&t, each);
    tw_marches_visit(world, tw_rect_at(chunk), tw_beat_of(world->tick), TW_EVERYONE, enrol_marcher,
                     &t);
}

static void find_parts(tw_parting *parting, const tw_world *world, tw_rect box) {
    int32_t part_units = tw_rect_width(box) / TW_SUMMARY_SIDE;
    uint8_t *part = parting->parts = tw_alloc(tw_rect_area(parting->cells) + 1, 1);
    tw_rect cells = parting->cells;
    for (tw_point cell = {0, cells.top}; cell.y < cells.bottom; cell.y++) {
        for (cell.x = cells.left; cell.x < cells.right; cell.x++) {
            tw_point centre = tw_grid_centre(&world->map->grid, cell);
            int32_t number = (centre.y - box.top) / part_units * TW_SUMMARY_SIDE +
                             (centre.x - box.left) / part_units;
            *part++ = (uint8_t)(tw_rect_contains(box, centre) ? number : TW_SUMMARY_PARTS);
        }
    }
}

/* Returns whether there are cells to go through: any that may be owned, or under fog any at all. */
static bool read_land(tw_roll *roll, const tw_world *world) {
    tw_parting *parting = roll->parting;
    tw_rect box = box_of(world, roll->chunk);
    if (roll->land == TW_LAND_UNREAD) {
        parting->cells =
            tw_rect_intersect(tw_grid_cells_centred_in(&world->map->grid, box), world->map->cells);
        tw_vec_reserve(&roll->owners, tw_rect_area(parting->cells));
        bool owned = !tw_rect_is_empty(parting->cells) &&
                     tw_territory_read(world, parting->cells, roll->owners.items);
        roll->land = owned ? TW_LAND_READ : TW_LAND_NONE;
    }
    if (roll->land == TW_LAND_NONE && !world->config.fog) return false;
    if (!parting->parts) find_parts(parting, world, box);
    return true;
}

static struct tw_roll_estate *estate_of(tw_roll *roll, tw_guild_id guild) {
    TW_EACH (estate, &roll->estates)
        if (estate->guild == guild) return estate;
    tw_vec_push(&roll->estates, (struct tw_roll_estate){guild});
    return &roll->estates.items[roll->estates.count - 1];
}

/* Counts the estates, and returns the parts of which a cell is seen. `vision` is NULL for all. */
static uint32_t count_land(tw_roll *roll, const tw_vision *vision) {
    const tw_parting *parting = roll->parting;
    tw_rect cells = vision ? tw_rect_intersect(vision->seen, parting->cells) : parting->cells;
    struct tw_roll_estate *estate = NULL;
    uint32_t seen = 0;
    for (tw_point cell = {0, cells.top}; cell.y < cells.bottom; cell.y++) {
        cell.x = cells.left;
        for (uint32_t i = tw_rect_index(parting->cells, cell); cell.x < cells.right;
             cell.x++, i++) {
            uint32_t part = parting->parts[i];
            if (part == TW_SUMMARY_PARTS || (vision && !tw_vision_has(vision, cell))) continue;
            seen |= 1U << part;
            tw_guild_id owner = roll->land == TW_LAND_READ ? roll->owners.items[i] : 0;
            if (!owner) continue;
            if (!estate || estate->guild != owner) estate = estate_of(roll, owner);
            estate->cells[part]++;
        }
    }
    return seen;
}

/* Of two with as much, the older guild. */
static void choose_owners(const tw_roll *roll, tw_summary *out) {
    uint32_t most[TW_SUMMARY_PARTS] = {0};
    TW_EACH (estate, &roll->estates) {
        for (size_t part = 0; part < TW_SUMMARY_PARTS; part++) {
            uint32_t cells = estate->cells[part];
            if (cells < most[part] || (cells == most[part] && estate->guild > out->owners[part]))
                continue;
            most[part] = cells;
            out->owners[part] = estate->guild;
        }
    }
}

static bool knows(const tw_roll *roll, tw_audience audience, const struct tw_resident *resident) {
    if (resident->side == audience) return true;
    if (resident->hidden) return false;
    return !resident->veiled || (tw_vision_has(&roll->vision, resident->cell) &&
                                 tw_vision_has(&roll->vision, resident->next_cell));
}

/* Keeps those with the least ids. */
static void add_landmark(tw_summary *out, const tw_entity *entity) {
    uint32_t at = out->landmark_count;
    if (at < TW_SUMMARY_MAX_LANDMARKS) out->landmark_count++;
    for (; at && out->landmarks[at - 1]->id > entity->id; at--)
        if (at < TW_SUMMARY_MAX_LANDMARKS) out->landmarks[at] = out->landmarks[at - 1];
    if (at < TW_SUMMARY_MAX_LANDMARKS) out->landmarks[at] = entity;
}

static void add_to_crowd(tw_roll *roll, tw_guild_id guild) {
    TW_EACH (crowd, &roll->crowds) {
        if (crowd->guild != guild) continue;
        crowd->size++;
        return;
    }
    tw_vec_push(&roll->crowds, (tw_crowd){guild, 1});
}

static int compare_crowds(const void *a, const void *b) {
    const tw_crowd *left = a, *right = b;
    if (left->size != right->size) return TW_ORDER(right->size, left->size);
    return TW_ORDER(left->guild, right->guild);
}

/* Sizes are rounded down, so that few comings and goings change a summary. */
static void choose_crowds(tw_roll *roll, tw_summary *out) {
    TW_EACH (crowd, &roll->crowds) crowd->size = 1U << (31 - __builtin_clz(crowd->size));
    tw_vec_sort(&roll->crowds, compare_crowds);
    out->crowd_count = (uint32_t)TW_MIN(roll->crowds.count, TW_SUMMARY_MAX_CROWDS);
    for (uint32_t i = 0; i < out->crowd_count; i++) out->crowds[i] = roll->crowds.items[i];
}

void tw_roll_summarise(tw_roll *roll, tw_world *world, tw_audience audience, tw_summary *out) {
    bool fog = world->config.fog;
    *out = (tw_summary){.unseen = fog ? TW_SUMMARY_ALL_PARTS : 0};
    roll->estates.count = roll->crowds.count = 0;
    if (fog) tw_fog_survey(world, audience, roll->chunk, &roll->vision);
    if ((!fog || !tw_vision_is_blind(&roll->vision)) && read_land(roll, world)) {
        out->unseen &= ~count_land(roll, fog ? &roll->vision : NULL);
        choose_owners(roll, out);
    }
    TW_EACH (resident, &roll->residents) {
        if (!knows(roll, audience, resident)) continue;
        if (resident->landmark)
            add_landmark(out, resident->entity);
        else
            add_to_crowd(roll, resident->guild);
    }
    choose_crowds(roll, out);
}

static uint32_t tile_at(const tw_world *world, tw_point position) {
    const tw_map *map = world->map;
    tw_point cell = tw_grid_cell_at(&map->grid, position);
    if (!tw_rect_contains(map->cells, cell)) return 0;
    for (size_t i = map->layers.count; i--;) {
        const tw_layer *layer = &map->layers.items[i];
        if (!layer->tiles || layer->hidden || world->layers.items[i].number < 0) continue;
        /* Edits to a generated world may be on disk, and too many to wait for. */
        const tw_tiles *tiles =
            map->generator_hash && world->edits ? tw_tiles_original(layer->tiles) : layer->tiles;
        uint32_t gid = tw_tiles_get(tiles, cell) & TW_GID_TILE;
        if (gid) return gid;
    }
    return 0;
}

void tw_summary_terrain(const tw_world *world, tw_point chunk, uint32_t gids[TW_SUMMARY_PARTS]) {
    tw_rect box = box_of(world, chunk);
    int32_t side = world->map->generator_hash ? 1 : TW_SUMMARY_SIDE;
    int32_t half = tw_rect_width(box) / side / 2;
    for (int32_t i = 0; i < TW_SUMMARY_PARTS; i++) {
        tw_point middle = {box.left + (2 * (i % side) + 1) * half,
                           box.top + (2 * (i / side) + 1) * half};
        gids[i] = i < side * side ? tile_at(world, middle) : gids[0];
    }
}
