#include "world/combat/combat.h"

#include "world/combat/health.h"
#include "world/combat/projectile.h"

/* For the orders of one step, in the units of tw_combat.work: under 10 ms. It takes several hundred
 * actions in a dense crowd to spend it. */
enum { WORK_PER_TICK = 1 << 18, ORDER_WORK = 32, SIDES_TO_A_BUDGET = 4 };

void tw_combat_order(tw_world *world, tw_avatar *avatar, const tw_action *action) {
    tw_entity *actor = tw_avatar_entity(world, avatar);
    tw_fighter *fighter = actor->fighter;
    if (!fighter || fighter->orders == TW_MAX_ORDERS) {
        tw_post_result(world, avatar,
                       &(tw_result){action->sequence, fighter ? TW_TOO_FAST : TW_NO_SUCH_ABILITY});
        return;
    }
    fighter->orders++;
    tw_vec_push(&world->combat->orders, (tw_order){actor->id, *action});
}

void tw_combat_drop_orders(tw_world *world, tw_avatar *avatar) {
    const tw_entity *actor = tw_avatar_entity(world, avatar);
    if (!actor->fighter || !actor->fighter->orders) return;
    size_t kept = 0;
    TW_EACH (order, &world->combat->orders) {
        if (order->actor == actor->id)
            tw_post_result(world, avatar, &(tw_result){order->action.sequence, TW_STALE});
        else
            world->combat->orders.items[kept++] = *order;
    }
    world->combat->orders.count = kept;
    actor->fighter->orders = 0;
}

/* What cannot be seen must hold up nobody else. So the hidden have a budget of their own, and under
 * fog so has each side. */
static tw_audience payer_for(const tw_world *world, const tw_entity *actor) {
    if (world->config.fog) return tw_entity_side(actor);
    return actor->audience == TW_EVERYONE ? TW_EVERYONE : TW_NOBODY;
}

/* Oldest first. */
static void obey_orders(tw_world *world) {
    tw_combat *combat = world->combat;
    tw_table spent = {0};
    uint32_t budget = world->config.fog ? WORK_PER_TICK / SIDES_TO_A_BUDGET : WORK_PER_TICK;
    size_t kept = 0;
    TW_EACH (order, &combat->orders) {
        tw_entity *actor = tw_entity_get(world, order->actor);
        if (!actor) continue;
        tw_audience payer = payer_for(world, actor);
        uint32_t work = tw_table_get_number(&spent, payer);
        if (work >= budget) {
            combat->orders.items[kept++] = *order;
            continue;
        }
        actor->fighter->orders--;
        combat->work = ORDER_WORK;
        tw_result result = tw_combat_act(world, actor, &order->action);
        tw_post_result(world, actor->avatar, &result);
        tw_table_put_number(&spent, payer, work + (uint32_t)TW_MIN(combat->work, budget));
    }
    tw_table_clear(&spent);
    combat->orders.count = kept;
}

void tw_combat_step(tw_world *world) {
    if (!world->combat) return;
    tw_health_step(world);
    obey_orders(world);
    tw_projectile_step(world);
}

const tw_fallen *tw_combat_take_fallen(tw_world *world, size_t *count) {
    *count = 0;
    if (!world->combat) return NULL;
    *count = world->combat->fallen.count;
    world->combat->fallen.count = 0;
    return world->combat->fallen.items;
}

void tw_combat_clear(tw_world *world) {
    tw_combat *combat = world->combat;
    if (!combat) return;
    tw_agenda_clear(&combat->agenda);
    tw_vec_clear(&combat->orders);
    tw_vec_clear(&combat->projectiles);
    tw_vec_clear(&combat->fallen);
    tw_vec_clear(&combat->candidates);
    free(combat);
    world->combat = NULL;
}
