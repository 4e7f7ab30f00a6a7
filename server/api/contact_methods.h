/* What the contact module adds to a prefab, and what its rows share with those of the weather. */
#pragma once
#include "api/api.h"

#define TW_COLLIDER_KINDS "none|block|trigger" /* In the order of tw_collider_kind. */

// clang-format off
#define TW_MASK_PARAM                                                                              \
    {"mask", TW_PARAM_TEXTS, false, 1, 65,                                                         \
     "The layers that it acts on, or with `!` those that it does not. By default, all."}
#define TW_GATE_PARAMS                                                                             \
    {"open", TW_PARAM_BOOL, false, 0, 0, "A blocker starts open."},                                \
    {"transparent", TW_PARAM_BOOL, false, 0, 0, "A gate does not block sight."}
#define TW_LINK_PARAMS                                                                             \
    {"to", TW_PARAM_ANY, false, 0, 0, "The map object that it leads to: a name, an id or a "       \
                                      "reference."},                                               \
    {"to_map", TW_PARAM_TEXT, false, 1, TW_LINK_MAX_NAME,                                          \
     "The map that it leads to. By itself, to the spawn."},                                        \
    TW_COORDINATE_PARAM("to_x", false, "In place of `to`: a position in tiles."),                  \
    TW_COORDINATE_PARAM("to_y", false, "Likewise.")
#define TW_INTENSITY_PARAM(name)                                                                   \
    {name, TW_PARAM_NUMBER, false, 0, 1, "How strong the weather is. By default 1."}
#define TW_REGION_PARAM(required, summary) {"region", TW_PARAM_ANY, required, 0, 0, summary}

/* Each of its parameters is followed by a comma. */
#define TW_CONTACT_PREFAB_PARAMS                                                                   \
    {"collider", TW_PARAM_TEXT, false, 1, 16, "Whether it stops bodies, or tells of those in it.", \
     TW_COLLIDER_KINDS},                                                                           \
    {"shape", TW_PARAM_TEXT, false, 1, 16, "Of its collider, where that would be a box.",          \
     "box|circle"},                                                                                \
    TW_NAME_PARAM("layer", false, "What masks call it. By default, its kind, or `player`."),       \
    TW_MASK_PARAM,                                                                                 \
    TW_GATE_PARAMS,                                                                                \
    TW_LINK_PARAMS,                                                                                \
    TW_NAME_PARAM("weather", false, "The weather in a region."),                                   \
    TW_INTENSITY_PARAM("weather_intensity"),
// clang-format on

/* Reads those parameters. It may also amend the rest of the prefab, which has been read. */
tw_status tw_contact_read_prefab(const tw_world *world, const json_t *params, tw_prefab *prefab,
                                 tw_error *err);

/* The trigger whose id or name is in the parameter `region`. */
tw_status tw_api_region(const tw_world *world, const json_t *params, tw_entity **out,
                        tw_error *err);

/* Reads a checked TW_INTENSITY_PARAM. */
uint32_t tw_api_percent(const json_t *params, const char *name);
