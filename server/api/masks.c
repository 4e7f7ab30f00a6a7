#include "api/masks.h"

#include "base/text.h"
#include "world/contact/contact.h"

enum { MAX_NAMES = 1024 }; /* Rules may make up names without end, and each costs a search. */

typedef struct tw_mask_name {
    uint64_t key;
    tw_name map;
    char layer[256];
    tw_error subject; /* Whose mask it is in, and where. */
} mask_name;

void tw_masks_note(const tw_caller *caller, const tw_world *world, const tw_prefab *prefab) {
    __auto_type masks = &caller->realm->masks;
    const json_t *names = json_object_get(prefab->head.source, "mask");
    for (size_t i = 0; i < json_array_size(names) && masks->noted.count < MAX_NAMES; i++) {
        const char *layer = json_string_value(json_array_get(names, i));
        layer += *layer == '!';
        uint64_t key = tw_mix(tw_name_of(world->map->path)) ^ tw_name_of(layer);
        if (tw_table_get(&masks->noted, key)) continue;
        tw_table_put_number(&masks->noted, key, 1);
        mask_name name = {key, tw_name_of(world->map->name)};
        tw_text_format(name.layer, sizeof name.layer, "%s", layer);
        tw_error_set(&name.subject, (tw_place){0}, "the `mask` of %s", prefab->head.text);
        if (caller->locate) caller->locate(caller->site, &name.subject);
        tw_vec_push(&masks->waiting, name);
    }
}

/* Whether it is what was typed. */
static bool offer(tw_suggestion *suggestion, const char *layer) {
    tw_suggestion_offer(suggestion, layer);
    return strcmp(layer, suggestion->typed) == 0;
}

/* Whether a prefab, an object of the map or an entity is on the layer that was typed. */
static bool is_in_use(const tw_world *world, tw_suggestion *suggestion) {
    if (!tw_catalog_get(&world->catalog, TW_PREFABS, tw_name_of("player")) &&
        offer(suggestion, "player"))
        return true;
    TW_EACH (prefab, &world->catalog.shelves[TW_PREFABS].in_order)
        if (offer(suggestion, tw_rpc_text((*prefab)->source, "layer", (*prefab)->text)))
            return true;
    TW_EACH (layer, &world->map->layers) {
        for (size_t i = 0; i < layer->object_count; i++) {
            const tw_property *it = tw_properties_find(layer->objects[i].properties, "layer");
            if (it && *it->value && offer(suggestion, it->value)) return true;
        }
    }
    tw_name name = tw_name_of(suggestion->typed);
    TW_EACH (entity, &world->entities)
        if (entity->alive && tw_contact_layer(entity) == name) return true;
    return false;
}

static bool judge(const tw_world *world, const mask_name *name, tw_error *warning) {
    tw_suggestion suggestion = {.typed = name->layer};
    if (is_in_use(world, &suggestion)) return false;
    tw_error_set(warning, (tw_place){0},
                 "map %s: %s names \"%s\", but nothing is known to be on that layer%s",
                 world->map->name, name->subject.message, name->layer,
                 tw_suggestion_hint(&suggestion).text);
    return true;
}

bool tw_masks_judge(tw_realm *realm, tw_error *warning) {
    while (realm->masks.waiting.count) {
        mask_name name = tw_vec_pop(&realm->masks.waiting);
        TW_EACH (world, &realm->worlds)
            if (tw_name_of((*world)->map->name) == name.map && judge(*world, &name, warning))
                return true;
    }
    return false;
}

void tw_masks_forget_waiting(tw_realm *realm) {
    TW_EACH (name, &realm->masks.waiting) tw_table_remove(&realm->masks.noted, name->key);
    realm->masks.waiting.count = 0;
}
