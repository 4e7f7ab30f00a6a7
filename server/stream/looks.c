#include "stream/looks.h"

#include "stream/entities.h"

enum { KEPT_BYTES = 119, COMMON_BYTES = 64, MOST_KEPT = 1 << 17 };

typedef struct tw_kept_look {
    tw_entity_id id; /* 0 for none. */
    uint8_t size;
    uint8_t bytes[KEPT_BYTES]; /* With their length first. A longer look is not kept. */
} kept_look;

static kept_look *place_of(const tw_looks *looks, uint32_t index) {
    return &looks->kept[index & (looks->count - 1)];
}

void tw_looks_begin(tw_looks *looks, const tw_world *world) {
    uint32_t count = TW_MAX(looks->count, 1);
    while (count < TW_MIN(world->entities.count, (size_t)MOST_KEPT)) count *= 2;
    if (count != looks->count) {
        tw_looks_clear(looks);
        *looks = (tw_looks){tw_alloc(count, sizeof *looks->kept), count};
    }
    TW_EACH (id, &world->changes.entities) {
        const tw_entity *entity = tw_entity_get(world, *id);
        if (entity && entity->changed & TW_CHANGED_LOOK)
            place_of(looks, (uint32_t)(entity - world->entities.items))->id = 0;
    }
}

void tw_looks_clear(tw_looks *looks) {
    free(looks->kept);
    *looks = (tw_looks){0};
}

void tw_looks_prefetch(const tw_looks *looks, uint32_t index) {
    tw_prefetch(place_of(looks, index), COMMON_BYTES);
}

void tw_looks_add(tw_looks *looks, const tw_world *world, uint32_t index, tw_entity_id id,
                  uint32_t field, tw_buffer *out) {
    kept_look *kept = place_of(looks, index);
    tw_varint_add(out, field << 3 | TW_DELIMITED_FIELD);
    /* An entity's kept look is dropped only as its viewers are told of a change. */
    if (kept->id == id && !world->field_sweep.untold.count) {
        tw_buffer_append(out, kept->bytes, kept->size);
        return;
    }
    size_t start = out->count;
    Tileward__Look look = tw_entities_look(world, &world->entities.items[index]);
    tw_wire_add_message(out, &look.base);
    if (out->count - start > KEPT_BYTES) return;
    kept->id = id;
    kept->size = (uint8_t)(out->count - start);
    memcpy(kept->bytes, out->items + start, kept->size);
}
