#include "net/event.h"

#include "world/world.h"

void tw_event_clear(tw_event *event) {
    if (event->kind == TW_EVENT_JOIN || event->kind == TW_EVENT_TICKET) {
        tw_login_clear(&event->login);
    } else if (event->kind == TW_EVENT_SAY) {
        free(event->say.text);
    } else if (event->kind == TW_EVENT_ORDER) {
        free(event->order.purpose);
    } else if (event->kind == TW_EVENT_CUSTOM) {
        free(event->custom.name);
        json_decref(event->custom.data);
    }
}

void tw_events_reset(tw_events *events) {
    TW_EACH (event, events) tw_event_clear(event);
    events->count = 0;
}

bool tw_event_is_untimely(const tw_event *event, tw_answer *out) {
    *out = (tw_answer){event->seat, .outcome = TW_STALE, .reason = "not in play yet"};
    switch (event->kind) {
    case TW_EVENT_INPUT: out->sequence = event->input.sequence; return event->input.has_destination;
    case TW_EVENT_ACTION: out->sequence = event->action.order.sequence; return true;
    case TW_EVENT_SAY: out->sequence = event->say.sequence; return true;
    case TW_EVENT_CUSTOM: out->sequence = event->custom.sequence; return true;
    case TW_EVENT_CAMERA: out->sequence = event->camera.sequence; return true;
    case TW_EVENT_STROKE: out->sequence = event->stroke.sequence; return true;
    case TW_EVENT_ORDER: out->sequence = event->order.sequence; return true;
    default: return false;
    }
}

void tw_event_act(const tw_event *event, tw_world *world, tw_avatar *avatar) {
    tw_action order = event->action.order;
    size_t count = world->catalog.shelves[TW_ABILITIES].in_order.count;
    if (!order.ability && event->action.number < count)
        order.ability =
            world->catalog.shelves[TW_ABILITIES].in_order.items[event->action.number]->name;
    if (avatar->commander)
        tw_post_result(world, avatar, &(tw_result){order.sequence, TW_VETOED, .reason = "no body"});
    else if (event->action.epoch == avatar->epoch)
        tw_combat_order(world, avatar, &order);
    else
        tw_post_result(world, avatar, &(tw_result){order.sequence, TW_STALE});
}
