/* A grid of every orientation, stagger axis and index, in ordinary and awkward sizes. */
#pragma once
#include "motion/grid.h"

enum { TEST_GRID_COUNT = 40 };

tw_grid test_grid(int index);
