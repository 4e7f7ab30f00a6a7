/* When each monster that is awake next thinks. None waits long, so this is a ring with a list for
 * each tick, which is much cheaper than an agenda. A zeroed one is empty. */
#pragma once
#include "base/vec.h"
#include "world/types.h"

enum { TW_ROTA_TICKS = 64 };

/* It is void if its monster has gone, or has been given another. */
struct tw_turn {
    tw_entity_id id;
    uint32_t index;
};

typedef struct {
    TW_VEC(struct tw_turn) turns[TW_ROTA_TICKS];
    /* By entity index. They are kept together so that monsters who think and do nothing write to
     * few pages, each of which is a fault after a recording has forked. */
    TW_VEC(uint64_t) due_ticks;
    size_t awake;
} tw_rota;

/* When it next thinks, or 0 if it is asleep. */
uint64_t tw_rota_due(const tw_rota *rota, const tw_world *world, const tw_entity *entity);

/* In place of any turn that it had. A long wait is cut short, and one of 0 puts it to sleep. */
void tw_rota_set(tw_rota *rota, const tw_world *world, const tw_entity *entity,
                 uint64_t wait_ticks);

/* Has those whose turn it is think, in order of id. `think` returns the next wait, and must spawn
 * and remove nothing. */
void tw_rota_run(tw_rota *rota, tw_world *world, uint64_t (*think)(tw_world *, tw_entity *));

void tw_rota_clear(tw_rota *rota);
