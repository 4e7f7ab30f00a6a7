/* Lists of entities are given in order of id, a page at a time. */
#pragma once
#include "world/space.h"

/* Keeps the `most` with the lowest ids, in order. */
void tw_api_keep_page(tw_found *found, size_t most);
