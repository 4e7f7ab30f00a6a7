/* What one layer, tile or object says of itself as a wall. docs/collision.md has the rules. */
#pragma once
#include "map/map.h"
#include "map/walls/canvas.h"

typedef enum { TW_UNSAID, TW_YES, TW_NO } tw_wall_answer;

typedef enum {
    TW_FORM_UNSAID,
    TW_FORM_NONE,
    TW_FORM_WHOLE, /* A tile's cell, or an object's outline. */
    TW_FORM_DRAWN, /* The shapes from Tiled's collision editor. */
    /* These are laid over a tile's image. */
    TW_FORM_IMAGE,
    TW_FORM_SLOPE_R,
    TW_FORM_SLOPE_L,
    TW_FORM_SLOPE_R_LOW,
    TW_FORM_SLOPE_R_HIGH,
    TW_FORM_SLOPE_L_LOW,
    TW_FORM_SLOPE_L_HIGH,
} tw_form;

typedef enum {
    TW_BY_SOLID, /* The first three are properties. */
    TW_BY_COLLIDES,
    TW_BY_ONE_WAY,
    TW_BY_NAME,
    TW_BY_CLASS,
    TW_BY_NAMED_SHAPE,
    TW_BY_DRAWN_SHAPES,
    TW_BY_SETTING,
    TW_BY_GROUP,
    TW_BY_LAYER,
    TW_BY_TILE,
    TW_WALL_REASON_COUNT
} tw_reason;

/* A zeroed one says nothing. */
typedef struct {
    tw_form form;
    tw_reason reason; /* For the form. */
    tw_wall_answer one_way, transparent;
} tw_wall_rule;

tw_wall_rule tw_wall_rule_of_layer(const tw_layer *layer);
tw_wall_rule tw_wall_rule_of_tile(const tw_tile *tile);

/* Of an object on the map, or one of a tile's shapes. */
tw_wall_rule tw_wall_rule_of_object(const tw_object *object);

/* `own`, with what it leaves unsaid taken from the tile, layer or group around it. */
tw_wall_rule tw_wall_rule_within(tw_wall_rule own, tw_wall_rule around);

/* One of the TW_PLANES values, or 0 if it makes no wall. */
uint32_t tw_wall_rule_planes(tw_wall_rule rule);

/* The word in a layer's name that speaks of walls; NULL if there is none. */
const char *tw_wall_keyword(const char *name, bool *negated);
