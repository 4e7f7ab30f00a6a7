#include "world/archive.h"

#include "world/edit.h"
#include "world/edits.h"
#include "world/land/territory.h"
#include "world/march/march.h"
#include "world/modules.h"
#include "world/timers.h"
#include "world/world.h"

static int compare_keys(const void *a, const void *b) {
    uint64_t left = ((const struct tw_table_row *)a)->key,
             right = ((const struct tw_table_row *)b)->key;
    return TW_ORDER(left, right);
}

/* A table whose values are numbers, but for those that have a bit of `left_out`. */
static void archive_numbers(tw_archive *archive, uint32_t tag, tw_table *table, uint64_t left_out) {
    TW_VEC(struct tw_table_row) rows = {0};
    for (size_t cursor = 0; !tw_archive_reads(archive) && tw_table_next(table, &cursor);)
        if (!((uintptr_t)table->rows[cursor - 1].value & left_out))
            tw_vec_push(&rows, table->rows[cursor - 1]);
    tw_vec_sort(&rows, compare_keys);
    TW_ARCHIVE_EACH (part, archive, tag, row, &rows) {
        TW_ARCHIVE(part, 1, row->key);
        uintptr_t number = tw_archive_unsigned(part, 2, (uintptr_t)row->value);
        if (tw_archive_reads(part) && tw_archive_require(part, number, "a number is missing"))
            tw_table_put(table, row->key, (void *)number); // NOLINT(performance-no-int-to-ptr)
    }
    tw_vec_clear(&rows);
}

void tw_world_archive_placed(tw_archive *archive, const tw_keeping *keeping) {
    archive_numbers(archive, 1, &keeping->world->placed,
                    tw_keeping_is_exact(keeping) ? 0 : TW_PLACED_FLEETING);
}

static void archive_happening(tw_archive *archive, tw_happening *happening) {
    TW_ARCHIVE_WITHIN(archive, 1, happening->hook, 0, TW_CAN_ACT - 1);
    TW_ARCHIVE(archive, 2, happening->entity);
    TW_ARCHIVE(archive, 3, happening->other);
    TW_ARCHIVE(archive, 4, happening->player);
    TW_ARCHIVE_WITHIN(archive, 5, happening->amount, INT64_MIN, INT64_MAX);
    tw_archive_text(archive, 6, (char **)&happening->name);
    tw_archive_json(archive, 7, &happening->more);
    tw_archive_require(archive, !happening->more || json_is_object(happening->more),
                       "a hook's keys are no object");
}

void tw_world_archive_rest(tw_archive *archive, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    if (tw_archive_reads(archive)) {
        tw_hooks_clear(&world->hooks);
        tw_entity_order_possessions(world);
    }
    /* Reading entities has raised these to what those need. */
    TW_ARCHIVE_WITHIN(archive, 1, world->born_public, (int64_t)world->born_public,
                      TW_FIRST_UNSEEN_ID / 2);
    TW_ARCHIVE(archive, 2, world->last_serial);
    archive_numbers(archive, 3, &world->born, 0);
    TW_ARCHIVE(archive, 4, world->random.state);
    TW_ARCHIVE_WITHIN(archive, 5, world->strangers, TW_NEUTRAL, TW_ENEMY);
    TW_ARCHIVE_EACH (part, archive, 6, happening, &world->hooks.waiting)
        archive_happening(part, happening);

    static void (*const modules[])(tw_archive *, const tw_keeping *) = {
        tw_timers_archive,   tw_combat_archive, tw_contact_archive,
        tw_monsters_archive, tw_routes_archive, tw_weather_archive};
    for (uint32_t i = 0; i < TW_COUNT(modules); i++)
        tw_keep_module(archive, 10 + i, keeping, modules[i]);
    tw_marches_archive(archive, 20, keeping);
}

static void archive_edits(tw_archive *archive, const tw_keeping *keeping) {
    tw_edits_archive(archive, keeping->world);
}

/* A free index is an empty part, so that each entity comes back at its own. */
static void archive_entities(tw_archive *archive, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    size_t index = 1;
    TW_ARCHIVE_WHILE (part, archive, 1, index < world->entities.count) {
        bool reads = tw_archive_reads(part);
        tw_entity *entity = reads ? NULL : &world->entities.items[index++];
        if (reads ? part->in.size > 0 : entity->alive)
            tw_entity_archive(part, keeping, &entity);
        else if (reads && tw_archive_require(part, world->entities.count < TW_ENTITY_MAX_COUNT,
                                             "there are too many entities"))
            tw_vec_push(&world->entities, (tw_entity){0});
    }
}

/* Whether an entity rests depends on what its viewers expect of it, so that is kept too. */
static void archive_track(tw_archive *archive, tw_world *world, tw_entity *entity) {
    bool shown = entity->chunk, falling = shown && entity->track.gravity.pull;
    tw_point step = shown ? tw_track_step(&entity->track, world->tick + 1) : (tw_point){0};
    TW_ARCHIVE(archive, 10, shown);
    TW_ARCHIVE(archive, 11, falling);
    tw_keep_point(archive, 12, &step, TW_BODY_MAX_SPEED + TW_BODY_MAX_PUSH);
    if (!tw_archive_reads(archive) || !shown) return;
    entity->track = (tw_track){world->tick, entity->body.position, step,
                               falling ? world->physics.gravity : (tw_gravity){0}};
    tw_channel_enter(world, entity, false);
}

/* Returns the index, or 0 if it is not that of an entity which has yet to be listed. */
static uint32_t archive_index(tw_archive *archive, const tw_world *world, uint32_t index,
                              bool *listed) {
    TW_ARCHIVE_WITHIN(archive, 1, index, 0, (int64_t)world->entities.count - 1);
    if (!tw_archive_require(archive, index && !listed[index], "an entity is listed twice"))
        return 0;
    listed[index] = true;
    return index;
}

/* Those that are awake, in order; and the free indexes. Each of the rest is asleep. */
static void archive_lists(tw_archive *archive, tw_world *world, bool *listed) {
    TW_ARCHIVE_EACH (part, archive, 1, index, &world->awake) {
        *index = archive_index(part, world, *index, listed);
        tw_entity *entity = &world->entities.items[*index];
        entity->awake = true;
        if (!entity->alive) continue;
        TW_ARCHIVE(part, 2, entity->jumped);
        TW_ARCHIVE(part, 3, entity->check_walls);
        archive_track(part, world, entity);
    }
    TW_ARCHIVE_EACH (part, archive, 2, index, &world->free_entities) {
        *index = archive_index(part, world, *index, listed);
        tw_archive_require(part, !world->entities.items[*index].alive, "a free index is in use");
    }
    TW_ARCHIVE_EACH (part, archive, 3, id, &world->buried) {
        TW_ARCHIVE(part, 1, *id);
        tw_entity *entity = tw_entity_get(world, *id);
        if (entity) TW_ARCHIVE(part, 2, entity->buried);
    }
}

/* A body that starts a step in a wall, unknown to that step, might end it off the map. */
static void lay_to_rest(tw_world *world, tw_entity *entity) {
    if (!entity->awake) {
        entity->track = (tw_track){world->tick, entity->body.position};
        tw_channel_enter(world, entity, false);
    }
    tw_walls walls = tw_chunk_walls(world, entity->chunk);
    if (!(entity->status & TW_STATUS_FIXED) && !entity->buried && !entity->jumped &&
        tw_walls_overlap(&walls, tw_body_box(&entity->body)))
        tw_entity_recheck(world, entity);
}

/* This comes last, and undoes whatever waking the reading of all else has done. */
static void archive_stirring(tw_archive *archive, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    bool reads = tw_archive_reads(archive);
    if (reads) {
        tw_edit_settle(world);
        world->awake.count = world->buried.count = 0;
        TW_EACH (entity, &world->entities)
            entity->awake = entity->jumped = entity->check_walls = false;
    }
    bool *listed = tw_alloc(world->entities.count, sizeof *listed);
    archive_lists(archive, world, listed);
    free(listed);
    TW_ARCHIVE(archive, 4, world->spawn_is_walled_in);
    if (!reads) return;
    world->changes.restored = true;
    TW_EACH (entity, &world->entities)
        if (entity->alive && !entity->withdrawn) lay_to_rest(world, entity);
}

/* They act in this order. */
static void archive_avatars(tw_archive *archive, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    size_t at = 0;
    TW_ARCHIVE_WHILE (part, archive, 1, at < world->avatars.count) {
        if (!tw_archive_require(part, at < world->avatars.count, "there are too many players"))
            continue;
        tw_avatar **avatars = world->avatars.items, *displaced = avatars[at];
        tw_player_id player = tw_avatar_entity(world, displaced)->owner;
        tw_avatar *avatar = tw_avatar_of(world, TW_ARCHIVE(part, 1, player));
        if (!tw_archive_require(part, avatar, "a player has no body") || !avatar) continue;
        avatars[displaced->index = avatar->index] = displaced;
        avatars[avatar->index = at++] = avatar;
        if (tw_archive_reads(part)) tw_avatar_review_audience(world, avatar);
    }
}

void tw_world_archive(tw_archive *archive, tw_world *world) {
    static void (*const parts[])(tw_archive *, const tw_keeping *) = {
        archive_edits,         archive_entities, tw_timers_archive_all, tw_world_archive_placed,
        tw_world_archive_rest, archive_avatars,  tw_territory_archive,  archive_stirring};
    tw_edit_settle(world);
    for (uint32_t i = 0; i < TW_COUNT(parts); i++)
        tw_keep_module(archive, 1 + i, &(tw_keeping){world, TW_CHECKPOINT}, parts[i]);
}
