/* Finds which of a fixed set of boxes overlap another, without looking at them all. */
#pragma once
#include "base/arena.h"
#include "motion/geometry.h"

/* A zeroed one is empty. */
typedef struct {
    size_t count, first_leaf;
    tw_rect *nodes;    /* A heap from 1: each node is the box around its two children. */
    uint32_t *indexes; /* For each leaf, which box it is. */
} tw_box_tree;

/* The tree lives in `arena`, and keeps copies of the boxes. */
tw_box_tree tw_box_tree_build(tw_arena *arena, const tw_rect *boxes, size_t count);

/* Yields the index of each box that overlaps `box`, in no useful order. Start with *cursor at 0. */
bool tw_box_tree_next(const tw_box_tree *tree, tw_rect box, size_t *cursor, size_t *index);
