#include "world/prefab.h"

#include "world/fog/fog.h"

#include <strings.h>

static tw_entity_def def_of(const tw_prefab *prefab, const tw_placement *placement) {
    tw_entity_def def = {.name = placement->name,
                         .kind = prefab->head.text,
                         .position = placement->position,
                         .size = prefab->size,
                         .heading = placement->heading,
                         .speed = prefab->speed,
                         .march_speed = prefab->march_speed,
                         .guild = placement->guild,
                         .owner = placement->owner,
                         .fixed = prefab->fixed,
                         .hidden = prefab->hidden,
                         .fleeting =
                             !placement->avatar && (prefab->fleeting || placement->fleeting),
                         .sight_steps = prefab->sight_steps,
                         .landmark = prefab->landmark,
                         .is_public = prefab->is_public || prefab->building.pass};
    if (placement->avatar && !prefab->has_sight) def.sight_steps = TW_FOG_BODY_SIGHT_STEPS;
    return def;
}

tw_status tw_prefab_spawn(tw_world *world, const tw_prefab *prefab, const tw_placement *placement,
                          tw_entity **out, tw_error *err) {
    tw_placement placed = *placement;
    TW_TRY(tw_contact_check(world, &prefab->contact, err));
    TW_TRY(tw_building_prepare(world, &prefab->building, &placed, err));
    tw_entity_def def = def_of(prefab, &placed);
    tw_entity *entity;
    TW_TRY(tw_entity_spawn(world, &def, &entity, err));
    tw_status status = tw_fields_update(world, entity, prefab->fields, err);
    if (status != TW_OK) {
        tw_entity_remove(world, entity);
        return status;
    }
    entity->avatar = placed.avatar;
    tw_combat_attach(world, entity, &prefab->combat);
    tw_contact_attach(world, entity, &prefab->contact, &placed);
    tw_monsters_attach(world, entity, &prefab->monster, &placed);
    tw_building_attach(world, entity, &prefab->building, &placed);
    *out = entity;
    return TW_OK;
}

tw_prefab tw_prefab_of_players(const tw_world *world) {
    const tw_prefab *defined = tw_catalog_get(&world->catalog, TW_PREFABS, tw_name_of("player"));
    tw_prefab prefab = {.size = world->config.player_size, .speed = world->config.player_speed};
    if (defined) prefab = *defined;
    prefab.head.text = "";
    return prefab;
}

static tw_fields_change compare_fields(const tw_catalog *before, const tw_catalog *after) {
    const tw_catalog *both[] = {before, after};
    tw_fields_change change = TW_FIELDS_ALIKE;
    for (size_t i = 0; i < TW_COUNT(both); i++)
        TW_EACH (field, &both[i]->shelves[TW_FIELDS].in_order)
            change |= tw_fields_compare(tw_fields_visibility(before, (*field)->name),
                                        tw_fields_visibility(after, (*field)->name));
    return change;
}

void tw_prefab_adopt_catalog(tw_world *world, tw_catalog *catalog) {
    bool has_operators = world->catalog.adopted != world->catalog.revision;
    if (!has_operators && tw_catalog_equal(&world->catalog, catalog)) {
        tw_catalog_clear(catalog);
        return;
    }
    tw_fields_change change = compare_fields(&world->catalog, catalog);
    tw_catalog_clear(&world->catalog);
    catalog->adopted = catalog->revision = TW_MAX(catalog->revision, world->catalog.revision);
    world->catalog = *catalog;
    *catalog = (tw_catalog){0};
    tw_fields_note_change(world, change);
}

const char *tw_prefab_kind_of(const tw_world *world, const char *class_name) {
    static const char *const built_in[] = {"region", "portal", "exit", "gate"};
    if (!*class_name || strcasecmp(class_name, "player") == 0) return NULL;
    if (tw_catalog_get(&world->catalog, TW_PREFABS, tw_name_of(class_name))) return class_name;
    TW_EACH (each, &world->catalog.shelves[TW_PREFABS].in_order)
        if (strcasecmp((*each)->text, class_name) == 0) return (*each)->text;
    for (size_t i = 0; i < TW_COUNT(built_in); i++)
        if (strcasecmp(built_in[i], class_name) == 0) return built_in[i];
    return NULL;
}
