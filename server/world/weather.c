#include "world/weather.h"

#include "world/world.h"

void tw_weather_clear(tw_weather *weather) {
    (void)weather;
}
