#include "world/march/steps.h"

static bool follows(const tw_march_steps *steps, size_t i) {
    const tw_march_step *step = &steps->items[i];
    return i > 0 && step[-1].end == step->start && tw_point_equal(step[-1].to, step->from);
}

static bool keeps_pace(const tw_march_steps *steps, size_t i) {
    const tw_march_step *step = &steps->items[i];
    return follows(steps, i) && step[-1].end - step[-1].start == step->end - step->start;
}

static size_t count_codes(const tw_march_steps *steps) {
    size_t count = steps->count;
    for (size_t i = 0; i < steps->count; i++) count += !keeps_pace(steps, i);
    return count;
}

/* Writes the stretch that starts with step *next, and moves that on to the step after it. */
static tw_stretch write_stretch(const tw_march_steps *steps, size_t *next, uint32_t *codes) {
    tw_stretch stretch = {steps->items[*next].from, steps->items[*next].start, codes, 0};
    do {
        const tw_march_step *step = &steps->items[*next];
        if (!keeps_pace(steps, *next))
            codes[stretch.code_count++] = TW_MARCH_FIRST_PACE + (uint32_t)(step->end - step->start);
        codes[stretch.code_count++] = tw_march_code(step->from, step->to);
    } while (++*next < steps->count && follows(steps, *next));
    return stretch;
}

tw_stretch tw_march_steps_join(const tw_march_steps *steps) {
    return write_stretch(steps, &(size_t){0}, tw_alloc(count_codes(steps), sizeof(uint32_t)));
}

tw_stretches tw_march_steps_pack(const tw_march_steps *steps) {
    tw_stretches packed = {0};
    if (!steps->count) return packed;
    size_t count = 0;
    for (size_t i = 0; i < steps->count; i++) count += !follows(steps, i);
    packed.items = tw_alloc(1, count * sizeof(tw_stretch) + count_codes(steps) * sizeof(uint32_t));
    uint32_t *codes = (void *)(packed.items + count);
    for (size_t next = 0; next < steps->count; codes += packed.items[packed.count++].code_count)
        packed.items[packed.count] = write_stretch(steps, &next, codes);
    return packed;
}

bool tw_march_steps_match(const tw_march_steps *steps, tw_stretches stretches, uint64_t beat) {
    size_t matched = 0;
    for (uint32_t i = 0; i < stretches.count; i++) {
        const tw_stretch *stretch = &stretches.items[i];
        for (tw_march_step step = tw_stretch_begin(stretch); tw_stretch_next(stretch, &step);) {
            if (step.end <= beat) continue;
            if (matched == steps->count) return false;
            const tw_march_step *other = &steps->items[matched++];
            if (!tw_point_equal(other->from, step.from) || !tw_point_equal(other->to, step.to) ||
                other->start != step.start || other->end != step.end)
                return false;
        }
    }
    return matched == steps->count;
}
