#include "cluster/balance.h"

/* Instances come and go too often to be worth moving maps for, so they are counted apart. */
typedef struct {
    size_t maps, all;
} load;

typedef struct {
    const tw_directory *directory;
    load *loads; /* By node, as they will be after the moves. */
    tw_transfers moves;
} plan;

static load *load_of(const plan *it, const tw_node *node) {
    return &it->loads[node - it->directory->nodes.items];
}

static size_t weight_of(const plan *it, const tw_node *node, const tw_lease *lease) {
    return lease->instance ? load_of(it, node)->all : load_of(it, node)->maps;
}

static void count(plan *it, const tw_node *node, const tw_lease *lease) {
    load_of(it, node)->all++;
    load_of(it, node)->maps += !lease->instance;
}

static void move(plan *it, const tw_lease *lease, const tw_node *to) {
    count(it, to, lease);
    tw_vec_push(&it->moves, (tw_transfer){lease, to});
}

bool tw_balance_may_give(const tw_node *node, const tw_lease *lease) {
    return node && !node->draining && !node->silent && tw_node_offer(node, lease);
}

/* A node that joined after the one that is draining is taken for its upgrade. Were those passed
 * over, the last node to be upgraded would come to run every map. */
static bool differs(const plan *it, const tw_node *node, const tw_lease *lease) {
    if (lease->leaver && node->session > lease->leaver) return false;
    const tw_lease *source = tw_directory_lease(it->directory, lease->source);
    return source && tw_node_differs(node, source);
}

/* NULL if there is none but its holder. */
static const tw_node *best_for(const plan *it, const tw_lease *lease) {
    const tw_node *best = NULL;
    TW_EACH (node, &it->directory->nodes) {
        if (node == lease->holder || !tw_balance_may_give(node, lease)) continue;
        int worse = best ? differs(it, node, lease) - differs(it, best, lease) : -1;
        if (worse < 0 || (!worse && weight_of(it, node, lease) < weight_of(it, best, lease)))
            best = node;
    }
    return best;
}

static void place(plan *it, const tw_lease *lease) {
    const tw_node *to = tw_balance_may_give(lease->heir, lease) ? NULL : best_for(it, lease);
    if (to) move(it, lease, to);
}

static void even_out(plan *it) {
    tw_transfer best = {0};
    size_t widest = 2;
    TW_EACH (lease, &it->directory->leases) {
        if (lease->instance || lease->pinned || !lease->holder || lease->holder->silent) continue;
        const tw_node *to = best_for(it, lease);
        size_t has = weight_of(it, lease->holder, lease);
        if (!to || differs(it, to, lease) || has < weight_of(it, to, lease) + widest) continue;
        widest = has - weight_of(it, to, lease);
        best = (tw_transfer){lease, to};
    }
    if (best.to) move(it, best.lease, best.to);
}

tw_transfers tw_balance_plan(const tw_directory *directory) {
    plan it = {directory, tw_alloc(directory->nodes.count + 1, sizeof *it.loads)};
    size_t opening = 0;
    TW_EACH (lease, &directory->leases) {
        opening += lease->holder && !lease->open && !lease->instance;
        if (tw_balance_may_give(lease->heir, lease))
            move(&it, lease, lease->heir);
        else if (lease->holder)
            count(&it, lease->holder, lease);
    }
    TW_EACH (lease, &directory->leases)
        if (!lease->holder) place(&it, lease);
    TW_EACH (lease, &directory->leases)
        if (lease->holder && lease->holder->draining &&
            opening + it.moves.count < TW_DRAINED_AT_ONCE)
            place(&it, lease);
    if (!opening && !it.moves.count) even_out(&it);
    free(it.loads);
    return it.moves;
}
