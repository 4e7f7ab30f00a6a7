/* Gathers what each of a project's layers holds in every level, then adds it to the map. */
#pragma once
#include "map/ldtk/levels.h"

typedef struct tw_ldtk_layers tw_ldtk_layers;

/* Reads the project's definitions, which gives the map its tilesets and its grid. The result
 * borrows its arguments. */
tw_ldtk_layers *tw_ldtk_layers_create(tw_ldtk *r, const tw_json_value *project,
                                      const tw_map_options *options);
void tw_ldtk_layers_destroy(tw_ldtk_layers *layers);

/* `content` is the JSON that has the level's layers. With `own_grids`, an IntGrid keeps its own
 * numbering of cells, whatever their size. */
void tw_ldtk_layers_read(tw_ldtk_layers *layers, const tw_ldtk_level *level,
                         const tw_json_value *content, bool own_grids);

void tw_ldtk_layers_finish(tw_ldtk_layers *layers);
