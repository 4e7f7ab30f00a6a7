/* Things that fall due, each named by a key. They come out by time and then by key, so the order
 * does not depend on how the agenda was filled. A zeroed one is empty. */
#pragma once
#include "base/table.h"
#include "base/vec.h"

#include <stdbool.h>

typedef struct {
    uint64_t due, key;
} tw_agenda_item;

typedef struct {
    TW_VEC(tw_agenda_item) heap;
    tw_table place_of; /* By key, counting from 1. */
} tw_agenda;

/* Adds the key, or moves it if it is there already. */
void tw_agenda_set(tw_agenda *agenda, uint64_t key, uint64_t due);

/* Does nothing if the key is absent. */
void tw_agenda_cancel(tw_agenda *agenda, uint64_t key);

/* NULL if the key is absent. Valid until the next change. */
const tw_agenda_item *tw_agenda_find(const tw_agenda *agenda, uint64_t key);

/* Takes out the first item, if that is due by `now`. */
bool tw_agenda_take(tw_agenda *agenda, uint64_t now, tw_agenda_item *out);

void tw_agenda_clear(tw_agenda *agenda);
