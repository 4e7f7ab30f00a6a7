#include "world/edit.h"
#include "world/monsters/mind.h"
#include "world/monsters/spawner.h"

#include <inttypes.h>

/* Those who wake together first think on different ticks, and so go on doing. */
enum { SURVEY_TICKS = 4, STAGGER_TICKS = 10 };

static bool is_monster(const tw_entity *entity) {
    return entity->monster && entity->monster->temper.leash;
}

static void think_soon(tw_world *world, const tw_entity *entity) {
    tw_rota_set(&world->monsters->rota, world, entity, 1);
}

void tw_monster_wake(tw_world *world, const tw_entity *entity) {
    if (!tw_rota_due(&world->monsters->rota, world, entity))
        tw_rota_set(&world->monsters->rota, world, entity, 1 + tw_mix(entity->id) % STAGGER_TICKS);
}

tw_monster *tw_monster_of(tw_world *world, tw_entity *entity) {
    if (!world->monsters) world->monsters = tw_alloc(1, sizeof *world->monsters);
    if (!entity->monster) entity->monster = tw_alloc(1, sizeof *entity->monster);
    return entity->monster;
}

static tw_status check_monster(const tw_entity *entity, tw_error *err) {
    return is_monster(entity)
               ? TW_OK
               : tw_fail(err, TW_ERR_ARGUMENT, "entity %" PRIu64 " is no monster", entity->id);
}

tw_status tw_monster_describe(const tw_world *world, const tw_entity *entity,
                              tw_monster_report *out, tw_error *err) {
    TW_TRY(check_monster(entity, err));
    const tw_monster *monster = entity->monster;
    *out = (tw_monster_report){monster->mood, !tw_rota_due(&world->monsters->rota, world, entity),
                               monster->home, monster->foes.count ? monster->foes.items[0].id : 0,
                               monster->parent};
    return TW_OK;
}

static void hate(tw_world *world, tw_entity *entity, const tw_entity *foe, int64_t threat) {
    if (entity->status & TW_STATUS_DEAD || foe->audience != TW_EVERYONE ||
        tw_relation_between(world, entity, foe) == TW_ALLY)
        return;
    if (entity->monster->mood != TW_MOOD_FIGHTING) think_soon(world, entity);
    tw_mind_hate(world, entity, foe->id, threat);
}

tw_status tw_monster_provoke(tw_world *world, tw_entity *entity, const tw_entity *foe,
                             int64_t threat, tw_error *err) {
    TW_TRY(check_monster(entity, err));
    hate(world, entity, foe, threat);
    return TW_OK;
}

tw_status tw_monster_calm(tw_world *world, tw_entity *entity, tw_error *err) {
    TW_TRY(check_monster(entity, err));
    if (entity->status & TW_STATUS_DEAD) return TW_OK;
    tw_mind_give_up(world, entity);
    think_soon(world, entity);
    return TW_OK;
}

tw_status tw_monster_send(tw_world *world, tw_entity *entity, tw_point home, tw_error *err) {
    TW_TRY(check_monster(entity, err));
    if (entity->status & TW_STATUS_FIXED)
        return tw_fail(err, TW_ERR_ARGUMENT, "entity %" PRIu64 " is fixed", entity->id);
    entity->monster->home = home;
    entity->monster->on_march = true;
    tw_unsaved_note_change(world, entity);
    tw_mind_be_at_ease(world, entity);
    think_soon(world, entity);
    return TW_OK;
}

tw_monster_counts tw_monsters_count(const tw_world *world) {
    if (!world->monsters) return (tw_monster_counts){0};
    tw_monster_counts counts = world->monsters->counts;
    counts.awake = world->monsters->rota.awake;
    counts.vacancies = world->monsters->vacancies.heap.count;
    return counts;
}

void tw_monsters_note_damage(tw_world *world, tw_entity *entity, tw_entity *attacker,
                             int64_t amount) {
    if (!is_monster(entity)) return;
    if (entity->monster->mood == TW_MOOD_RETURNING)
        think_soon(world, entity);
    else if (attacker)
        hate(world, entity, attacker, amount);
}

void tw_monsters_note_death(tw_world *world, tw_entity *entity) {
    if (!entity->monster) return;
    tw_spawner_note_loss(world, entity);
    if (is_monster(entity)) tw_mind_be_at_ease(world, entity);
}

void tw_monsters_note_teleport(tw_world *world, tw_entity *entity) {
    if (!is_monster(entity)) return;
    entity->monster->home = entity->body.position;
    entity->monster->on_march = false;
    tw_mind_be_at_ease(world, entity);
    tw_monster_wake(world, entity);
}

void tw_monsters_attach(tw_world *world, tw_entity *entity, const tw_monster_traits *traits,
                        const tw_placement *placement) {
    if (traits->brood.prefab) tw_spawner_attach(world, entity, &traits->brood, placement);
    if (!traits->temper.leash) return;
    tw_monster *monster = tw_monster_of(world, entity);
    monster->temper = traits->temper;
    monster->home = monster->post = entity->body.position;
    /* Whether there was an earlier survey would tell whether there are hidden monsters. */
    monster->first_tick = (world->tick / SURVEY_TICKS + 1) * SURVEY_TICKS;
    world->monsters->counts.monsters++;
    tw_monster_wake(world, entity);
}

void tw_monsters_detach(tw_world *world, tw_entity *entity) {
    tw_monster *monster = entity->monster;
    if (!monster) return;
    if (monster->spawner) tw_spawner_detach(world, entity);
    if (!(entity->status & TW_STATUS_DEAD)) tw_spawner_note_loss(world, entity);
    tw_rota_set(&world->monsters->rota, world, entity, 0);
    world->monsters->counts.monsters -= is_monster(entity);
    world->monsters->counts.fighting -= monster->mood == TW_MOOD_FIGHTING;
    free(monster);
    entity->monster = NULL;
}

static bool is_monster_in(const tw_entity *entity, void *box) {
    return is_monster(entity) && tw_rect_contains(*(tw_rect *)box, entity->body.position);
}

static void wake_the_watched(tw_world *world) {
    struct tw_monsters *all = world->monsters;
    tw_watch_survey(&all->watch, world);
    TW_EACH (chunk, &all->watch.fresh) {
        tw_rect box = tw_rect_scale(tw_rect_at(*chunk), world->config.chunk_size * TW_BLOCK_UNITS);
        tw_space_search(world, box, is_monster_in, &box, &all->found);
        TW_EACH (entity, &all->found) tw_monster_wake(world, *entity);
    }
}

void tw_monsters_step(tw_world *world) {
    struct tw_monsters *all = world->monsters;
    if (!all) return;
    tw_edit_settle(world);
    if (world->tick % SURVEY_TICKS == 0) wake_the_watched(world);
    tw_spawners_step(world);
    tw_rota_run(&all->rota, world, tw_mind_think);
}

void tw_monsters_clear(tw_world *world) {
    struct tw_monsters *all = world->monsters;
    if (!all) return;
    tw_rota_clear(&all->rota);
    tw_agenda_clear(&all->vacancies);
    tw_watch_clear(&all->watch);
    tw_vec_clear(&all->found);
    free(all);
    world->monsters = NULL;
}
