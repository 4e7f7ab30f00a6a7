#include "api/api.h"

const tw_method tw_terrain_methods[] = {{0}};
