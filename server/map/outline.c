#include "map/outline.h"

#include <math.h>

tw_transform tw_transform_move(double x, double y) {
    return (tw_transform){{1, 0}, {0, 1}, {x, y}};
}

tw_transform tw_transform_scale(double x, double y) {
    return (tw_transform){{x, 0}, {0, y}, {0, 0}};
}

tw_transform tw_transform_turn(double degrees, tw_pixels pivot) {
    double radians = fmod(degrees, 360) * M_PI / 180, c = cos(radians), s = sin(radians);
    return tw_transform_then(tw_transform_move(-pivot.x, -pivot.y),
                             (tw_transform){{c, s}, {-s, c}, pivot});
}

tw_pixels tw_transform_apply(tw_transform transform, tw_pixels point) {
    return (tw_pixels){transform.x.x * point.x + transform.y.x * point.y + transform.origin.x,
                       transform.x.y * point.x + transform.y.y * point.y + transform.origin.y};
}

tw_transform tw_transform_then(tw_transform first, tw_transform second) {
    tw_transform linear = {second.x, second.y, {0, 0}};
    return (tw_transform){tw_transform_apply(linear, first.x), tw_transform_apply(linear, first.y),
                          tw_transform_apply(second, first.origin)};
}

tw_transform tw_transform_invert(tw_transform transform) {
    tw_pixels x = transform.x, y = transform.y;
    double area = x.x * y.y - x.y * y.x;
    return tw_transform_then(
        tw_transform_move(-transform.origin.x, -transform.origin.y),
        (tw_transform){{y.y / area, -x.y / area}, {-y.x / area, x.x / area}, {0, 0}});
}

/* Unlike a comparison, fmax also does away with NaN. */
static double hold(double value, double limit) {
    return fmin(fmax(value, -limit), limit);
}

tw_point tw_nearest_position(tw_pixels units) {
    return (tw_point){(int32_t)lround(hold(units.x, TW_WORLD_UNITS)),
                      (int32_t)lround(hold(units.y, TW_WORLD_UNITS))};
}

/* Rounds off the noise of the transforms, so that an edge that was drawn on a line is on it. */
static void add_corner(tw_outline *outline, tw_transform to_units, double x, double y) {
    tw_pixels at = tw_transform_apply(to_units, (tw_pixels){x, y});
    tw_vec_push(&outline->corners, (tw_pixels){round(hold(at.x, TW_WORLD_UNITS) * 64) / 64,
                                               round(hold(at.y, TW_WORLD_UNITS) * 64) / 64});
}

/* A rectangle whose corners are quarters of an ellipse with these radii. */
static void trace_rounded(tw_outline *outline, tw_pixels size, tw_pixels radius,
                          tw_transform to_units) {
    double reach = fmax(fabs(radius.x) * hypot(to_units.x.x, to_units.x.y),
                        fabs(radius.y) * hypot(to_units.y.x, to_units.y.y));
    int steps = 1 + (int)fmin(sqrt(reach) * 0.4, 255); /* For TW_OUTLINE_STRAY. */
    for (int quarter = 0; quarter < 4; quarter++) {
        tw_pixels centre = {quarter == 0 || quarter == 3 ? size.x - radius.x : radius.x,
                            quarter < 2 ? size.y - radius.y : radius.y};
        for (int i = 0; i <= steps; i++) {
            double angle = (quarter + (double)i / steps) * M_PI / 2;
            add_corner(outline, to_units, centre.x + radius.x * cos(angle),
                       centre.y + radius.y * sin(angle));
        }
    }
}

void tw_outline_trace(tw_outline *outline, const tw_object *object, tw_transform to_units) {
    tw_pixels size = object->size;
    outline->corners.count = 0;
    outline->open = object->shape == TW_SHAPE_POLYLINE;
    switch (object->shape) {
    case TW_SHAPE_ELLIPSE:
        trace_rounded(outline, size, (tw_pixels){size.x / 2, size.y / 2}, to_units);
        break;
    case TW_SHAPE_CAPSULE: {
        double radius = fmin(fabs(size.x), fabs(size.y)) / 2;
        trace_rounded(outline, size,
                      (tw_pixels){copysign(radius, size.x), copysign(radius, size.y)}, to_units);
        break;
    }
    case TW_SHAPE_POLYGON:
    case TW_SHAPE_POLYLINE:
        for (size_t i = 0; i < object->point_count; i++)
            add_corner(outline, to_units, object->points[i].x, object->points[i].y);
        break;
    case TW_SHAPE_RECTANGLE:
    case TW_SHAPE_TEXT:
    case TW_SHAPE_TILE:
        add_corner(outline, to_units, 0, 0);
        add_corner(outline, to_units, size.x, 0);
        add_corner(outline, to_units, size.x, size.y);
        add_corner(outline, to_units, 0, size.y);
        break;
    case TW_SHAPE_POINT: break;
    }
    if (outline->corners.count == 0) add_corner(outline, to_units, 0, 0);
}

tw_rect tw_outline_box(const tw_outline *outline) {
    tw_pixels least = outline->corners.items[0], most = least;
    TW_EACH (corner, &outline->corners) {
        least = (tw_pixels){TW_MIN(least.x, corner->x), TW_MIN(least.y, corner->y)};
        most = (tw_pixels){TW_MAX(most.x, corner->x), TW_MAX(most.y, corner->y)};
    }
    tw_point first = tw_nearest_position(least), end = tw_nearest_position(most);
    return (tw_rect){first.x, first.y, end.x, end.y};
}

bool tw_outline_contains(const tw_outline *outline, tw_pixels point) {
    if (outline->open) return false;
    bool inside = false;
    tw_pixels from = outline->corners.items[outline->corners.count - 1];
    TW_EACH (to, &outline->corners) {
        if ((from.y > point.y) != (to->y > point.y) &&
            point.x < from.x + (point.y - from.y) * (to->x - from.x) / (to->y - from.y))
            inside = !inside;
        from = *to;
    }
    return inside;
}
