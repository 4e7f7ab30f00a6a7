#include "world/fields.h"

#include "base/text.h"
#include "world/world.h"

#define TEXT_FLAGS (JSON_COMPACT | JSON_SORT_KEYS | (size_t)JSON_REAL_PRECISION(15))

/* In about 10 ns each, as is a byte of an entity's fields. */
enum { SWEEP_WORK_PER_STEP = 100000, WORK_PER_ENTITY = 2, WORK_PER_REVIEW = 64 };
enum { TOLD_PER_STEP = 4096, CHECK_TURNS = 16 };

tw_visibility tw_fields_visibility(const tw_catalog *catalog, tw_name field) {
    const tw_field_rule *rule = tw_catalog_get(catalog, TW_FIELDS, field);
    return rule ? rule->visibility : TW_SHOWN_TO_NOBODY;
}

/* Sorts `values` by who sees them. The caller frees the texts. */
static void write_shown(const tw_world *world, const tw_entity *entity, json_t *values,
                        char *shown[TW_SHOWN_TO_NOBODY]) {
    json_t *parts[TW_SHOWN_TO_NOBODY] = {0}, *value;
    const char *name;
    json_object_foreach (values, name, value) {
        tw_visibility visibility = tw_fields_visibility(&world->catalog, tw_name_of(name));
        if (visibility == TW_SHOWN_TO_GUILD && !entity->guild) visibility = TW_SHOWN_TO_OWNER;
        if (visibility == TW_SHOWN_TO_NOBODY) continue;
        if (!parts[visibility]) parts[visibility] = json_object();
        json_object_set_nocheck(parts[visibility], name, value);
    }
    for (size_t i = 0; i < TW_COUNT(parts); i++) {
        shown[i] = parts[i] ? tw_allocated(json_dumps(parts[i], TEXT_FLAGS)) : NULL;
        json_decref(parts[i]);
    }
}

/* Takes over the texts. */
static void show(tw_world *world, tw_entity *entity, char *shown[TW_SHOWN_TO_NOBODY]) {
    for (uint32_t i = 0; i < TW_SHOWN_TO_NOBODY; i++) {
        char *old = entity->fields.shown[i];
        if (strcmp(old ? old : "", shown[i] ? shown[i] : "") != 0)
            tw_entity_touch(world, entity, (uint32_t)TW_CHANGED_FIELDS << i);
        free(old);
        entity->fields.shown[i] = shown[i];
    }
}

static json_t *merged(const json_t *old, const json_t *changes) {
    json_t *values = old ? json_copy((json_t *)old) : json_object(), *value;
    const char *name;
    json_object_foreach ((json_t *)changes, name, value) {
        if (json_is_null(value))
            json_object_del(values, name);
        else
            json_object_set_nocheck(values, name, value);
    }
    return values;
}

tw_status tw_fields_update(tw_world *world, tw_entity *entity, const json_t *changes,
                           tw_error *err) {
    if (json_object_size(changes) == 0) return TW_OK;
    tw_fields next = {.values = merged(entity->fields.values, changes)};
    write_shown(world, entity, next.values, next.shown);
    size_t shown_bytes = 0;
    for (size_t i = 0; i < TW_COUNT(next.shown); i++)
        shown_bytes += next.shown[i] ? strlen(next.shown[i]) : 0;
    size_t bytes = json_dumpb(next.values, NULL, 0, JSON_COMPACT);
    if (shown_bytes > TW_FIELDS_MAX_SHOWN_BYTES || bytes > TW_FIELDS_MAX_BYTES) {
        tw_fields_clear(&next);
        return tw_fail(err, TW_ERR_LIMIT,
                       "an entity's fields may take %d bytes as JSON, and those that are shown %d",
                       TW_FIELDS_MAX_BYTES, TW_FIELDS_MAX_SHOWN_BYTES);
    }
    json_decref(entity->fields.values);
    entity->fields.values = next.values;
    entity->fields.bytes = (uint32_t)bytes;
    show(world, entity, next.shown);
    tw_unsaved_note_change(world, entity);
    return TW_OK;
}

void tw_fields_restore(tw_world *world, tw_entity *entity, const json_t *values) {
    if (!values) return;
    json_t *all = merged(entity->fields.values, values);
    json_decref(entity->fields.values);
    entity->fields.values = all;
    entity->fields.bytes = (uint32_t)json_dumpb(all, NULL, 0, JSON_COMPACT);
    tw_fields_review(world, entity);
}

void tw_fields_review(tw_world *world, tw_entity *entity) {
    if (!entity->fields.values) return;
    char *shown[TW_SHOWN_TO_NOBODY];
    write_shown(world, entity, entity->fields.values, shown);
    show(world, entity, shown);
}

tw_fields_change tw_fields_compare(tw_visibility before, tw_visibility after) {
    if (before == after) return TW_FIELDS_ALIKE;
    return before == TW_SHOWN_TO_NOBODY || after == TW_SHOWN_TO_EVERYONE ? TW_FIELDS_REVEALED
                                                                         : TW_FIELDS_WITHDRAWN;
}

static void review_all(tw_world *world) {
    TW_EACH (entity, &world->entities) tw_fields_review(world, entity);
    world->field_sweep.next = 0;
    world->field_sweep.again = false;
}

/* The comma or brace after a member of an object that write_shown has written. */
static char *end_of_member(char *at) {
    for (int depth = 0; depth || (*at != ',' && *at != '}'); at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (*at != '"') continue;
        for (at++; *at != '"'; at++) at += *at == '\\';
    }
    return at;
}

/* Cuts a member out of such a text, which may be NULL, and returns whether it was there. `key` is
 * in quotes. Writing the text again would take ten times as long. */
static bool cut(char **text, const char *key) {
    for (char *before = *text; before && *before != '}'; before = end_of_member(before + 1)) {
        if (!tw_text_starts_with(before + 1, key)) continue;
        char *after = end_of_member(before + 1);
        if (*before == ',') {
            memmove(before, after, strlen(after) + 1);
        } else if (*after == ',') {
            memmove(before + 1, after + 1, strlen(after + 1) + 1);
        } else {
            free(*text);
            *text = NULL;
        }
        return true;
    }
    return false;
}

static void hide_from_all(tw_world *world, const char *field) {
    json_t *name = tw_allocated(json_string_nocheck(field));
    char *key = tw_allocated(json_dumps(name, JSON_ENCODE_ANY));
    TW_EACH (entity, &world->entities) {
        if (cut(&entity->fields.shown[TW_SHOWN_TO_EVERYONE], key))
            tw_vec_push(&world->field_sweep.untold, entity->id);
        for (uint32_t i = TW_SHOWN_TO_GUILD; i < TW_SHOWN_TO_NOBODY; i++)
            if (cut(&entity->fields.shown[i], key))
                tw_entity_touch(world, entity, (uint32_t)TW_CHANGED_FIELDS << i);
    }
    free(key);
    json_decref(name);
}

static void withdraw(tw_world *world, const char *field) {
    if (tw_fields_visibility(&world->catalog, tw_name_of(field)) == TW_SHOWN_TO_NOBODY) {
        hide_from_all(world, field);
        return;
    }
    TW_EACH (entity, &world->entities)
        if (json_object_get(entity->fields.values, field)) tw_fields_review(world, entity);
}

static void reveal_some(tw_world *world) {
    tw_field_sweep *sweep = &world->field_sweep;
    for (uint32_t work = 0; sweep->next && work < SWEEP_WORK_PER_STEP; work += WORK_PER_ENTITY) {
        if (sweep->next >= world->entities.count) {
            sweep->next = sweep->again;
            sweep->again = false;
            continue;
        }
        tw_entity *entity = &world->entities.items[sweep->next++];
        if (entity->fields.values) work += WORK_PER_REVIEW + entity->fields.bytes;
        tw_fields_review(world, entity);
    }
}

void tw_fields_note_change(tw_world *world, tw_fields_change change, const char *field) {
    tw_field_sweep *sweep = &world->field_sweep;
    if (change == TW_FIELDS_WITHDRAWN && field) {
        withdraw(world, field);
    } else if (change == TW_FIELDS_WITHDRAWN) {
        review_all(world);
    } else if (change == TW_FIELDS_REVEALED && sweep->next) {
        sweep->again = true;
    } else if (change == TW_FIELDS_REVEALED) {
        sweep->next = 1;
        reveal_some(world);
    }
}

void tw_fields_step(tw_world *world) {
    tw_field_sweep *sweep = &world->field_sweep;
    for (size_t left = TW_MIN(sweep->untold.count, (size_t)TOLD_PER_STEP); left; left--) {
        tw_entity *entity = tw_entity_get(world, tw_vec_pop(&sweep->untold));
        if (entity) tw_entity_touch(world, entity, TW_CHANGED_FIELDS << TW_SHOWN_TO_EVERYONE);
    }
    if (sweep->untold.count) sweep->untold_tick = world->tick;
    reveal_some(world);
}

bool tw_fields_allow_check(const tw_world *world, const tw_avatar *avatar) {
    uint64_t untold_tick = world->field_sweep.untold_tick;
    return !untold_tick || world->tick > untold_tick + avatar->seat.index % CHECK_TURNS;
}

void tw_fields_finish(tw_world *world) {
    if (world->field_sweep.next) review_all(world);
}

void tw_fields_clear(tw_fields *fields) {
    json_decref(fields->values);
    for (size_t i = 0; i < TW_COUNT(fields->shown); i++) free(fields->shown[i]);
    *fields = (tw_fields){0};
}
