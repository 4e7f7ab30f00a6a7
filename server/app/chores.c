#include "app/chores.h"

#include <assert.h>

typedef struct tw_chore {
    uv_work_t request;
    tw_chores *owner; /* NULL if that has been cleared. */
    json_t *params;
    tw_chore_kind kind;
    void *job;
    tw_status status;
    tw_error failure;
    bool collected;
} chore;

static void destroy(chore *it) {
    it->kind.destroy(it->job);
    json_decref(it->params);
    free(it);
}

void tw_chores_clear(tw_chores *chores) {
    if (chores->running) chores->running->owner = NULL;
    TW_EACH (each, &chores->finished) destroy(*each);
    tw_vec_clear(&chores->finished);
    chores->kept = NULL;
}

tw_status tw_chores_collect(tw_chores *chores, const json_t *params, void **job, tw_error *err) {
    *job = NULL;
    if (chores->kept && chores->kept->params != params) return TW_NOT_YET;
    TW_EACH (each, &chores->finished) {
        chore *it = *each;
        if (it->params != params || it->collected) continue;
        it->collected = true;
        *job = it->job;
        *err = it->failure;
        return it->status;
    }
    return chores->running ? TW_NOT_YET : TW_OK;
}

void tw_chores_keep(tw_chores *chores, const json_t *params) {
    TW_EACH (each, &chores->finished)
        if ((*each)->params == params) chores->kept = *each;
    chores->kept->collected = false;
}

static void work(uv_work_t *request) {
    chore *it = request->data;
    it->status = it->kind.work(it->job, &it->failure);
}

static void on_finished(uv_work_t *request, int cancelled) {
    (void)cancelled;
    chore *it = request->data;
    tw_chores *chores = it->owner;
    if (!chores) {
        destroy(it);
        return;
    }
    tw_vec_push(&chores->finished, it);
    chores->running = NULL;
    chores->ledger->resumptions++;
}

void tw_chores_start(tw_chores *chores, const json_t *params, tw_chore_kind kind, void *job) {
    assert(!chores->running);
    chore *it = chores->running = tw_alloc(1, sizeof *it);
    *it = (chore){{.data = it}, chores, json_incref((json_t *)params), kind, job};
    if (uv_queue_work(chores->loop, &it->request, work, on_finished)) abort();
}

void tw_chores_tidy(tw_chores *chores) {
    size_t left = 0;
    TW_EACH (each, &chores->finished) {
        if (!(*each)->collected && (*each)->params->refcount > 1) {
            chores->finished.items[left++] = *each;
            continue;
        }
        if (*each == chores->kept) {
            chores->kept = NULL;
            chores->ledger->resumptions++;
        }
        destroy(*each);
    }
    chores->finished.count = left;
}

typedef struct {
    uv_work_t request;
    void (*destroy)(void *thing);
    void *thing;
} disposal;

static void dispose(uv_work_t *request) {
    const disposal *it = request->data;
    it->destroy(it->thing);
}

static void on_disposed(uv_work_t *request, int cancelled) {
    (void)cancelled;
    free(request->data);
}

void tw_chores_dispose(tw_chores *chores, void (*destroy_thing)(void *thing), void *thing) {
    disposal *it = tw_alloc(1, sizeof *it);
    *it = (disposal){{.data = it}, destroy_thing, thing};
    if (uv_queue_work(chores->loop, &it->request, dispose, on_disposed)) abort();
}
