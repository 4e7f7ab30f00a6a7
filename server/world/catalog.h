/* What a game has defined: its prefabs, abilities and so on, by name. A zeroed catalog is empty.
 * Reloading the rules replaces it, so keep a tw_name and look the definition up on each use. */
#pragma once
#include "base/error.h"
#include "base/table.h"
#include "base/vec.h"
#include "world/types.h"

#include <jansson.h>
#include <stdbool.h>

typedef enum { TW_PREFABS, TW_ABILITIES, TW_FIELDS, TW_TERRAINS, TW_SHELF_COUNT } tw_shelf;

enum { TW_SHELF_MAX_DEFINITIONS = 1 << 14 };

/* The first member of each kind of definition. */
typedef struct {
    const char *text;
    tw_name name;
    uint32_t number;   /* Its place on the shelf, from 0. */
    uint32_t revision; /* The catalog's, once this had been put there. */
    json_t *source;    /* The parameters that defined it. The rest may borrow from these. */
} tw_definition;

typedef struct {
    struct {
        TW_VEC(tw_definition *) in_order;
        tw_table by_name;
        json_t *misfits; /* By name, sources of operators' that are set aside. May be NULL. */
    } shelves[TW_SHELF_COUNT];
    uint32_t revision; /* Differs after each change. */
    uint32_t adopted;  /* Its revision as the rules left it. Later definitions are operators'. */
} tw_catalog;

tw_name tw_name_of(const char *text);

/* Copies `size` bytes of `definition`, in place of any namesake, and fills in the head of the copy
 * from `source`, which it keeps, and which must have a "name". */
tw_status tw_catalog_put(tw_catalog *catalog, tw_shelf shelf, const json_t *source,
                         const void *definition, size_t size, tw_error *err);

/* Keeps the source of a definition that cannot be made now, until a namesake is put. */
void tw_catalog_set_aside(tw_catalog *catalog, tw_shelf shelf, const char *text, json_t *source);

/* NULL if there is none. A definition lasts until the catalog next changes. */
const void *tw_catalog_get(const tw_catalog *catalog, tw_shelf shelf, tw_name name);

/* The same by text; NULL with an error, for TW_ERR_ARGUMENT, that suggests the nearest. */
const void *tw_catalog_find(const tw_catalog *catalog, tw_shelf shelf, const char *text,
                            tw_error *err);

/* Whether the two were defined alike. */
bool tw_catalog_equal(const tw_catalog *a, const tw_catalog *b);

void tw_catalog_clear(tw_catalog *catalog);
