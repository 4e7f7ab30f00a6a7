#include "world/contact/blocker.h"

#include "world/land/building.h"
#include "world/post.h"

typedef struct {
    tw_world *world;
    tw_entity *entity;
    tw_slab slab;
    tw_walls walls;
} mover;

typedef struct {
    const tw_collider *blocker; /* NULL if the segment is clear. */
    tw_point stop;
} hit;

/* A body that is in one cell of a pass may cross the rest, so that it can leave. */
static bool is_fenced_out(const mover *m, const tw_collider *cell, tw_point from) {
    if (!tw_pass_bars(m->world, tw_entity_get(m->world, cell->id), m->entity->guild)) return false;
    TW_EACH (each, &m->world->contacts->hits) {
        const tw_collider *other = *each;
        if (other->fence_cell && other->id == cell->id &&
            tw_figure_meet(&other->figure, tw_slab_move(m->slab, from)) != TW_APART)
            return false;
    }
    return true;
}

/* Settles a tie, since the order of the index must have no effect. */
static bool precedes(const tw_collider *a, const tw_collider *b) {
    return a->id != b->id ? a->id < b->id : a->fence_cell < b->fence_cell;
}

/* A blocker that the body is in already does not count, so that none can trap it. */
static hit first_hit(const mover *m, tw_segment segment) {
    tw_contacts *contacts = m->world->contacts;
    const tw_collider *first = NULL;
    int32_t step = tw_segment_steps(segment) + 1;
    tw_box_index_search(&contacts->indexes[TW_BLOCKER], tw_segment_cover(segment, m->slab.box),
                        &contacts->hits);
    TW_EACH (each, &contacts->hits) {
        const tw_collider *blocker = *each;
        if (!tw_collider_acts_on(blocker, m->entity) ||
            tw_figure_trace(&blocker->figure, m->slab, segment, &contacts->steps) ||
            !contacts->steps.count)
            continue;
        int32_t at = contacts->steps.items[0];
        if (first && (at > step || (at == step && precedes(first, blocker)))) continue;
        if (blocker->fence_cell && !is_fenced_out(m, blocker, segment.from)) continue;
        first = blocker;
        step = at;
    }
    return (hit){first, tw_segment_point(segment, step - 1)};
}

/* Goes along one axis, as far as walls and blockers allow. Returns what is left of `by`. */
static tw_point advance(mover *m, tw_waypoints *way, tw_point by) {
    tw_point from = way->items[way->count - 1];
    tw_point clear = tw_walls_sweep(&m->walls, tw_rect_move(m->slab.box, from), by);
    if (tw_point_is_zero(clear)) return by;
    tw_point to = first_hit(m, (tw_segment){from, tw_point_add(from, clear)}).stop;
    tw_vec_push(way, to);
    return tw_point_subtract(by, tw_point_subtract(to, from));
}

/* The part of `rest` that does not lead into a rounded corner. Along a flat side, and a polygon,
 * going one axis at a time has that effect. */
static tw_point tangent(const mover *m, hit h, tw_point rest) {
    if (h.blocker->figure.corners.count) return rest;
    tw_point normal = tw_slab_gap(tw_slab_move(m->slab, h.stop), h.blocker->figure.slab);
    if (!normal.x || !normal.y) return rest;
    double into = ((double)rest.x * normal.x + (double)rest.y * normal.y) /
                  (double)tw_distance_squared(normal, (tw_point){0});
    return (tw_point){(int32_t)(rest.x - into * normal.x), (int32_t)(rest.y - into * normal.y)};
}

static void slide(mover *m, tw_waypoints *way, hit h, tw_point goal) {
    tw_point rest = tangent(m, h, tw_point_subtract(goal, h.stop));
    tw_point across = advance(m, way, (tw_point){rest.x, 0});
    advance(m, way, (tw_point){0, rest.y});
    advance(m, way, across);
}

/* In side view a body stands on a blocker, and jumps off it, though its gait takes it for air. */
static void land(tw_body *body, const tw_physics *physics, int32_t lost_y) {
    if (lost_y == 0) return;
    bool jumps = lost_y > 0 && body->jump_ticks;
    body->fall = jumps ? -physics->jump_speed : physics->gravity.pull;
    if (jumps) body->jump_ticks = 0;
}

/* Cell by cell, a body does not set out for a cell that it could not reach. */
static bool restrain_leg(const mover *m, tw_waypoints *way) {
    tw_body *body = &m->entity->body;
    const tw_grid *grid = &m->world->physics.grid;
    tw_point from = way->items[0], goal = tw_point_add(body->position, body->leg);
    if (!first_hit(m, (tw_segment){from, goal}).blocker &&
        !first_hit(m, (tw_segment){from, body->position}).blocker)
        return false;
    tw_point centre = tw_grid_centre(grid, tw_grid_cell_at(grid, from));
    body->leg = tw_point_equal(centre, goal) ? (tw_point){0} : tw_point_subtract(centre, from);
    way->count = 1;
    return true;
}

static bool restrain_walk(mover *m, tw_waypoints *way) {
    tw_body *body = &m->entity->body;
    for (size_t i = 1; i < way->count; i++) {
        hit h = first_hit(m, (tw_segment){way->items[i - 1], way->items[i]});
        if (!h.blocker) continue;
        /* The straight line may clip the corner of a wall that the body went around. */
        if (tw_walls_overlap(&m->walls, tw_rect_move(m->slab.box, h.stop)))
            h.stop = way->items[i - 1];
        way->items[i] = h.stop;
        way->count = i + 1;
        slide(m, way, h, body->position);
        if (m->world->physics.gait == TW_GAIT_SIDE)
            land(body, &m->world->physics, body->position.y - way->items[way->count - 1].y);
        return true;
    }
    return false;
}

void tw_blocker_restrain(tw_world *world, tw_entity *body, tw_waypoints *way) {
    mover m = {world, body, tw_contact_slab(body), tw_chunk_walls(world, body->chunk)};
    if (!(world->physics.gait == TW_GAIT_CELLS ? restrain_leg(&m, way) : restrain_walk(&m, way)))
        return;
    tw_point stop = way->items[way->count - 1];
    if (body->avatar)
        tw_post_blocked(world, body->avatar, tw_point_subtract(body->body.position, stop));
    body->body.position = stop;
}
