#include "api/api.h"

const tw_method tw_weather_methods[] = {{0}};
