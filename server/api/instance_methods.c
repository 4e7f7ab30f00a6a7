#include "api/api.h"

const tw_method tw_instance_methods[] = {{0}};
