#include "map/load.h"

#include "map/solidity.h"
#include "map/tiled/tiled.h"

tw_status tw_map_load(const char *path, const tw_map_options *options, tw_map **out,
                      tw_error *err) {
    tw_map *map = tw_map_create(path);
    tw_status status = tw_tiled_read(map, err);
    if (status == TW_OK) status = tw_solidity_decide(map, options, err);
    if (status != TW_OK) {
        tw_map_destroy(map);
        return status;
    }
    *out = map;
    return TW_OK;
}
