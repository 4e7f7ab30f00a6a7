#include "store/change.h"
#include "store/inside.h"
#include "store/tables.h"

#include <search.h>

typedef struct {
    tw_bytes key, value; /* Their bytes follow. */
} record;

typedef struct {
    char *kind;
    void *tree; /* Of records, by key. */
} shelf;

typedef TW_VEC(shelf) shelves;

/* A read under way. It outlives its holding if that is released. */
typedef struct {
    tw_store *store;
    tw_holding *holding;
    char *scope;
    shelves found;
    size_t count;
} load;

struct tw_holding {
    char *scope;
    char *only_kind; /* NULL for all. */
    shelves shelves;
    size_t count_read;
    tw_when_held *done; /* NULL once it has been read. */
    void *context;
    load *load;
};

static int by_key(const void *left, const void *right) {
    return tw_key_compare(((const record *)left)->key, ((const record *)right)->key);
}

static shelf *find_shelf(const shelves *all, const char *kind) {
    TW_EACH (each, all)
        if (!strcmp(each->kind, kind)) return each;
    return NULL;
}

static int by_kind(const void *left, const void *right) {
    return strcmp(((const shelf *)left)->kind, ((const shelf *)right)->kind);
}

static record *find(const shelf *place, tw_bytes key) {
    record **found = place ? tfind(&(record){key}, &place->tree, by_key) : NULL;
    return found ? *found : NULL;
}

static void erase(shelves *all, tw_record_id id) {
    shelf *place = find_shelf(all, id.kind);
    record *old = find(place, id.key);
    if (old) tdelete(old, &place->tree, by_key);
    free(old);
}

static void put(shelves *all, tw_record_id id, tw_bytes value) {
    if (!find_shelf(all, id.kind)) {
        tw_vec_push(all, (shelf){tw_strdup(id.kind)});
        tw_vec_sort(all, by_kind);
    }
    record *made = tw_alloc(1, sizeof *made + id.key.size + value.size);
    uint8_t *bytes = (uint8_t *)(made + 1);
    *made = (record){{bytes, id.key.size}, {bytes + id.key.size, value.size}};
    if (id.key.size) memcpy(bytes, id.key.data, id.key.size);
    if (value.size) memcpy(bytes + id.key.size, value.data, value.size);
    record **slot = tw_allocated(tsearch(made, &find_shelf(all, id.kind)->tree, by_key));
    if (*slot != made) free(*slot);
    *slot = made;
}

static void empty(shelf *place) {
    tdestroy(place->tree, free);
    place->tree = NULL;
}

static void clear_shelves(shelves *all) {
    TW_EACH (each, all) {
        empty(each);
        free(each->kind);
    }
    tw_vec_clear(all);
}

static tw_holding **find_holding(const tw_holdings *held, const char *scope) {
    TW_EACH (each, &held->scopes)
        if (!strcmp((*each)->scope, scope)) return each;
    return NULL;
}

static bool covers(const tw_holding *holding, const char *kind) {
    return !holding->only_kind || (kind && !strcmp(holding->only_kind, kind));
}

const tw_holding *tw_held_find(const tw_holdings *held, const char *scope, const char *kind) {
    tw_holding **found = scope ? find_holding(held, scope) : NULL;
    return found && !(*found)->done && covers(*found, kind) ? *found : NULL;
}

const tw_holding *tw_store_held(const tw_store *store, const char *scope) {
    return tw_held_find(&store->held, scope, NULL);
}

size_t tw_held_count(const tw_holding *holding) {
    return holding->count_read;
}

tw_status tw_held_get(const tw_holding *holding, tw_record_id id, tw_buffer *out, tw_error *err) {
    const record *found = find(find_shelf(&holding->shelves, id.kind), id.key);
    if (!found) return tw_tables_missing(id, err);
    tw_buffer_append(out, found->value.data, found->value.size);
    return TW_OK;
}

typedef struct {
    tw_record_id id;
    tw_record_visitor *visit;
    void *context;
    tw_error *err;
    tw_status status;
} walk;

static void visit_node(const void *node, VISIT when, void *context) {
    walk *it = context;
    if (it->status != TW_OK || (when != postorder && when != leaf)) return;
    const record *found = *(const record *const *)node;
    it->id.key = found->key;
    it->status = it->visit(it->context, it->id, found->value, it->err);
}

tw_status tw_held_scan(const tw_holding *holding, const char *kind, tw_record_visitor *visit,
                       void *context, tw_error *err) {
    walk it = {{holding->scope}, visit, context, err};
    TW_EACH (each, &holding->shelves) {
        it.id.kind = each->kind;
        if (!kind || !strcmp(kind, each->kind)) twalk_r(each->tree, visit_node, &it);
    }
    return it.status;
}

static void disown_load(tw_holding *holding) {
    if (holding->load) holding->load->holding = NULL;
    holding->load = NULL;
}

static void apply(tw_holding *holding, const tw_change *change) {
    tw_record_id id = change->id;
    if (holding->done) {
        disown_load(holding); /* It may have missed this, so another follows the commit. */
    } else if (change->type == TW_DROP) {
        TW_EACH (each, &holding->shelves)
            if (!id.kind || !strcmp(id.kind, each->kind)) empty(each);
    } else if (change->type == TW_DELETE) {
        erase(&holding->shelves, id);
    } else if (covers(holding, id.kind)) {
        put(&holding->shelves, id, change->value);
    }
}

void tw_held_apply(tw_holdings *held, const tw_commit *commit) {
    if (!held->scopes.count) return;
    const char *scope = NULL;
    tw_holding **found = NULL;
    TW_EACH (change, &commit->changes) {
        if (!change->id.scope) continue;
        if (!scope || strcmp(scope, change->id.scope) != 0)
            found = find_holding(held, scope = change->id.scope);
        if (found) apply(*found, change);
    }
}

static void destroy_holding(tw_holding *holding) {
    disown_load(holding);
    clear_shelves(&holding->shelves);
    free(holding->scope);
    free(holding->only_kind);
    free(holding);
}

static tw_status free_shelves(tw_database *database, void *unwanted, tw_error *err) {
    (void)database, (void)err;
    clear_shelves(unwanted);
    return TW_OK;
}

static void release_shelves(void *unwanted) {
    clear_shelves(unwanted);
    free(unwanted);
}

/* Even freeing a large map's records would hold a tick, so the loader does it. */
static void discard(tw_store *store, shelves *all, const char *kept_kind) {
    shelves *unwanted = tw_alloc(1, sizeof *unwanted);
    *unwanted = *all;
    *all = (shelves){0};
    shelf *kept = kept_kind ? find_shelf(unwanted, kept_kind) : NULL;
    if (kept) {
        tw_vec_push(all, *kept);
        *kept = (shelf){0};
    }
    tw_clerk_run(store->held.loader, (tw_job){free_shelves, NULL, release_shelves, unwanted});
}

void tw_store_release(tw_store *store, const char *scope, const char *kept_kind) {
    tw_holding **found = find_holding(&store->held, scope);
    if (!found) return;
    tw_holding *holding = *found;
    bool keeps = kept_kind && !holding->done && covers(holding, kept_kind);
    discard(store, &holding->shelves, keeps ? kept_kind : NULL);
    if (!keeps) {
        *found = tw_vec_pop(&store->held.scopes);
        destroy_holding(holding);
    } else if (!holding->only_kind) {
        holding->only_kind = tw_strdup(kept_kind);
    }
}

static tw_status shelve(void *context, tw_record_id id, tw_bytes value, tw_error *err) {
    (void)err;
    load *job = context;
    put(&job->found, id, value);
    job->count++;
    return TW_OK;
}

static tw_status read_scope(tw_database *database, void *context, tw_error *err) {
    load *job = context;
    return tw_tables_scan(database, job->scope, NULL, shelve, job, err);
}

static void finish_load(void *context, tw_status status, const tw_error *err) {
    load *job = context;
    tw_holding *holding = job->holding;
    if (!holding) {
        discard(job->store, &job->found, NULL);
        return;
    }
    disown_load(holding);
    tw_when_held *done = holding->done;
    void *done_context = holding->context;
    holding->done = NULL;
    holding->shelves = job->found;
    holding->count_read = job->count;
    job->found = (shelves){0};
    if (status != TW_OK) tw_store_release(job->store, job->scope, NULL);
    done(done_context, status, err);
}

static void release_load(void *context) {
    load *job = context;
    if (job->holding) disown_load(job->holding);
    clear_shelves(&job->found);
    free(job->scope);
    free(job);
}

static bool touches(const tw_commit *commit, const char *scope) {
    TW_EACH (change, &commit->changes)
        if (change->id.scope && !strcmp(change->id.scope, scope)) return true;
    return false;
}

static void start_load(tw_store *store, tw_holding *holding) {
    holding->load = tw_alloc(1, sizeof *holding->load);
    *holding->load = (load){store, holding, tw_strdup(holding->scope)};
    tw_clerk_run(store->held.loader,
                 (tw_job){read_scope, finish_load, release_load, holding->load});
}

void tw_held_tend(tw_store *store) {
    TW_EACH (each, &store->held.scopes)
        if ((*each)->done && !(*each)->load) start_load(store, *each);
}

tw_status tw_store_hold(tw_store *store, const char *scope, tw_when_held *done, void *context,
                        tw_error *err) {
    if (!store->held.loader) TW_TRY(tw_clerk_create(store, 0, &store->held.loader, err));
    tw_store_release(store, scope, NULL);
    tw_holding *holding = tw_alloc(1, sizeof *holding);
    *holding = (tw_holding){tw_strdup(scope), .done = done, .context = context};
    tw_vec_push(&store->held.scopes, holding);
    if (!store->submitted || !touches(store->submitted, scope)) start_load(store, holding);
    return TW_OK;
}

void tw_held_clear(tw_holdings *held) {
    TW_EACH (each, &held->scopes) destroy_holding(*each);
    tw_vec_clear(&held->scopes);
}
