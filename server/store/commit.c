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

int tw_key_compare(tw_bytes a, tw_bytes b) {
    int order = a.size && b.size ? memcmp(a.data, b.data, TW_MIN(a.size, b.size)) : 0;
    return order ? order : TW_ORDER(a.size, b.size);
}

static void clear_index(tw_change_index *index) {
    tw_vec_clear(&index->by_id);
    tw_vec_clear(&index->drops);
}

tw_commit *tw_commit_create(void) {
    return tw_alloc(1, sizeof(tw_commit));
}

void tw_commit_destroy(tw_commit *commit) {
    if (!commit) return;
    TW_EACH (step, &commit->steps)
        if (step->finish) step->finish(step->context, commit->written);
    tw_vec_clear(&commit->steps);
    tw_arena_clear(&commit->arena);
    tw_vec_clear(&commit->changes);
    clear_index(&commit->index);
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

void tw_commit_add_step(tw_commit *commit, tw_step step) {
    if (!step.is_guard) commit->size_bytes += sizeof step;
    tw_vec_push(&commit->steps, step);
}

tw_status tw_commit_run_steps(const tw_commit *commit, unsigned stage, tw_database *database,
                              tw_error *err) {
    TW_EACH (step, &commit->steps)
        if (step->stage == stage) TW_TRY(step->run(database, step->context, err));
    return TW_OK;
}

size_t tw_commit_size_bytes(const tw_commit *commit) {
    return commit->size_bytes;
}

/* The order of the table's index, in which rows are written fastest. */
static int compare_ids(const tw_record_id *a, const tw_record_id *b) {
    int order = strcmp(a->scope, b->scope);
    if (!order) order = strcmp(a->kind, b->kind);
    return order ? order : tw_key_compare(a->key, b->key);
}

static int by_id_then_latest(const void *left, const void *right) {
    const tw_change *a = *(const tw_change *const *)left, *b = *(const tw_change *const *)right;
    int order = compare_ids(&a->id, &b->id);
    return order ? order : (a < b) - (a > b);
}

static bool names_a_record(const tw_change *change) {
    return change->type == TW_PUT || change->type == TW_DELETE;
}

static tw_change_index build_index(const tw_commit *commit) {
    tw_change_index index = {0};
    TW_EACH (change, &commit->changes) {
        if (change->type == TW_DROP) tw_vec_push(&index.drops, change);
        if (names_a_record(change)) tw_vec_push(&index.by_id, change);
    }
    tw_vec_sort(&index.by_id, by_id_then_latest);
    return index;
}

/* The last drop of a record after `last`, which may be NULL; or else `last`. */
static const tw_change *after_drops(const tw_change_index *index, tw_record_id id,
                                    const tw_change *last) {
    TW_EACH (drop, &index->drops) {
        const tw_record_id *dropped = &(*drop)->id;
        if ((!last || *drop > last) && strcmp(dropped->scope, id.scope) == 0 &&
            (!dropped->kind || strcmp(dropped->kind, id.kind) == 0))
            last = *drop;
    }
    return last;
}

const tw_change *tw_commit_find(tw_commit *commit, tw_record_id id) {
    if (!commit->indexed) commit->index = build_index(commit);
    commit->indexed = true;
    const tw_change_list *by_id = &commit->index.by_id;
    size_t at = tw_vec_bisect(change, by_id, compare_ids(&(*change)->id, &id) < 0);
    bool named = at < by_id->count && compare_ids(&by_id->items[at]->id, &id) == 0;
    return after_drops(&commit->index, id, named ? by_id->items[at] : NULL);
}

tw_change_list tw_commit_outcome(const tw_commit *commit) {
    tw_change_list outcome = {0};
    uint64_t dropped_seq = 0;
    for (size_t i = commit->changes.count; i--;) {
        const tw_change *change = &commit->changes.items[i];
        if (change->type == TW_DROP_EVENTS) dropped_seq = TW_MAX(dropped_seq, change->seq);
        if (change->type == TW_ADD_EVENT ? change->seq > dropped_seq : !names_a_record(change))
            tw_vec_push(&outcome, change);
    }
    tw_change_index index = build_index(commit);
    for (size_t i = 0; i < index.by_id.count; i++) {
        const tw_change *change = index.by_id.items[i];
        bool is_latest = !i || compare_ids(&index.by_id.items[i - 1]->id, &change->id) != 0;
        if (is_latest && after_drops(&index, change->id, change) == change)
            tw_vec_push(&outcome, change);
    }
    clear_index(&index);
    return outcome;
}
