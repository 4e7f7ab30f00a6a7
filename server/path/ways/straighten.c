#include "path/ways/straighten.h"

enum { LEAST_STEPS = 4 }; /* A shorter piece is left as it is. */

typedef struct {
    tw_way_atlas *atlas;
    const tw_way_stride *way;
    tw_way_permit permit;
    tw_way_strides *out;
    uint32_t tried;
} ruler;

/* A straight line is an even mix of steps in two directions. */
typedef struct {
    int directions[2];
    int32_t counts[2];
} mix;

static mix mix_of(const tw_way_atlas *atlas, tw_point by) {
    int across = by.x < 0 ? 4 : 0, down = by.y < 0 ? 6 : 2;
    int slant = tw_way_atlas_direction(atlas, (tw_point){by.x < 0 ? -1 : 1, by.y < 0 ? -1 : 1});
    int32_t x = tw_abs(by.x), y = tw_abs(by.y);
    if (slant == TW_DIRECTIONS) return (mix){{across, down}, {x, y}};
    return (mix){{slant, x > y ? across : down}, {tw_min(x, y), tw_abs(x - y)}};
}

/* Appends the line between two nodes, if it is open and takes no more than `allowed`. */
static bool draw(ruler *r, tw_point node, tw_point to, uint64_t allowed) {
    mix line = mix_of(r->atlas, tw_point_subtract(to, node));
    size_t before = r->out->count;
    int32_t steps = line.counts[0] + line.counts[1], owed = steps / 2;
    for (int32_t i = 0; i < steps; i++) {
        owed += line.counts[1];
        bool second = owed >= steps;
        if (second) owed -= steps;
        uint32_t effort = tw_way_atlas_step(r->atlas, node, line.directions[second], r->permit);
        node = tw_point_add(node, tw_direction_step(line.directions[second]));
        r->tried++;
        if (!effort ||
            effort + tw_way_atlas_distance(r->atlas, node, to) * r->atlas->costs.least > allowed) {
            r->out->count = before;
            return false;
        }
        allowed -= effort;
        tw_vec_push(r->out, (tw_way_stride){node, effort});
    }
    return true;
}

/* Where a piece bends most, but not so near an end that splitting there gains little. */
static size_t bend_of(const ruler *r, size_t first, size_t last) {
    size_t margin = (last - first + 7) / 8, bend = (first + last) / 2;
    uint64_t most = 0;
    for (size_t i = first + margin; i <= last - margin; i++) {
        uint64_t aside = tw_line_aside(r->way[first].node, r->way[last].node, r->way[i].node);
        if (aside <= most) continue;
        most = aside;
        bend = i;
    }
    return bend;
}

/* Appends what comes after `first`, up to and including `last`. */
static void straighten(ruler *r, size_t first, size_t last) {
    if (last - first < LEAST_STEPS) {
        for (size_t i = first + 1; i <= last; i++) tw_vec_push(r->out, r->way[i]);
        return;
    }
    uint64_t effort = 0;
    for (size_t i = first + 1; i <= last; i++) effort += r->way[i].effort;
    if (draw(r, r->way[first].node, r->way[last].node, effort)) return;
    size_t bend = bend_of(r, first, last);
    straighten(r, first, bend);
    straighten(r, bend, last);
}

uint32_t tw_straighten(tw_way_atlas *atlas, const tw_way_strides *way, tw_way_permit permit,
                       tw_way_strides *out) {
    ruler r = {atlas, way->items, permit, out};
    out->count = 0;
    tw_vec_push(out, way->items[0]);
    straighten(&r, 0, way->count - 1);
    return r.tried;
}
