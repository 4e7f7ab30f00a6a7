/* Custom properties, and how they are inherited. Lists are never changed once made, so any number
 * of owners can share one. */
#pragma once
#include "map/tiled/reader.h"

enum {
    TW_TILED_MAX_CLASS_VALUES = 1 << 14, /* In one class, counting those of nested classes. */
    TW_TILED_MAX_INHERITED = 1 << 23,    /* Copied for owners that have properties of their own. */
};

/* What the file says of `owner`, and no more. */
tw_properties tw_tiled_own_properties(tw_tiled_reader *reader, const tw_tiled_node *owner);

/* `own`, then those of `inherited` that it does not name. `place` is for messages. */
tw_status tw_tiled_override(tw_tiled_reader *reader, tw_place place, tw_properties own,
                            tw_properties inherited, tw_properties *out, tw_error *err);

/* The defaults of a class where it is the class of a `use`: "map", "layer", "object", "tile",
 * "tileset" or "property". An unknown class has none. */
tw_status tw_tiled_class_defaults(tw_tiled_reader *reader, const char *class_name, const char *use,
                                  tw_properties *out, tw_error *err);

/* Reads the class and the properties of an owner that inherits from its class alone. */
tw_status tw_tiled_classed(tw_tiled_reader *reader, const tw_tiled_node *owner, const char *use,
                           const char **class_name, tw_properties *out, tw_error *err);
