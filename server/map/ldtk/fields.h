/* LDtk's fields and entities, as properties and objects. */
#pragma once
#include "base/table.h"
#include "map/ldtk/reader.h"

/* Where the cells that Point fields count lie on the map. */
typedef struct {
    tw_pixels origin;
    int32_t grid_px;
} tw_ldtk_frame;

/* Arrays become lists, objects become classes, and null becomes "". Borrows `name`. */
tw_property tw_ldtk_property(tw_ldtk *r, const char *name, const tw_json_value *value);

void tw_ldtk_add_number(tw_ldtk *r, tw_properties *properties, const char *name, double number);

/* Appends the fields of an entity or level. */
void tw_ldtk_add_fields(tw_ldtk *r, tw_properties *properties, const tw_json_value *owner,
                        tw_ldtk_frame frame);

/* Adds a kind of entity to the `definitions` that tw_ldtk_entity takes. */
void tw_ldtk_define_entity(tw_ldtk *r, const tw_json_value *definition, tw_table *definitions);

tw_object tw_ldtk_entity(tw_ldtk *r, const tw_json_value *entity, const tw_table *definitions,
                         tw_ldtk_frame frame);
