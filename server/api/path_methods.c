#include "api/api.h"

const tw_method tw_path_methods[] = {{0}};
