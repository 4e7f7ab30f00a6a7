/* The layers of a world, gathered from its maps. Layers become one if they agree in name, group,
 * looks and properties, so joining never changes what is solid or how it is drawn. */
#pragma once
#include "map/tiled/map_file.h"

/* A zeroed one is empty. */
typedef struct {
    struct tw_joined_layer *bottom;
    size_t count;
    uint32_t member;  /* How many have been added. */
    uint32_t last_id; /* Of an object. */
} tw_world_layers;

/* How far a member is moved, in each of the measures that its parts use. */
typedef struct {
    tw_point cells;
    tw_pixels objects, images;
} tw_world_move;

/* `world` has the member's tilesets and text. Objects get ids after those of earlier members. */
tw_status tw_world_layers_add(tw_world_layers *layers, tw_map *world, const tw_map_file *member,
                              tw_world_move move, tw_error *err);

/* Hands everything over to `world`. Call it even after a failure. */
void tw_world_layers_finish(tw_world_layers *layers, tw_map *world);
