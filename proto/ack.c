#include "ack.h"

void tw_ack_write_body(Tileward__Ack *ack, const tw_body *body, tw_arena *scratch) {
    ack->x = body->position.x;
    ack->y = body->position.y;
    ack->heading_x = body->heading.x;
    ack->heading_y = body->heading.y;
    ack->speed = (uint32_t)body->speed;
    ack->width = (uint32_t)body->size.x;
    ack->height = (uint32_t)body->size.y;
    ack->leg_x = body->leg.x;
    ack->leg_y = body->leg.y;
    ack->fall = body->fall;
    ack->jump_ticks = (uint32_t)body->jump_ticks;
    if (!tw_body_is_hindered(body)) return;
    Tileward__Hindrance *left = tw_wire_new(scratch, &tileward__hindrance__descriptor);
    left->stun_ticks = body->hindrance.stun_ticks;
    left->slow_ticks = body->hindrance.slow_ticks;
    left->slow_percent = body->hindrance.slow_percent;
    left->push_ticks = body->hindrance.push_ticks;
    left->push_x = body->hindrance.push.x;
    left->push_y = body->hindrance.push.y;
    ack->hindrance = left;
}

static bool is_within(int32_t x, int32_t y, int32_t limit) {
    return TW_MIN(x, y) >= -limit && TW_MAX(x, y) <= limit;
}

static bool read_hindrance(const Tileward__Hindrance *left, tw_hindrance *out) {
    *out = (tw_hindrance){.stun_ticks = (uint16_t)left->stun_ticks,
                          .slow_ticks = (uint16_t)left->slow_ticks,
                          .push_ticks = (uint8_t)left->push_ticks,
                          .slow_percent = (uint8_t)left->slow_percent,
                          .push = {left->push_x, left->push_y}};
    return TW_MAX(left->stun_ticks, left->slow_ticks) <= UINT16_MAX &&
           left->push_ticks <= UINT8_MAX && left->slow_percent <= 100 &&
           is_within(left->push_x, left->push_y, TW_BODY_MAX_PUSH + TW_BODY_MAX_LEG);
}

bool tw_ack_read_body(const Tileward__Ack *ack, tw_body *out) {
    tw_hindrance hindrance = {0};
    if (ack->hindrance && !read_hindrance(ack->hindrance, &hindrance)) return false;
    if (!is_within(ack->x, ack->y, TW_WORLD_UNITS - 1) ||
        !is_within(ack->leg_x, ack->leg_y, TW_BODY_MAX_LEG) ||
        !is_within(0, ack->fall, TW_BODY_MAX_SPEED) || ack->speed > TW_BODY_MAX_SPEED ||
        TW_MAX(ack->width, ack->height) > TW_BODY_MAX_SIZE)
        return false;
    *out = (tw_body){.position = {ack->x, ack->y},
                     .size = {(int32_t)ack->width, (int32_t)ack->height},
                     .speed = (int32_t)ack->speed,
                     .leg = {ack->leg_x, ack->leg_y},
                     .fall = ack->fall,
                     .jump_ticks = (int32_t)TW_MIN(ack->jump_ticks, INT8_MAX),
                     .hindrance = hindrance};
    tw_body_steer(out, (tw_point){ack->heading_x, ack->heading_y});
    return true;
}
