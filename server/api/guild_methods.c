#include "api/api.h"

const tw_method tw_guild_methods[] = {{0}};
