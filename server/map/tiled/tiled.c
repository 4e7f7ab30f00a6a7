#include "map/tiled/tiled.h"

#include "base/path.h"
#include "map/tiled/map_file.h"
#include "map/tiled/world.h"

tw_status tw_tiled_read(tw_map *map, tw_error *err) {
    tw_tiled_reader reader = {.map = map};
    tw_status status = tw_path_ends_with(map->path, ".world")
                           ? tw_tiled_world(&reader, err)
                           : tw_tiled_map_file(&reader, &(tw_map_file){.map = map}, err);
    tw_tiled_reader_clear(&reader);
    return status;
}
