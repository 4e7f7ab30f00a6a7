#include "map/walls/box_tree.h"

#include "base/alloc.h"

typedef struct {
    uint64_t key;
    uint32_t index;
} leaf;

/* The place of a box's middle along a Z-order curve, which keeps near boxes together. */
static uint64_t curve_key(tw_rect box) {
    uint64_t x = (uint64_t)(((int64_t)box.left + box.right) / 2 - INT32_MIN);
    uint64_t y = (uint64_t)(((int64_t)box.top + box.bottom) / 2 - INT32_MIN), key = 0;
    for (int bit = 0; bit < 32; bit++) key |= ((x >> bit & 1) | (y >> bit & 1) << 1) << 2 * bit;
    return key;
}

static int compare_leaves(const void *a, const void *b) {
    uint64_t first = ((const leaf *)a)->key, second = ((const leaf *)b)->key;
    return TW_ORDER(first, second);
}

tw_box_tree tw_box_tree_build(tw_arena *arena, const tw_rect *boxes, size_t count) {
    if (count == 0) return (tw_box_tree){0};
    leaf *leaves = tw_alloc(count, sizeof *leaves);
    for (uint32_t i = 0; i < count; i++) leaves[i] = (leaf){curve_key(boxes[i]), i};
    qsort(leaves, count, sizeof *leaves, compare_leaves);

    tw_box_tree tree = {.count = count, .first_leaf = 1};
    while (tree.first_leaf < count) tree.first_leaf *= 2;
    tree.nodes = tw_arena_alloc(arena, 2 * tree.first_leaf, sizeof *tree.nodes);
    tree.indexes = tw_arena_alloc(arena, count, sizeof *tree.indexes);
    for (size_t i = 0; i < count; i++) {
        tree.indexes[i] = leaves[i].index;
        tree.nodes[tree.first_leaf + i] = boxes[leaves[i].index];
    }
    for (size_t node = tree.first_leaf - 1; node; node--)
        tree.nodes[node] = tw_rect_union(tree.nodes[2 * node], tree.nodes[2 * node + 1]);
    free(leaves);
    return tree;
}

/* The next node that is not under this one; 0 at the end. */
static size_t skip(size_t node) {
    while (node & 1) node /= 2;
    return node ? node + 1 : 0;
}

bool tw_box_tree_next(const tw_box_tree *tree, tw_rect box, size_t *cursor, size_t *index) {
    size_t node = *cursor ? skip(*cursor) : tree->count > 0;
    while (node) {
        if (!tw_rect_overlaps(tree->nodes[node], box)) {
            node = skip(node);
        } else if (node < tree->first_leaf) {
            node *= 2;
        } else {
            *cursor = node;
            *index = tree->indexes[node - tree->first_leaf];
            return true;
        }
    }
    return false;
}
