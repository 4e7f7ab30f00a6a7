/* Which levels of a project make the map, and where each lies. */
#pragma once
#include "map/ldtk/reader.h"

typedef struct {
    const tw_json_value *json; /* As the project lists it, which may be without its layers. */
    const char *name;
    tw_rect px;    /* On the map. */
    tw_rect cells; /* Those that it touches. */
} tw_ldtk_level;

typedef struct {
    tw_ldtk_level *items; /* In the reader's scratch. */
    size_t count;
    bool alone; /* One level was asked for by name. */
} tw_ldtk_levels;

/* `wanted` names a level or a world; NULL or "" is the first world. Needs the map's grid. */
tw_ldtk_levels tw_ldtk_choose_levels(tw_ldtk *r, const tw_json_value *project, const char *wanted);
