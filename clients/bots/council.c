#include "bots/council.h"

#include <jansson.h>

bool tw_council_read(const char *json, const tw_grid *grid, tw_council *out) {
    tw_council read = {0};
    json_t *data = json_loads(json, 0, NULL);
    bool valid = !json_unpack(data, "{s:F, s:{s:i, s:i}, s:{s:i, s:i}}", "supplies", &read.supplies,
                              "home", "x", &read.home.x, "y", &read.home.y, "shrine", "x",
                              &read.shrine.x, "y", &read.shrine.y);
    read.home = tw_rect_nearest(tw_grid_limit(grid), read.home);
    read.shrine = tw_rect_nearest(tw_grid_limit(grid), read.shrine);
    read.founded = json_is_object(json_object_get(data, "fortress"));
    const json_t *rallies = json_object_get(data, "rallies");
    for (size_t i = 0; i < json_array_size(rallies) && i < TW_COUNCIL_MAX_RALLIES; i++) {
        json_int_t target =
            json_integer_value(json_object_get(json_array_get(rallies, i), "target"));
        if (target > 0) read.rallies[read.rally_count++] = (uint64_t)target;
    }
    json_decref(data);
    if (valid) *out = read;
    return valid;
}
