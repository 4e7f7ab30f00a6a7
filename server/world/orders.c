#include "world/orders.h"

#include "base/text.h"
#include "world/fog/fog.h"
#include "world/march/march.h"

/* Sets the cell to the target's. One that is unseen must be answered just as one that is not there.
 */
static bool find_target(tw_world *world, const tw_entity *player, tw_unit_order *order) {
    const tw_entity *target = tw_entity_get(world, order->target);
    if (!target || (target->avatar && target->avatar->commander) ||
        !tw_fog_sees_entity(world, tw_entity_side(player), target))
        return false;
    order->has_cell = true;
    order->cell = tw_grid_cell_at(&world->map->grid, tw_march_position(world, target));
    return true;
}

static tw_outcome invalid(tw_error *why, const char *reason) {
    tw_error_set(why, (tw_place){0}, "%s", reason);
    return TW_INVALID;
}

/* The rules are asked only of orders that make sense. */
static tw_outcome check(tw_world *world, const tw_entity *player, const tw_entity *unit,
                        tw_unit_order *order, tw_error *why) {
    if (!unit || unit->owner != player->owner || unit == player) return TW_NOT_YOURS;
    if (order->target && !find_target(world, player, order)) return TW_NO_TARGET;
    if (order->has_cell && !tw_rect_contains(world->map->cells, order->cell))
        return invalid(why, "that cell is off the map");
    if (order->command == TW_COMMAND_RULES) return TW_DONE;
    if (unit->status & TW_STATUS_DEAD) return TW_DEAD;
    if (order->command != TW_COMMAND_MARCH)
        return unit->march ? TW_DONE : invalid(why, "it is not on the march");
    if (!order->has_cell) return invalid(why, "a march needs a cell or a target");
    if (unit->status & TW_STATUS_FIXED || !unit->body.speed) return invalid(why, "it cannot move");
    return TW_DONE;
}

static tw_happening happening_of(tw_hook hook, tw_player_id player, const tw_unit_order *order) {
    static const char *const commands[] = {"rules", "march", "recall", "halt"};
    json_t *more = order->has_cell ? json_pack("{s:i, s:i}", "x", order->cell.x, "y", order->cell.y)
                                   : json_object();
    json_object_set_new(more, "command", json_string(commands[order->command]));
    return (tw_happening){hook,   order->entity,          order->target,
                          player, .name = order->purpose, .more = more};
}

static tw_status move(tw_world *world, tw_entity *unit, const tw_unit_order *order, tw_error *err) {
    switch (order->command) {
    case TW_COMMAND_MARCH:
        return tw_march_start(world, unit,
                              &(tw_march_order){order->cell, order->target, order->purpose}, err);
    case TW_COMMAND_RECALL: return tw_march_recall(world, unit, err);
    case TW_COMMAND_HALT: return tw_march_halt(world, unit, err);
    default: return TW_OK;
    }
}

static tw_outcome obey(tw_world *world, const tw_entity *player, tw_unit_order order,
                       tw_error *why) {
    tw_entity *unit = tw_entity_get(world, order.entity);
    tw_player_id owner = player->owner;
    tw_outcome outcome = check(world, player, unit, &order, why);
    if (outcome != TW_DONE) return outcome;
    tw_verdict verdict = tw_hooks_ask(&world->hooks, happening_of(TW_CAN_ORDER, owner, &order));
    if (verdict.refused) {
        tw_error_set(why, (tw_place){0}, "%s", verdict.reason);
        return TW_VETOED;
    }
    tw_status status = move(world, unit, &order, why);
    if (status != TW_OK) return status == TW_ERR_BLOCKED ? TW_NO_WAY : TW_INVALID;
    tw_hooks_tell(&world->hooks, happening_of(TW_ON_ORDER, owner, &order));
    return TW_DONE;
}

tw_outcome tw_orders_give(tw_world *world, tw_avatar *avatar, const tw_unit_order *order) {
    tw_error why = {0};
    tw_outcome outcome = obey(world, tw_avatar_entity(world, avatar), *order, &why);
    if (outcome != TW_DONE)
        tw_post_result(world, avatar,
                       &(tw_result){order->sequence, outcome, .reason = why.message});
    return outcome;
}

void tw_unit_order_archive(tw_archive *archive, tw_unit_order *order) {
    TW_ARCHIVE(archive, 1, order->sequence);
    TW_ARCHIVE_WITHIN(archive, 2, order->command, TW_COMMAND_RULES, TW_COMMAND_HALT);
    TW_ARCHIVE(archive, 3, order->entity);
    TW_ARCHIVE(archive, 4, order->target);
    TW_ARCHIVE(archive, 5, order->has_cell);
    TW_ARCHIVE_WITHIN(archive, 6, order->cell.x, INT32_MIN, INT32_MAX);
    TW_ARCHIVE_WITHIN(archive, 7, order->cell.y, INT32_MIN, INT32_MAX);
    tw_keep_text(archive, 8, &order->purpose);
    tw_archive_require(archive,
                       order->purpose && strlen(order->purpose) <= TW_MARCH_MAX_PURPOSE_BYTES &&
                           tw_text_is_plain(order->purpose),
                       "an order's purpose is not a short, plain line");
}
