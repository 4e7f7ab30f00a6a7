/* Spawners. Each has a number of places, and fills any that is empty once its delay has run. */
#pragma once
#include "base/vec.h"
#include "map/outline.h"
#include "world/monsters/monsters.h"

typedef struct tw_spawner {
    tw_brood brood;
    tw_outline outline;          /* No corners if it spawns within a radius. */
    tw_rect box;                 /* Around those. */
    TW_VEC(tw_entity_id) places; /* Who last filled each. It may be dead or gone, or 0. */
    const char *trouble;         /* Why its last try failed, or NULL. */
} tw_spawner;

/* Fails with TW_ERR_ARGUMENT if the entity is no spawner. */
tw_status tw_spawner_find(const tw_entity *entity, tw_spawner **out, tw_error *err);

/* When an empty place will be filled; 0 if it is not empty. */
uint64_t tw_spawner_due_tick(const tw_world *world, const tw_entity *entity, uint32_t place);

/* Changes how many it keeps, and its delay. New places are filled without delay. Those who fill
 * places that are lost live on, and are not replaced. */
void tw_spawner_set(tw_world *world, tw_entity *entity, uint32_t count, uint64_t delay_ticks);

/* Has every empty place filled without delay; if `afresh`, after emptying them all. */
void tw_spawner_fill(tw_world *world, tw_entity *entity, bool afresh);

/* The rest is for this folder. */
typedef enum {
    TW_TROUBLE_NONE,
    TW_TROUBLE_DEAD,
    TW_TROUBLE_NO_PREFAB,
    TW_TROUBLE_NESTED,
    TW_TROUBLE_NO_ROOM,
    TW_TROUBLE_REFUSED,
    TW_TROUBLE_COUNT
} tw_trouble;

extern const char *const tw_troubles[TW_TROUBLE_COUNT];

/* Of one of its places, among the vacancies. */
uint64_t tw_spawner_key(const tw_entity *entity, size_t place);

void tw_spawner_attach(tw_world *world, tw_entity *entity, const tw_brood *brood,
                       const struct tw_placement *placement);
void tw_spawner_detach(tw_world *world, tw_entity *entity);

/* Starts the delay for the place that `child` fills, if any. */
void tw_spawner_note_loss(tw_world *world, const tw_entity *child);

void tw_spawners_step(tw_world *world);
