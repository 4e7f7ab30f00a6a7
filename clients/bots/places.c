#include "bots/places.h"

enum { FRESH_US = 2000 * 1000 }; /* A node that restarts may come back at another number. */

struct tw_bot_lookup {
    char *address;
    uint64_t stale_us;
    tw_status status;
    tw_error error;
    tw_bot_place place;
};

static tw_bot_lookup *lookup_of(tw_bot_places *places, const char *address) {
    TW_EACH (each, &places->lookups)
        if (strcmp((*each)->address, address) == 0) return *each;
    tw_bot_lookup *lookup = tw_alloc(1, sizeof *lookup);
    lookup->address = tw_strdup(address);
    tw_vec_push(&places->lookups, lookup);
    return lookup;
}

tw_status tw_bot_places_find(tw_bot_places *places, const char *address, uint64_t now_us,
                             const tw_bot_place **out, tw_error *err) {
    tw_bot_lookup *lookup = lookup_of(places, address);
    if (now_us >= lookup->stale_us) {
        lookup->status = places->locate(address, &lookup->place, &lookup->error);
        lookup->stale_us = now_us + FRESH_US;
    }
    if (lookup->status != TW_OK) return tw_fail(err, lookup->status, "%s", lookup->error.message);
    *out = &lookup->place;
    return TW_OK;
}

void tw_bot_places_clear(tw_bot_places *places) {
    TW_EACH (each, &places->lookups) {
        free((*each)->address);
        free(*each);
    }
    tw_vec_clear(&places->lookups);
}
