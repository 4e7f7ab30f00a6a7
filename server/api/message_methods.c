#include "api/api.h"

const tw_method tw_message_methods[] = {{0}};
