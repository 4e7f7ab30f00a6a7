#include "world/monsters/rota.h"

#include "world/monsters/state.h"

uint64_t tw_rota_due(const tw_rota *rota, const tw_world *world, const tw_entity *entity) {
    size_t index = (size_t)(entity - world->entities.items);
    return index < rota->due_ticks.count ? rota->due_ticks.items[index] : 0;
}

void tw_rota_set(tw_rota *rota, const tw_world *world, const tw_entity *entity,
                 uint64_t wait_ticks) {
    uint32_t index = (uint32_t)(entity - world->entities.items);
    tw_vec_extend(&rota->due_ticks, index + 1);
    uint64_t *tick = &rota->due_ticks.items[index];
    uint64_t due = wait_ticks ? world->tick + TW_MIN(wait_ticks, TW_ROTA_TICKS - 1) : 0;
    if (due == *tick) return;
    rota->awake = rota->awake - (*tick != 0) + (due != 0);
    *tick = due;
    if (due) tw_vec_push(&rota->turns[due % TW_ROTA_TICKS], (struct tw_turn){entity->id, index});
}

static int compare_turns(const void *a, const void *b) {
    const struct tw_turn *left = a, *right = b;
    return TW_ORDER(left->id, right->id);
}

/* In a large world neither an entity nor what it points to is in the cache. */
static inline __attribute__((always_inline)) void
look_ahead(const tw_world *world, const struct tw_turn *turn, ptrdiff_t left) {
    enum { STRIDE = 2 };
    if (left <= 2 * STRIDE) return;
    tw_prefetch(&world->entities.items[turn[2 * STRIDE].index], sizeof(tw_entity));
    const tw_monster *monster = world->entities.items[turn[STRIDE].index].monster;
    if (monster) tw_prefetch(monster, offsetof(tw_monster, foes.items[1]));
}

void tw_rota_run(tw_rota *rota, tw_world *world, uint64_t (*think)(tw_world *, tw_entity *)) {
    __auto_type now = &rota->turns[world->tick % TW_ROTA_TICKS];
    tw_vec_sort(now, compare_turns);
    TW_EACH (turn, now) {
        look_ahead(world, turn, now->items + now->count - turn);
        tw_entity *entity = &world->entities.items[turn->index];
        uint64_t due = entity->id == turn->id ? rota->due_ticks.items[turn->index] : 0;
        if (due && due <= world->tick) tw_rota_set(rota, world, entity, think(world, entity));
    }
    now->count = 0;
}

void tw_rota_clear(tw_rota *rota) {
    for (size_t i = 0; i < TW_ROTA_TICKS; i++) tw_vec_clear(&rota->turns[i]);
    tw_vec_clear(&rota->due_ticks);
    rota->awake = 0;
}
