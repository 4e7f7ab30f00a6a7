#include "world/catalog.h"

#include "base/text.h"

#include <xxhash.h>

static const char *const nouns[TW_SHELF_COUNT] = {"prefab", "ability", "field", "terrain"};

tw_name tw_name_of(const char *text) {
    return XXH3_64bits(text, strlen(text)) | 1;
}

static void discard(tw_definition *definition) {
    if (definition) json_decref(definition->source);
    free(definition);
}

tw_status tw_catalog_put(tw_catalog *catalog, tw_shelf shelf, const json_t *source,
                         const void *definition, size_t size, tw_error *err) {
    __auto_type held = &catalog->shelves[shelf];
    const char *text = json_string_value(json_object_get(source, "name"));
    tw_name name = tw_name_of(text);
    tw_definition *old = tw_table_get(&held->by_name, name);
    if (!old && held->in_order.count == TW_SHELF_MAX_DEFINITIONS)
        return tw_fail(err, TW_ERR_LIMIT, "a map may have at most %d of each kind of definition",
                       TW_SHELF_MAX_DEFINITIONS);
    tw_definition *copy = memcpy(tw_alloc(1, size), definition, size);
    *copy = (tw_definition){text, name, old ? old->number : (uint32_t)held->in_order.count,
                            ++catalog->revision, json_incref((json_t *)source)};
    tw_vec_extend(&held->in_order, copy->number + 1);
    held->in_order.items[copy->number] = copy;
    tw_table_put(&held->by_name, name, copy);
    json_object_del(held->misfits, text);
    discard(old);
    return TW_OK;
}

void tw_catalog_set_aside(tw_catalog *catalog, tw_shelf shelf, const char *text, json_t *source) {
    json_t **misfits = &catalog->shelves[shelf].misfits;
    if (!*misfits) *misfits = json_object();
    json_object_set(*misfits, text, source);
    catalog->revision++;
}

const void *tw_catalog_get(const tw_catalog *catalog, tw_shelf shelf, tw_name name) {
    return tw_table_get(&catalog->shelves[shelf].by_name, name);
}

const void *tw_catalog_find(const tw_catalog *catalog, tw_shelf shelf, const char *text,
                            tw_error *err) {
    const void *found = tw_catalog_get(catalog, shelf, tw_name_of(text));
    if (found) return found;
    tw_suggestion suggestion = {.typed = text};
    TW_EACH (each, &catalog->shelves[shelf].in_order)
        tw_suggestion_offer(&suggestion, (*each)->text);
    tw_error_set(err, (tw_place){0}, "there is no %s \"%.64s\"%s", nouns[shelf], text,
                 tw_suggestion_hint(&suggestion).text);
    return NULL;
}

bool tw_catalog_equal(const tw_catalog *a, const tw_catalog *b) {
    for (tw_shelf shelf = 0; shelf < TW_SHELF_COUNT; shelf++) {
        if (a->shelves[shelf].in_order.count != b->shelves[shelf].in_order.count) return false;
        TW_EACH (each, &a->shelves[shelf].in_order)
            if (!json_equal((*each)->source,
                            b->shelves[shelf].in_order.items[(*each)->number]->source))
                return false;
    }
    return true;
}

void tw_catalog_clear(tw_catalog *catalog) {
    for (tw_shelf shelf = 0; shelf < TW_SHELF_COUNT; shelf++) {
        TW_EACH (each, &catalog->shelves[shelf].in_order) discard(*each);
        tw_vec_clear(&catalog->shelves[shelf].in_order);
        tw_table_clear(&catalog->shelves[shelf].by_name);
        json_decref(catalog->shelves[shelf].misfits);
        catalog->shelves[shelf].misfits = NULL;
    }
    catalog->revision++;
}
