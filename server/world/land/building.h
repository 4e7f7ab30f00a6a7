/* Buildings: fixed entities that occupy cells. A pass is a building whose cells only the side that
 * holds it may cross.
 *
 * No building is spawned or moved onto a wall or another building. But the map's own objects stand
 * where they were drawn, and a map may change under those that stand on it, so some may overlap. */
#pragma once
#include "base/error.h"
#include "world/keeping.h"
#include "world/land/territory.h"
#include "world/space.h"

struct tw_placement;

enum { TW_BUILDING_MAX_STEPS = 16, TW_BUILDING_MAX_SIDE = 128 };

typedef struct {
    bool occupies; /* It is a building. */
    bool pass;
    bool ignores_object; /* It takes `steps`, however large its map object is. */
    int32_t steps;       /* Around its own cell. */
} tw_building_traits;

/* The oldest building on a cell, or NULL. It may be hidden or dead. */
tw_entity *tw_building_at(const tw_world *world, tw_point cell);

/* The same, leaving out `except`, which may be NULL. */
tw_entity *tw_building_besides(const tw_world *world, tw_point cell, const tw_entity *except);

/* Replaces `found` with the buildings whose own cells are among `cells`, oldest first. */
void tw_buildings_on(const tw_world *world, const tw_cellset *cells, tw_found *found);

/* The cells of an entity that is a building, in rows from the top. All are on the map. Valid until
 * it moves or goes. */
const tw_point *tw_building_cells(const tw_entity *building, size_t *count);

/* The smallest rectangle that holds those. */
tw_rect tw_building_bounds(const tw_entity *building);

/* These take any entity. */
bool tw_building_is_pass(const tw_entity *entity);

/* Whether it is a pass that keeps out those of `guild`, which may be 0. A pass admits its own guild
 * and that guild's allies, so one that is in no guild admits nobody. */
bool tw_pass_bars(const tw_world *world, const tw_entity *entity, tw_guild_id guild);

/* The oldest pass on a cell, or NULL. */
tw_entity *tw_pass_at(const tw_world *world, tw_point cell);

/* The ids of all passes, oldest first. Valid until one comes or goes. */
const tw_entity_id *tw_passes_all(const tw_world *world, size_t *count);

/* Grows when a pass comes, goes or moves, but not when it changes hands. It is in no archive. */
uint64_t tw_passes_revision(const tw_world *world);

/* For prefabs. The first fails if there is no room, and moves the placement of a building that is
 * not the map's to the centre of its cell. */
tw_status tw_building_prepare(tw_world *world, const tw_building_traits *traits,
                              struct tw_placement *placement, tw_error *err);
void tw_building_attach(tw_world *world, tw_entity *entity, const tw_building_traits *traits,
                        const struct tw_placement *placement);

/* For an entity that is about to be teleported; it does nothing unless that is a building. Fails
 * if there is no room. Otherwise it takes its cells along, and *position becomes its new place. */
tw_status tw_building_move(tw_world *world, tw_entity *entity, tw_point *position, tw_error *err);

/* For any entity that is being removed. */
void tw_building_forget(tw_world *world, tw_entity *entity);

/* As the calls of world/modules.h, for entity->building. */
void tw_building_archive_entity(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity);

/* Call once the entities have their places on the new map. `kept` are cells that both maps have, in
 * the same places. */
void tw_buildings_note_new_map(tw_world *world, tw_rect kept);

/* Called once every entity has been removed. */
void tw_buildings_clear(tw_world *world);
