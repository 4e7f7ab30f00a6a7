#include "api/api.h"

const tw_method tw_event_methods[] = {{0}};
