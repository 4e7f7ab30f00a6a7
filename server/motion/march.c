#include "motion/march.h"

enum { STEP_CODES = 5 * 5 };

bool tw_stretch_is_valid(const tw_grid *grid, const tw_stretch *stretch) {
    tw_rect limit = tw_grid_limit(grid);
    if (!tw_rect_contains(limit, stretch->cell) || stretch->start > TW_MARCH_MAX_BEAT) return false;
    for (uint32_t i = 0; i < stretch->code_count; i++)
        if (stretch->codes[i] >= STEP_CODES && stretch->codes[i] <= TW_MARCH_FIRST_PACE)
            return false;
    tw_march_step step = tw_stretch_begin(stretch);
    while (tw_stretch_next(stretch, &step))
        if (step.end == step.start || step.end - step.start > TW_MARCH_MAX_STEP_BEATS ||
            step.end > TW_MARCH_MAX_BEAT || !tw_rect_contains(limit, step.to))
            return false;
    return step.codes_read > 0;
}

tw_march_step tw_stretch_step_at(const tw_stretch *stretch, uint64_t beat) {
    tw_march_step step = tw_stretch_begin(stretch);
    while (tw_stretch_next(stretch, &step) && step.end <= beat) {
    }
    return step;
}

uint64_t tw_stretch_end(const tw_stretch *stretch) {
    return tw_stretch_step_at(stretch, UINT64_MAX).end;
}

tw_point tw_march_step_position(const tw_grid *grid, const tw_march_step *step, uint64_t beat) {
    if (beat >= step->end) return tw_grid_centre(grid, step->to);
    tw_point from = tw_grid_centre(grid, step->from);
    if (beat <= step->start) return from;
    tw_point way = tw_point_subtract(tw_grid_centre(grid, step->to), from);
    int64_t done = (int64_t)(beat - step->start), all = (int64_t)(step->end - step->start);
    return (tw_point){from.x + (int32_t)(way.x * done / all),
                      from.y + (int32_t)(way.y * done / all)};
}

bool tw_stretch_position(const tw_grid *grid, const tw_stretch *stretch, uint64_t beat,
                         tw_point *position) {
    tw_march_step step = tw_stretch_step_at(stretch, beat);
    *position = tw_march_step_position(grid, &step, beat);
    return beat >= step.start && beat < step.end;
}
