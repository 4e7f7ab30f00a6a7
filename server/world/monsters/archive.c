/* Monsters in checkpoints and saves. A saved monster forgets its fight, and a saved spawner keeps
 * only when each place falls due: its brood is made anew. */
#include "world/keeping_parts.h"
#include "world/modules.h"
#include "world/monsters/mind.h"
#include "world/monsters/spawner.h"

enum { MAX_DISTANCE = TW_WORLD_UNITS / 2 };

static void archive_foes(tw_archive *archive, tw_foes *foes) {
    TW_ARCHIVE_WITHIN(archive, 1, foes->count, 0, TW_MAX_FOES);
    for (uint32_t i = 0; i < foes->count; i++)
        TW_ARCHIVE_PART (part, archive, 2, true) {
            TW_ARCHIVE(part, 1, foes->items[i].id);
            TW_ARCHIVE_WITHIN(part, 2, foes->items[i].threat, 0, TW_MAX_THREAT);
        }
}

static void archive_mind(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity) {
    tw_world *world = keeping->world;
    tw_monster *monster = entity->monster;
    uint64_t due = tw_rota_due(&world->monsters->rota, world, entity);
    uint64_t wait_ticks = due ? due - world->tick : 0;
    TW_ARCHIVE_WITHIN(archive, 1, wait_ticks, 0, monster->temper.leash ? TW_ROTA_TICKS - 1 : 0);
    tw_keep_ticks(archive, 2, keeping, &monster->first_tick);
    TW_ARCHIVE_WITHIN(archive, 3, monster->mood, TW_MOOD_IDLE, TW_MOOD_RETURNING);
    TW_ARCHIVE(archive, 4, monster->strolling);
    tw_keep_ticks(archive, 5, keeping, &monster->turn_tick);
    tw_keep_point(archive, 6, &monster->post, TW_WORLD_UNITS);
    tw_keep_point(archive, 7, &monster->mark, TW_WORLD_UNITS);
    tw_keep_ticks(archive, 8, keeping, &monster->mark_tick);
    TW_ARCHIVE(archive, 9, monster->shunned);
    tw_keep_ticks(archive, 10, keeping, &monster->shun_tick);
    TW_ARCHIVE(archive, 11, monster->setbacks);
    TW_ARCHIVE_PART (part, archive, 12, monster->foes.count) archive_foes(part, &monster->foes);
    TW_ARCHIVE(archive, 13, monster->parent);
    TW_ARCHIVE(archive, 14, monster->place);
    if (!tw_archive_reads(archive)) return;
    tw_rota_set(&world->monsters->rota, world, entity, wait_ticks);
    world->monsters->counts.fighting += monster->mood == TW_MOOD_FIGHTING;
}

static void archive_place(tw_archive *archive, const tw_keeping *keeping, const tw_entity *entity,
                          tw_entity_id *child) {
    tw_world *world = keeping->world;
    uint32_t place = (uint32_t)(child - entity->monster->spawner->places.items);
    uint64_t key = tw_spawner_key(entity, place), due;
    if (tw_keeping_is_exact(keeping)) {
        const tw_agenda_item *item = tw_agenda_find(&world->monsters->vacancies, key);
        tw_entity_id known =
            tw_archive_unsigned(archive, 1, tw_entity_get(world, *child) ? *child : 0);
        if (tw_archive_reads(archive)) *child = known;
        if (!tw_archive_unsigned(archive, 2, item != NULL)) return;
        due = item ? item->due : 0;
    } else {
        due = tw_spawner_due_tick(world, entity, place);
    }
    tw_keep_ticks(archive, 3, keeping, &due);
    if (tw_archive_reads(archive)) tw_agenda_set(&world->monsters->vacancies, key, due);
}

static void archive_spawner(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity) {
    if (tw_archive_reads(archive))
        tw_spawner_attach(keeping->world, entity, &(tw_brood){0}, &(tw_placement){0});
    tw_spawner *spawner = entity->monster->spawner;
    TW_ARCHIVE(archive, 1, spawner->brood.prefab);
    TW_ARCHIVE_WITHIN(archive, 2, spawner->brood.count, 0, TW_SPAWNER_MAX_COUNT);
    TW_ARCHIVE_WITHIN(archive, 3, spawner->brood.radius, 0, MAX_DISTANCE);
    tw_keep_ticks(archive, 4, keeping, &spawner->brood.delay_ticks);
    TW_ARCHIVE_EACH (part, archive, 5, corner, &spawner->outline.corners)
        tw_keep_pixels(part, 1, corner);
    if (spawner->outline.corners.count) spawner->box = tw_outline_box(&spawner->outline);
    tw_vec_extend(&spawner->places, spawner->brood.count);
    TW_EACH (child, &spawner->places)
        TW_ARCHIVE_PART (part, archive, 6, true) archive_place(part, keeping, entity, child);
    if (!tw_keeping_is_exact(keeping)) return;
    tw_trouble trouble = TW_TROUBLE_NONE;
    while (tw_troubles[trouble] != spawner->trouble) trouble++;
    TW_ARCHIVE_WITHIN(archive, 7, trouble, TW_TROUBLE_NONE, TW_TROUBLE_COUNT - 1);
    spawner->trouble = tw_troubles[trouble];
}

void tw_monsters_archive_entity(tw_archive *archive, const tw_keeping *keeping, tw_entity *entity) {
    tw_world *world = keeping->world;
    tw_monster *monster = tw_monster_of(world, entity);
    tw_temper *temper = &monster->temper;
    TW_ARCHIVE_WITHIN(archive, 1, temper->wander, 0, MAX_DISTANCE);
    TW_ARCHIVE_WITHIN(archive, 2, temper->aggro, 0, MAX_DISTANCE);
    TW_ARCHIVE_WITHIN(archive, 3, temper->leash, 0, MAX_DISTANCE);
    temper->pause_ticks =
        (uint32_t)tw_keep_duration(archive, 4, keeping, temper->pause_ticks, UINT32_MAX);
    tw_keep_place(archive, 5, keeping, &monster->home);
    TW_ARCHIVE(archive, 6, monster->on_march);
    TW_ARCHIVE_PART (part, archive, 7, monster->spawner != NULL)
        archive_spawner(part, keeping, entity);
    if (tw_keeping_is_exact(keeping))
        TW_ARCHIVE_PART (part, archive, 8, true) archive_mind(part, keeping, entity);
    if (!tw_archive_reads(archive) || !temper->leash) return;
    world->monsters->counts.monsters++;
    if (tw_keeping_is_exact(keeping)) return;
    tw_mind_be_at_ease(world, entity);
    tw_monster_wake(world, entity);
}

void tw_monsters_restart(tw_world *world) {
    if (!world->monsters) return;
    TW_EACH (entity, &world->entities) {
        if (!tw_rota_due(&world->monsters->rota, world, entity)) continue;
        tw_rota_set(&world->monsters->rota, world, entity, 0);
        tw_monster_wake(world, entity);
    }
}

/* A spawner removes what fills its places. */
static void check_brood(tw_archive *archive, const tw_world *world, const tw_entity *entity) {
    if (!entity->monster || !entity->monster->spawner) return;
    TW_EACH (id, &entity->monster->spawner->places) {
        const tw_entity *child = tw_entity_get(world, *id);
        tw_archive_require(archive,
                           !*id ||
                               (child && !child->avatar && child->monster &&
                                !child->monster->spawner && child->monster->parent == entity->id),
                           "a spawner's place is filled by a stranger");
    }
}

void tw_monsters_archive(tw_archive *archive, const tw_keeping *keeping) {
    tw_world *world = keeping->world;
    if (!tw_keeping_is_exact(keeping)) return;
    if (tw_archive_reads(archive))
        TW_EACH (entity, &world->entities) check_brood(archive, world, entity);
    TW_ARCHIVE_PART (part, archive, 1, world->monsters != NULL) {
        if (!world->monsters) world->monsters = tw_alloc(1, sizeof *world->monsters);
        TW_ARCHIVE(part, 1, world->monsters->counts.spawned);
        TW_ARCHIVE(part, 2, world->monsters->counts.attacks);
        tw_keep_numbers(part, 3, &world->monsters->watch.chunks);
    }
}
