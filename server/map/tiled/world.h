/* Joins the maps of a .world file into one, with a room for each. */
#pragma once
#include "map/tiled/reader.h"

/* Fills the reader's map from the file at its path. */
tw_status tw_tiled_world(tw_tiled_reader *reader, tw_error *err);
