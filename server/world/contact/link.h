/* Links: where portals and room exits lead. */
#pragma once
#include "base/archive.h"
#include "map/map.h"
#include "world/types.h"

/* Each is two places from its opposite. */
typedef enum { TW_NORTH, TW_EAST, TW_SOUTH, TW_WEST, TW_SIDE_COUNT } tw_side;

enum { TW_LINK_MAX_NAME = 127 };

/* Plain data. A zeroed one leads nowhere. */
typedef struct {
    enum { TW_TO_NOWHERE, TW_TO_SPAWN, TW_TO_OBJECT, TW_TO_POSITION, TW_TO_EDGE } kind;
    char map[TW_LINK_MAX_NAME + 1];    /* "" for the map that it is on. */
    char object[TW_LINK_MAX_NAME + 1]; /* A name, "#" and an id, or an LDtk iid. */
    bool on_any_map;                   /* The object is looked for on other maps too. */
    /* A position in tiles, of which an edge keeps the part along it; or in an object, how far
     * across its box, from 0 to 1. */
    tw_pixels at;
    tw_side side; /* Which edge. */
} tw_link;

void tw_link_archive(tw_archive *archive, tw_link *link);

/* The worlds that there are. Each goes by the name of its map. */
typedef struct {
    tw_world *const *worlds;
    size_t count;
} tw_atlas;

/* Whether it is on the map of `from`, and so needs no atlas. */
bool tw_link_is_local(const tw_link *link, tw_world *from);

/* Fails with TW_ERR_NOT_FOUND if there is no such map, object or position. */
tw_status tw_link_check(const tw_link *link, tw_world *from, tw_atlas atlas, tw_error *err);

/* Finds room there for a body; `who` picks among a map's spawns. Fails as above, or with
 * TW_ERR_BLOCKED if there is none near. */
tw_status tw_link_locate(const tw_link *link, tw_world *from, tw_atlas atlas, tw_point size,
                         uint64_t who, tw_world **to, tw_point *position, tw_error *err);
