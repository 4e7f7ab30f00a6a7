#include "c/predictor.h"

#include "motion/arrival.h"

void tw_predictor_clear(tw_predictor *predictor) {
    tw_vec_clear(&predictor->pending);
}

void tw_predictor_take(tw_predictor *predictor, const Tileward__Ack *ack, uint64_t tick) {
    size_t settled = 0;
    TW_EACH (input, &predictor->pending) {
        if (ack->epoch == predictor->epoch && (int32_t)(input->sequence - ack->sequence) > 0) break;
        predictor->applied = *input;
        settled++;
    }
    tw_vec_shift(&predictor->pending, settled);
    predictor->epoch = ack->epoch;
    predictor->dead = ack->status & TILEWARD__STATUS__STATUS_DEAD;
    predictor->routed = ack->routed;
    predictor->blocked = (tw_point){ack->blocked_x, ack->blocked_y};
    predictor->ack_tick = tick;
}

/* `at`, but no further than `limit` in the direction of `sign`. */
static int32_t held(int32_t at, int32_t limit, int32_t sign) {
    return sign > 0 ? tw_min(at, limit) : sign < 0 ? tw_max(at, limit) : at;
}

tw_body tw_predictor_run(const tw_predictor *predictor, const tw_mirror *mirror, tw_body body,
                         uint64_t tick) {
    const tw_physics *physics = &mirror->physics;
    tw_walls walls = tw_mirror_walls(mirror);
    /* A client is not told the shape of a blocker, but it is told on each tick that one is there.
     */
    tw_point start = body.position,
             blocked = predictor->ack_tick == mirror->tick ? predictor->blocked : (tw_point){0};
    bool bound = predictor->routed && predictor->applied.routed;
    size_t next = 0, count = predictor->dead ? 0 : predictor->pending.count;
    tick = TW_MIN(tick, mirror->tick + TW_PREDICTOR_MAX_TICKS);
    for (uint64_t at = mirror->tick + 1; at <= tick; at++) {
        for (; next < count && predictor->pending.items[next].tick <= at; next++) {
            const tw_pending_input *input = &predictor->pending.items[next];
            if (input->routed) continue; /* Only the server knows which way that leads. */
            bound = false;
            tw_body_steer(&body, input->heading);
            if (input->jump) tw_body_jump(&body, physics);
        }
        if (bound && tw_body_has_arrived(&body, physics, predictor->applied.destination))
            tw_body_steer(&body, (tw_point){0});
        tw_body_step(&body, physics, &walls);
        body.position = (tw_point){held(body.position.x, start.x, blocked.x),
                                   held(body.position.y, start.y, blocked.y)};
    }
    return body;
}
