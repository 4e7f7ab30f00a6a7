#include "app/dispatch.h"

#include "base/time.h"

enum {
    BUDGET_NS = 9 * TW_NS_PER_MS, /* For each tick. The order that passes it is the last. */
    MAX_WAITING = 1 << 13,
    MAX_OBEYED = 1 << 18,
};

typedef struct tw_obeyed_order {
    tw_seat seat;
    uint32_t sequence;
    uint64_t tick;
} obeyed_order;

void tw_dispatch_clear(tw_dispatch *dispatch) {
    tw_events_reset(&dispatch->waiting);
    tw_vec_clear(&dispatch->waiting);
    tw_vec_clear(&dispatch->obeyed);
}

void tw_dispatch_add(tw_dispatch *dispatch, tw_net *net, const tw_event *order) {
    if (dispatch->waiting.count >= MAX_WAITING || dispatch->obeyed.count >= MAX_OBEYED) {
        tw_net_answer(net, (tw_answer){order->seat, order->order.sequence, TW_TOO_FAST,
                                       "the server has too many orders in hand"});
        return;
    }
    tw_event copy = *order;
    copy.order.purpose = tw_strdup(order->order.purpose);
    tw_vec_push(&dispatch->waiting, copy);
}

void tw_dispatch_run(tw_dispatch *dispatch, uint64_t tick, tw_dispatch_give *give, void *context) {
    if (!dispatch->waiting.count) return;
    uint64_t end_ns = uv_hrtime() + BUDGET_NS;
    size_t done = 0;
    do {
        tw_event *order = &dispatch->waiting.items[done++];
        if (give(context, order))
            tw_vec_push(&dispatch->obeyed,
                        (obeyed_order){order->seat, order->order.sequence, tick});
        tw_event_clear(order);
    } while (done < dispatch->waiting.count && uv_hrtime() < end_ns);
    tw_vec_shift(&dispatch->waiting, done);
}

bool tw_dispatch_awaits_commit(const tw_dispatch *dispatch, uint64_t tick) {
    size_t count = dispatch->obeyed.count;
    return count && dispatch->obeyed.items[count - 1].tick > tick;
}

void tw_dispatch_confirm(tw_dispatch *dispatch, tw_net *net, uint64_t saved_tick) {
    size_t done = 0;
    TW_EACH (order, &dispatch->obeyed) {
        if (order->tick > saved_tick) break;
        tw_net_answer(net, (tw_answer){order->seat, order->sequence, TW_DONE});
        done++;
    }
    if (!done) return;
    tw_vec_shift(&dispatch->obeyed, done);
    tw_net_send_answers(net);
}
