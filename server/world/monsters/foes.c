#include "world/monsters/foes.h"

#include "base/alloc.h"

static void put_first(tw_foes *foes, struct tw_foe *foe) {
    struct tw_foe first = *foe;
    *foe = foes->items[0];
    foes->items[0] = first;
}

static struct tw_foe *place_of(tw_foes *foes, tw_entity_id id) {
    struct tw_foe *place = &foes->items[1];
    for (struct tw_foe *foe = foes->items; foe < foes->items + foes->count; foe++) {
        if (foe->id == id) return foe;
        if (foe > place && foe->threat < place->threat) place = foe;
    }
    if (foes->count < TW_MAX_FOES) place = &foes->items[foes->count++];
    *place = (struct tw_foe){.id = id};
    return place;
}

void tw_foes_add(tw_foes *foes, tw_entity_id id, int64_t threat) {
    struct tw_foe *foe = place_of(foes, id);
    foe->threat += TW_MIN(threat, TW_MAX_THREAT - foe->threat);
    if (foe->threat > foes->items[0].threat + foes->items[0].threat / 10) put_first(foes, foe);
}

void tw_foes_drop_first(tw_foes *foes) {
    foes->items[0] = foes->items[--foes->count];
    for (uint32_t i = 1; i < foes->count; i++)
        if (foes->items[i].threat > foes->items[0].threat) put_first(foes, &foes->items[i]);
}
