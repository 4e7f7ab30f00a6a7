#include "world/fields.h"

#include "world/world.h"

#define TEXT_FLAGS (JSON_COMPACT | JSON_SORT_KEYS | (size_t)JSON_REAL_PRECISION(15))

/* In about 10 ns each, as is a byte of an entity's fields. */
enum { SWEEP_WORK_PER_STEP = 100000, WORK_PER_ENTITY = 2, WORK_PER_REVIEW = 64 };
enum { WORK_PER_TELLING = SWEEP_WORK_PER_STEP / 4000, CHECK_TURNS = 16 };

tw_visibility tw_fields_visibility(const tw_catalog *catalog, tw_name field) {
    const tw_field_rule *rule = tw_catalog_get(catalog, TW_FIELDS, field);
    return rule ? rule->visibility : TW_SHOWN_TO_NOBODY;
}

static tw_visibility visibility_on(const tw_world *world, const tw_entity *entity, tw_name field) {
    tw_visibility defined = tw_fields_visibility(&world->catalog, field);
    return defined == TW_SHOWN_TO_GUILD && !entity->guild ? TW_SHOWN_TO_OWNER : defined;
}

/* Sorts `values` by who sees them. The caller frees the texts. */
static void write_shown(const tw_world *world, const tw_entity *entity, json_t *values,
                        char *shown[TW_SHOWN_TO_NOBODY]) {
    json_t *parts[TW_SHOWN_TO_NOBODY] = {0}, *value;
    const char *name;
    json_object_foreach (values, name, value) {
        tw_visibility visibility = visibility_on(world, entity, tw_name_of(name));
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
    if (before == TW_SHOWN_TO_NOBODY || after == TW_SHOWN_TO_EVERYONE) return TW_FIELDS_REVEALED;
    return TW_FIELDS_WITHDRAWN | (after == TW_SHOWN_TO_NOBODY ? 0 : TW_FIELDS_REVEALED);
}

/* These three take a place in a text that write_shown has written. */

static char *closing_quote(char *opening) {
    char *at = opening + 1;
    for (; *at != '"'; at++) at += *at == '\\';
    return at;
}

/* The comma or brace after a member. */
static char *end_of_member(char *at) {
    for (int depth = 0; depth || (*at != ',' && *at != '}'); at++) {
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (*at == '"') at = closing_quote(at);
    }
    return at;
}

static tw_name name_of_member(char *key) {
    char *end = closing_quote(key);
    size_t size = (size_t)(end + 1 - key);
    if (memchr(key, '\\', size)) {
        json_t *unescaped = tw_allocated(json_loadb(key, size, JSON_DECODE_ANY, NULL));
        tw_name name = tw_name_of(json_string_value(unescaped));
        json_decref(unescaped);
        return name;
    }
    *end = '\0';
    tw_name name = tw_name_of(key + 1);
    *end = '"';
    return name;
}

/* Cuts out of one of an entity's texts what its viewers may no longer be sent, and returns whether
 * there was any. Writing the text again would take ten times as long. */
static bool prune(const tw_world *world, tw_entity *entity, tw_visibility viewers) {
    char *text = entity->fields.shown[viewers], *kept_end = text;
    if (!text) return false;
    char *before = text;
    for (char *after; *before != '}'; before = after) {
        after = end_of_member(before + 1);
        tw_visibility now = visibility_on(world, entity, name_of_member(before + 1));
        if (now != viewers && now != TW_SHOWN_TO_EVERYONE) continue;
        memmove(kept_end, before, (size_t)(after - before));
        kept_end += after - before;
    }
    if (kept_end == before) return false;
    text[0] = '{';
    if (kept_end > text) {
        memcpy(kept_end, "}", sizeof "}");
    } else {
        free(text);
        entity->fields.shown[viewers] = NULL;
    }
    return true;
}

static void withdraw(tw_world *world, tw_entity *entity) {
    for (tw_visibility viewers = 0; viewers < TW_SHOWN_TO_NOBODY; viewers++) {
        if (!prune(world, entity, viewers)) continue;
        if (!entity->fields.untold) tw_vec_push(&world->field_sweep.untold, entity->id);
        entity->fields.untold |= (uint32_t)TW_CHANGED_FIELDS << viewers;
    }
}

/* Returns the work. */
static uint32_t review(tw_world *world, tw_entity *entity) {
    tw_fields_review(world, entity);
    return entity->fields.values ? WORK_PER_REVIEW + entity->fields.bytes : 0;
}

/* Returns the work. One who may still see a field gets it anew in the message that takes it away.
 */
static uint32_t tell_some(tw_world *world) {
    tw_field_sweep *sweep = &world->field_sweep;
    uint32_t work = 0;
    for (; sweep->untold.count && work < SWEEP_WORK_PER_STEP; work += WORK_PER_TELLING) {
        tw_entity *entity = tw_entity_get(world, tw_vec_pop(&sweep->untold));
        if (!entity) continue;
        tw_entity_touch(world, entity, entity->fields.untold);
        entity->fields.untold = 0;
        if (sweep->next) work += review(world, entity);
    }
    if (sweep->untold.count) sweep->untold_tick = world->tick;
    return work;
}

/* With what is left of a step's work. */
static void reveal_some(tw_world *world, uint32_t work) {
    tw_field_sweep *sweep = &world->field_sweep;
    for (; sweep->next && work < SWEEP_WORK_PER_STEP; work += WORK_PER_ENTITY) {
        if (sweep->next < world->entities.count) {
            work += review(world, &world->entities.items[sweep->next++]);
        } else {
            sweep->next = sweep->again;
            sweep->again = false;
        }
    }
}

void tw_fields_note_change(tw_world *world, tw_fields_change change) {
    tw_field_sweep *sweep = &world->field_sweep;
    bool reveals = change & TW_FIELDS_REVEALED;
    if (change & TW_FIELDS_WITHDRAWN)
        TW_EACH (entity, &world->entities) withdraw(world, entity);
    if (reveals && sweep->next) {
        sweep->again = true;
    } else if (reveals) {
        sweep->next = 1;
        reveal_some(world, 0);
    }
}

void tw_fields_step(tw_world *world) {
    reveal_some(world, tell_some(world));
}

bool tw_fields_allow_check(const tw_world *world, const tw_avatar *avatar) {
    uint64_t untold_tick = world->field_sweep.untold_tick;
    return !untold_tick || world->tick > untold_tick + avatar->seat.index % CHECK_TURNS;
}

void tw_fields_finish(tw_world *world) {
    if (!world->field_sweep.next) return;
    TW_EACH (entity, &world->entities) tw_fields_review(world, entity);
    world->field_sweep.next = 0;
    world->field_sweep.again = false;
}

void tw_fields_clear(tw_fields *fields) {
    json_decref(fields->values);
    for (size_t i = 0; i < TW_COUNT(fields->shown); i++) free(fields->shown[i]);
    *fields = (tw_fields){0};
}
