#include "world/combat/sight.h"

#include "motion/ray.h"
#include "world/combat/trail.h"
#include "world/edit.h"
#include "world/world.h"

bool tw_sight_line(tw_world *world, tw_point from, tw_point to, tw_point *stop) {
    tw_edit_settle(world); /* The last blow may have brought a wall down. */
    tw_walls walls = tw_chunk_walls(world, NULL);
    walls.plane = TW_PLANE_SIGHT;
    *stop = to;
    return tw_ray_cast(&walls, from, to, stop);
}

/* Walls are painted in whole bits, and a ray stops one unit short of them. */
tw_rect tw_sight_outline(const tw_entity *target, tw_rect box) {
    if (!(target->status & TW_STATUS_FIXED)) return box;
    return tw_rect_grow(tw_rect_scale(tw_rect_cover(box, TW_BIT_UNITS), TW_BIT_UNITS), 1);
}

tw_point tw_sight_origin(tw_world *world, const tw_entity *actor, tw_point toward) {
    tw_point centre = actor->body.position, stop;
    if (!(actor->status & TW_STATUS_FIXED) || tw_sight_line(world, centre, centre, &stop))
        return centre;
    return tw_rect_nearest(tw_sight_outline(actor, tw_trail_box(world, actor, world->tick)),
                           toward);
}

static tw_point middle_of(tw_rect box) {
    return (tw_point){box.left + tw_rect_width(box) / 2, box.top + tw_rect_height(box) / 2};
}

/* It may stand in a wall, so a line need only reach one of its faces. A corner does not count: that
 * is all that shows of something walled in on four sides. */
static bool mark_fixed(tw_world *world, tw_point from, tw_rect outline, tw_point *mark) {
    tw_rect inside = tw_rect_grow(outline, -1);
    tw_point outer = tw_rect_nearest(outline, from), inner = tw_rect_nearest(inside, from);
    const tw_point tries[] = {middle_of(inside), {outer.x, inner.y}, {inner.x, outer.y}};
    for (size_t i = 0; i < TW_COUNT(tries); i++) {
        tw_sight_line(world, from, tries[i], mark);
        tw_point nearest = tw_rect_nearest(inside, *mark);
        if (tw_distance_squared(nearest, *mark) <= 1) return true;
    }
    return false;
}

bool tw_sight_mark(tw_world *world, tw_point from, const tw_entity *target, tw_rect box,
                   tw_point *mark) {
    if (target->status & TW_STATUS_FIXED)
        return mark_fixed(world, from, tw_sight_outline(target, box), mark);
    return tw_sight_line(world, from, middle_of(box), mark) ||
           tw_sight_line(world, from, tw_rect_nearest(box, from), mark);
}
