#include "world/fog/fog.h"
#include "world/march/doubts.h"
#include "world/march/roads.h"
#include "world/march/traffic.h"

enum {
    /* A tick does no more, where an end is 1, and a check or a search is more by its length. What
     * is left is done later as of when it fell due, so that all stays in order. */
    EVENTS_PER_TICK = 1024,
    WORK_PER_EVENT = 24,
    PREPARED_CELLS_PER_TICK = 16384, /* About a millisecond. */
};

const char *tw_march_outcome_name(tw_march_outcome outcome) {
    static const char *const names[] = {"arrived", "returned", "blocked", "halted"};
    return names[outcome];
}

tw_marches *tw_marches_of(tw_world *world) {
    if (world->marches) return world->marches;
    world->marches = tw_alloc(1, sizeof *world->marches);
    world->marches->grid = world->map->grid;
    world->marches->cells = world->map->cells;
    return world->marches;
}

tw_march *tw_march_create(tw_world *world, tw_entity *entity) {
    tw_marches_of(world);
    tw_entity_withdraw(world, entity);
    tw_march *march = entity->march = tw_alloc(1, sizeof *march);
    march->id = entity->id;
    march->entity_index = (uint32_t)(entity - world->entities.items);
    march->doubt = march->turn = TW_NEVER;
    return march;
}

static tw_march_cover cover_of(const tw_world *world, const tw_entity *entity) {
    tw_audience side = tw_entity_side(entity);
    if (!tw_fog_veils(world, entity)) return (tw_march_cover){side, entity->audience, false};
    return (tw_march_cover){side, side, entity->audience == TW_EVERYONE};
}

/* A step that starts on a tick's last beat is not seen until the next, so a doubt can wait. */
void tw_march_schedule(tw_world *world, const tw_march *march) {
    uint64_t due = march->doubt == TW_NEVER ? march->end : TW_MIN(march->doubt + 1, march->turn);
    tw_agenda_set(&world->marches->agenda, march->id, due);
}

void tw_march_file(tw_world *world, tw_march *march) {
    tw_entity *entity = tw_marcher(world, march);
    march->end = tw_stretch_end(&march->way);
    march->cover = cover_of(world, entity);
    tw_traffic_add(world, march);
    tw_march_schedule(world, march);
    tw_fog_note_march(world, entity, &march->way);
}

static void note_changed(tw_world *world, tw_entity *entity) {
    tw_entity_touch(world, entity, TW_CHANGED_MARCH);
    tw_unsaved_note_change(world, entity);
}

void tw_march_take_steps(tw_world *world, tw_march *march, bool falls_short) {
    void *old_codes = (void *)march->way.codes;
    tw_traffic_remove(world, march);
    march->way = tw_march_steps_join(&world->marches->steps);
    march->falls_short = falls_short;
    march->doubt = march->turn = TW_NEVER;
    tw_march_file(world, march);
    free(old_codes);
    note_changed(world, tw_marcher(world, march));
}

void tw_march_forget(tw_world *world, tw_entity *entity) {
    tw_march *march = entity->march;
    if (!march) return;
    if (march->legs.count) tw_fog_note_march(world, entity, NULL);
    tw_traffic_remove(world, march);
    tw_agenda_cancel(&world->marches->agenda, march->id);
    tw_vec_clear(&march->legs);
    free((void *)march->way.codes);
    free(march);
    entity->march = NULL;
    tw_entity_touch(world, entity, TW_CHANGED_MARCH);
}

static void finish(tw_world *world, tw_entity *entity, tw_point position,
                   tw_march_outcome outcome) {
    const tw_march_errand *errand = &entity->march->errand;
    if (tw_hooks_want(&world->hooks, TW_ON_MARCH_END)) {
        tw_point cell = tw_grid_cell_at(&world->map->grid, position);
        tw_hooks_tell(&world->hooks,
                      (tw_happening){TW_ON_MARCH_END, entity->id, errand->target, entity->owner,
                                     .name = tw_march_outcome_name(outcome),
                                     .more = json_pack("{s:i, s:i, s:s}", "x", cell.x, "y", cell.y,
                                                       "purpose", errand->purpose)});
    }
    tw_march_forget(world, entity);
    tw_entity_return(world, entity, position);
}

void tw_march_note_traits(tw_world *world, tw_entity *entity) {
    tw_march *march = entity->march;
    if (!march || !march->legs.count) return; /* It may be in the middle of being read. */
    if (entity->status & TW_STATUS_DEAD) {
        finish(world, entity, tw_march_position(world, entity), TW_MARCH_HALTED);
        return;
    }
    tw_march_cover was = march->cover, is = cover_of(world, entity);
    if (was.side == is.side && was.audience == is.audience && was.glimpsed == is.glimpsed) return;
    tw_traffic_remove(world, march);
    march->cover = is;
    tw_traffic_add(world, march);
    if (was.side != is.side) tw_doubts_cast(world, march, tw_beat_of(world->tick));
}

void tw_marches_prepare(tw_world *world) {
    tw_wayfinder_prepare(tw_roads_finder(world), UINT32_MAX);
}

void tw_marches_unprepare(tw_world *world, tw_rect box) {
    if (world->marches && world->marches->finder) tw_wayfinder_forget(world->marches->finder, box);
}

void tw_marches_step(tw_world *world) {
    if (!world->marches && !world->config.commanders) return;
    tw_marches *all = tw_marches_of(world);
    tw_wayfinder_prepare(tw_roads_finder(world), PREPARED_CELLS_PER_TICK);
    tw_doubts_watch_passes(world);
    tw_agenda_item due;
    for (uint64_t limit = all->work + (uint64_t)EVENTS_PER_TICK * WORK_PER_EVENT;
         all->work < limit && tw_agenda_take(&all->agenda, tw_beat_of(world->tick), &due);
         all->work += WORK_PER_EVENT) {
        tw_entity *entity = tw_entity_get(world, due.key);
        tw_march *march = entity->march;
        if (march->doubt != TW_NEVER)
            tw_doubts_settle(world, march);
        else if (march->falls_short)
            tw_march_reroute(world, march, march->end);
        else
            finish(world, entity, tw_march_position(world, entity), march->errand.outcome);
    }
}

void tw_marches_clear(tw_world *world) {
    tw_marches *all = world->marches;
    if (!all) return;
    tw_traffic_forget_changes(world);
    tw_roads_clear(all);
    tw_agenda_clear(&all->agenda);
    tw_table_clear(&all->traffic);
    tw_vec_clear(&all->changed);
    tw_vec_clear(&all->pass_holders);
    tw_arena_clear(&all->news);
    tw_vec_clear(&all->listed);
    tw_vec_clear(&all->cuts);
    tw_vec_clear(&all->steps);
    tw_vec_clear(&all->leg_steps);
    free(all);
    world->marches = NULL;
}

uint64_t tw_marches_work(const tw_world *world) {
    return world->marches ? world->marches->work : 0;
}

const tw_march_errand *tw_march_errand_of(const tw_entity *entity) {
    return &entity->march->errand;
}

tw_stretch tw_march_way(const tw_entity *entity) {
    return entity->march->way;
}

tw_march_step tw_march_step_at(const tw_entity *entity, uint64_t beat) {
    const tw_march *march = entity->march;
    tw_march_step step = tw_stretch_begin(&march->way);
    TW_EACH (leg, &march->legs) /* A long way is not read from its start. */
        if (leg->first.start <= beat) step = leg->first;
    while ((!step.codes_read || step.end <= beat) && tw_stretch_next(&march->way, &step)) {
    }
    return step;
}

tw_point tw_march_position(const tw_world *world, const tw_entity *entity) {
    if (!entity->march) return entity->body.position;
    uint64_t now = tw_beat_of(world->tick);
    tw_march_step step = tw_march_step_at(entity, now);
    return tw_march_step_position(&world->map->grid, &step, now);
}

tw_march_extent tw_march_extent_of(const tw_world *world, const tw_entity *entity) {
    const tw_march *march = entity->march;
    uint64_t now = tw_beat_of(world->tick);
    tw_march_extent left = {0, TW_MAX(march->end, now) - now, !march->falls_short};
    for (tw_march_step step = tw_stretch_begin(&march->way); tw_stretch_next(&march->way, &step);)
        left.steps += step.end > now && !tw_point_equal(step.from, step.to);
    return left;
}
