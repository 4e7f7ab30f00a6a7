/* Archives of small structs that several modules have. */
#pragma once
#include "base/table.h"
#include "map/map.h"
#include "world/keeping.h"

/* Its sides are each from -`most` to `most`, and in order. */
void tw_keep_rect(tw_archive *archive, uint32_t tag, tw_rect *rect, int32_t most);

/* Exactly. Both parts are finite. */
void tw_keep_pixels(tw_archive *archive, uint32_t tag, tw_pixels *pixels);

/* A table of numbers, in order of key. */
void tw_keep_numbers(tw_archive *archive, uint32_t tag, tw_table *table);
