/* The places that paths join: a node for each cell, numbered so that a step in one direction is
 * the same everywhere. Thus no search knows how the map's cells lie. The numbers are those of
 * tw_grid_unstagger, less those of cell 0,0. */
#pragma once
#include "motion/body.h"

/* Directions run clockwise from +x, so the even ones are straight. A set of them is a byte. */
enum { TW_DIRECTIONS = 8, TW_STRAIGHT_DIRECTIONS = 0x55 };

/* In tiles, with 32 bits of fraction: fewer would confuse long paths that are nearly equal. */
typedef uint64_t tw_length;
#define TW_LENGTH_TILE ((tw_length)1 << 32)

typedef struct {
    tw_grid grid;
    tw_point origin, across, down; /* Node x,y is at origin + x * across + y * down. */
    tw_point offset;               /* Of a node from the centre of its cell. */
    uint8_t directions;            /* Those that a body may take. */
    /* Of a step. For a direction that may not be taken, of the two straight steps that make it. */
    tw_length lengths[TW_DIRECTIONS];
} tw_lattice;

/* For a body of `size`. If it moves freely and spans an even number of cells, its nodes are on the
 * borders between cells, so that it finds the gaps that it just fits. */
tw_lattice tw_lattice_of(const tw_physics *physics, tw_point size);

static inline tw_point tw_direction_step(int direction) {
    static const tw_point steps[] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                     {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    return steps[direction];
}

static inline int tw_direction_turn(int direction, int eighths) {
    return (direction + eighths) & (TW_DIRECTIONS - 1);
}

static inline tw_point tw_lattice_position(const tw_lattice *lattice, tw_point node) {
    int64_t x = node.x, y = node.y;
    return (tw_point){(int32_t)(lattice->origin.x + x * lattice->across.x + y * lattice->down.x),
                      (int32_t)(lattice->origin.y + x * lattice->across.y + y * lattice->down.y)};
}

tw_point tw_lattice_node_of_cell(const tw_lattice *lattice, tw_point cell);
tw_point tw_lattice_cell(const tw_lattice *lattice, tw_point node);

/* The node that is nearest to `position`. */
tw_point tw_lattice_node_at(const tw_lattice *lattice, tw_point position);

/* The rectangle around what becomes of the corners of `rect`. */
tw_rect tw_convert_corners(tw_rect rect, tw_point (*convert)(const void *frame, tw_point),
                           const void *frame);

/* A rectangle of nodes that includes each one whose position is in `box`. */
tw_rect tw_lattice_nodes_in(const tw_lattice *lattice, tw_rect box);

/* The smallest box that holds the positions of `nodes`. */
tw_rect tw_lattice_extent(const tw_lattice *lattice, tw_rect nodes);

/* The shortest way between two nodes where nothing is in it, if steps have these `lengths`. */
static inline tw_length tw_lattice_distance(const tw_length lengths[TW_DIRECTIONS], tw_point a,
                                            tw_point b) {
    int32_t x = a.x - b.x, y = a.y - b.y, both = tw_min(tw_abs(x), tw_abs(y));
    return (tw_length)both * lengths[(x ^ y) < 0 ? 3 : 1] +
           (tw_length)(tw_abs(x) - both) * lengths[0] + (tw_length)(tw_abs(y) - both) * lengths[2];
}
