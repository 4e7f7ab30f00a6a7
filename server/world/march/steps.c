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
    size_t count = 0;
    for (size_t i = 0; i < steps->count; i++) count += !follows(steps, i);
    tw_stretches packed = {
        tw_alloc(1, count * sizeof(tw_stretch) + count_codes(steps) * sizeof(uint32_t))};
    uint32_t *codes = (void *)(packed.items + count);
    for (size_t next = 0; next < steps->count; codes += packed.items[packed.count++].code_count)
        packed.items[packed.count] = write_stretch(steps, &next, codes);
    return packed;
}

/* Its first step's pace and code, and all that follow them. */
static uint32_t count_cut_codes(const tw_march_cut *cut) {
    return 2 + cut->end - cut->first.codes_read;
}

tw_stretches tw_stretches_cut(tw_stretches whole, const tw_march_cuts *cuts, tw_arena *arena) {
    size_t code_count = 0, entire = 0;
    TW_EACH (cut, cuts) {
        code_count += count_cut_codes(cut);
        entire += cut->first.start == cut->of->start && cut->end == cut->of->code_count;
    }
    if (entire == whole.count) return whole;
    if (!cuts->count) return (tw_stretches){0};
    tw_stretches parts = {
        tw_arena_alloc(arena, 1, cuts->count * sizeof(tw_stretch) + code_count * sizeof(uint32_t))};
    uint32_t *codes = (void *)(parts.items + cuts->count);
    TW_EACH (cut, cuts) {
        const tw_march_step *first = &cut->first;
        uint32_t count = count_cut_codes(cut);
        codes[0] = TW_MARCH_FIRST_PACE + (uint32_t)(first->end - first->start);
        memcpy(codes + 1, cut->of->codes + first->codes_read - 1, (count - 1) * sizeof *codes);
        parts.items[parts.count++] = (tw_stretch){first->from, first->start, codes, count};
        codes += count;
    }
    return parts;
}

static bool is_same(const tw_stretch *a, const tw_stretch *b) {
    return tw_point_equal(a->cell, b->cell) && a->start == b->start &&
           a->code_count == b->code_count &&
           memcmp(a->codes, b->codes, a->code_count * sizeof *a->codes) == 0;
}

bool tw_stretches_equal(tw_stretches a, tw_stretches b) {
    if (a.count != b.count) return false;
    for (uint32_t i = 0; i < a.count; i++)
        if (!is_same(&a.items[i], &b.items[i])) return false;
    return true;
}
