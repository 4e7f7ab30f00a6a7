#include "api/api.h"

const tw_method tw_chat_methods[] = {{0}};
