#include "base/agenda.h"

static bool precedes(tw_agenda_item a, tw_agenda_item b) {
    return a.due != b.due ? a.due < b.due : a.key < b.key;
}

static void put(tw_agenda *agenda, size_t at, tw_agenda_item item) {
    agenda->heap.items[at] = item;
    tw_table_put_number(&agenda->place_of, item.key, (uint32_t)at + 1);
}

/* Moves the hole at `at` up or down the heap to where `item` belongs, and fills it. */
static void settle(tw_agenda *agenda, size_t at, tw_agenda_item item) {
    const tw_agenda_item *heap = agenda->heap.items;
    for (; at > 0 && precedes(item, heap[(at - 1) / 2]); at = (at - 1) / 2)
        put(agenda, at, heap[(at - 1) / 2]);
    for (size_t child; (child = 2 * at + 1) < agenda->heap.count; at = child) {
        child += child + 1 < agenda->heap.count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], item)) break;
        put(agenda, at, heap[child]);
    }
    put(agenda, at, item);
}

void tw_agenda_set(tw_agenda *agenda, uint64_t key, uint64_t due) {
    tw_agenda_item item = {due, key};
    size_t place = tw_table_get_number(&agenda->place_of, key);
    if (!place) {
        tw_vec_push(&agenda->heap, item);
        place = agenda->heap.count;
    }
    settle(agenda, place - 1, item);
}

void tw_agenda_cancel(tw_agenda *agenda, uint64_t key) {
    size_t place = tw_table_get_number(&agenda->place_of, key);
    if (!place) return;
    tw_table_remove(&agenda->place_of, key);
    tw_agenda_item last = tw_vec_pop(&agenda->heap);
    if (place <= agenda->heap.count) settle(agenda, place - 1, last);
}

const tw_agenda_item *tw_agenda_find(const tw_agenda *agenda, uint64_t key) {
    size_t place = tw_table_get_number(&agenda->place_of, key);
    return place ? &agenda->heap.items[place - 1] : NULL;
}

bool tw_agenda_take(tw_agenda *agenda, uint64_t now, tw_agenda_item *out) {
    if (!agenda->heap.count || agenda->heap.items[0].due > now) return false;
    *out = agenda->heap.items[0];
    tw_agenda_cancel(agenda, out->key);
    return true;
}

void tw_agenda_clear(tw_agenda *agenda) {
    tw_vec_clear(&agenda->heap);
    tw_table_clear(&agenda->place_of);
}
