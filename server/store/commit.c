#include "store/change.h"

tw_bytes tw_key_of_number(uint64_t number, uint8_t room[static 8]) {
    for (int i = 8; i--; number >>= 8) room[i] = (uint8_t)number;
    return (tw_bytes){room, 8};
}

bool tw_key_to_number(tw_bytes key, uint64_t *out) {
    if (key.size != 8) return false;
    *out = 0;
    for (size_t i = 0; i < key.size; i++) *out = *out << 8 | key.data[i];
    return true;
}

tw_commit *tw_commit_create(void) {
    return tw_alloc(1, sizeof(tw_commit));
}

void tw_commit_destroy(tw_commit *commit) {
    if (!commit) return;
    tw_arena_clear(&commit->arena);
    tw_vec_clear(&commit->changes);
    tw_vec_clear(&commit->by_id);
    tw_vec_clear(&commit->drops);
    free(commit);
}

/* The copy has a zero after it, so that text stays text. */
static tw_bytes copy(tw_arena *arena, tw_bytes bytes) {
    uint8_t *data = tw_arena_alloc(arena, bytes.size + 1, 1);
    if (bytes.size) memcpy(data, bytes.data, bytes.size);
    return (tw_bytes){data, bytes.size};
}

static const char *copy_text(tw_arena *arena, const char *text) {
    return text ? (const char *)copy(arena, tw_key_of_text(text)).data : NULL;
}

static tw_record_id copy_id(tw_arena *arena, tw_record_id id) {
    return (tw_record_id){copy_text(arena, id.scope), copy_text(arena, id.kind),
                          copy(arena, id.key)};
}

static void add(tw_commit *commit, tw_change change) {
    change.id = copy_id(&commit->arena, change.id);
    change.value = copy(&commit->arena, change.value);
    commit->size_bytes += sizeof change + change.id.key.size + change.value.size;
    tw_vec_push(&commit->changes, change);
}

void tw_commit_put(tw_commit *commit, tw_record_id id, tw_bytes value) {
    add(commit, (tw_change){TW_PUT, id, value});
}

void tw_commit_delete(tw_commit *commit, tw_record_id id) {
    add(commit, (tw_change){TW_DELETE, id});
}

void tw_commit_drop(tw_commit *commit, const char *scope, const char *kind) {
    add(commit, (tw_change){TW_DROP, {scope, kind}});
}

void tw_commit_add_event(tw_commit *commit, uint64_t seq, const char *text) {
    add(commit, (tw_change){TW_ADD_EVENT, .value = tw_key_of_text(text), .seq = seq});
}

void tw_commit_drop_events(tw_commit *commit, uint64_t seq) {
    add(commit, (tw_change){TW_DROP_EVENTS, .seq = seq});
}

size_t tw_commit_size_bytes(const tw_commit *commit) {
    return commit->size_bytes;
}

/* Any order will do, so the part most likely to differ goes first. */
static int compare_ids(const tw_record_id *a, const tw_record_id *b) {
    if (a->key.size != b->key.size) return a->key.size < b->key.size ? -1 : 1;
    int order = a->key.size ? memcmp(a->key.data, b->key.data, a->key.size) : 0;
    if (!order) order = strcmp(a->kind, b->kind);
    return order ? order : strcmp(a->scope, b->scope);
}

static int by_id_then_latest(const void *left, const void *right) {
    const tw_change *a = *(const tw_change *const *)left, *b = *(const tw_change *const *)right;
    int order = compare_ids(&a->id, &b->id);
    return order ? order : (a < b) - (a > b);
}

static void build_index(tw_commit *commit) {
    TW_EACH (change, &commit->changes) {
        if (change->type == TW_DROP) tw_vec_push(&commit->drops, change);
        if (change->type == TW_PUT || change->type == TW_DELETE)
            tw_vec_push(&commit->by_id, change);
    }
    tw_vec_sort(&commit->by_id, by_id_then_latest);
    commit->indexed = true;
}

const tw_change *tw_commit_find(tw_commit *commit, tw_record_id id) {
    if (!commit->indexed) build_index(commit);
    size_t low = 0;
    for (size_t high = commit->by_id.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (compare_ids(&commit->by_id.items[middle]->id, &id) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const tw_change *last = NULL;
    if (low < commit->by_id.count && compare_ids(&commit->by_id.items[low]->id, &id) == 0)
        last = commit->by_id.items[low];
    TW_EACH (drop, &commit->drops) {
        const tw_record_id *dropped = &(*drop)->id;
        if ((!last || *drop > last) && strcmp(dropped->scope, id.scope) == 0 &&
            (!dropped->kind || strcmp(dropped->kind, id.kind) == 0))
            last = *drop;
    }
    return last;
}
