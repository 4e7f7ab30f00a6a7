#include "api/api.h"

const tw_method tw_timer_methods[] = {{0}};
