#include "world/hooks.h"

#define ENTITY(key, summary)                                                                       \
    { key, "integer", summary }
#define MAYBE(key, summary)                                                                        \
    { key, "integer?", summary }
#define PLAYER .player = {"player", "integer", "The player."}
#define BODY .entity = ENTITY("entity", "The player's body, or its commander.")
#define ACCOUNT                                                                                    \
    { "account", "string?", "Its ticket's `sub`. A guest has none." }
#define HANDOVER                                                                                   \
    { "handover", "boolean?", "True if the map is only changing nodes, and the player with it." }
#define MOVER                                                                                      \
    .entity = ENTITY("entity", "The body."), .player = MAYBE("player", "Its player, if it is "     \
                                                                       "one.")
#define REGION                                                                                     \
    .other = ENTITY("region", "The region or trigger."), .text = {"name", "string", "Its name."}
#define ABILITY .text = {"ability", "string?", "The ability used, if one was."}
#define BLOW                                                                                       \
    .entity = ENTITY("target", "Who is hit."), .other = MAYBE("attacker", "By whom."),             \
    .player = MAYBE("player", "The attacker's owner."), ABILITY
#define CELL                                                                                       \
    {"x", "integer", "The cell's column."}, {"y", "integer", "Its row."}, {                        \
        "layer", "string", "Its layer."                                                            \
    }
#define TERRAIN .text = {"terrain", "string", "The terrain's name."}
#define SPEECH                                                                                     \
    PLAYER, BODY, .text = {"text", "string", "What is said."},                                     \
                  .more = {{"scope", "\"local\"|\"guild\"|\"map\"", "To whom."}}
#define ACTION                                                                                     \
    .entity = ENTITY("entity", "Who acts."), .other = MAYBE("target", "On whom."),                 \
    .player = MAYBE("player", "The actor's owner."), ABILITY
#define ORDER                                                                                      \
    PLAYER,                                                                                        \
        .entity = ENTITY("entity", "Which of its entities is ordered."),                           \
        .other = MAYBE("target", "An entity that the player can see, if it named one."),           \
        .text = {"purpose", "string", "Whatever the client sent, or empty."},                      \
        .more = {{"command", "\"march\"|\"recall\"|\"halt\"|\"rules\"", "What it is to do."},      \
                 {"x", "integer?", "The column of the cell that was named, or of the target's."},  \
                 {"y", "integer?", "Its row."}}

const tw_hook_row tw_hook_rows[TW_HOOK_COUNT] = {
    [TW_ON_LOAD] = {"load", "The map has started, or its rules have been reloaded.",
                    .more = {{"first", "boolean", "True on a fresh map, with an empty state."},
                             {"map", "string", "This map's name."},
                             {"data", "any", "What an instance was made with."}}},
    [TW_ON_JOIN] = {"join", "A player has come to this map.", PLAYER, BODY,
                    .text = {"name", "string", "The player's name."},
                    .more = {{"from", "string?", "The map that it has left, if any."},
                             ACCOUNT,
                             {"role", "string?", "`admin`, if it is one."},
                             HANDOVER}},
    [TW_ON_LEAVE] = {"leave", "A player has gone from this map, and its body is no more.", PLAYER,
                     BODY, .text = {"name", "string", "The player's name."},
                     .more = {{"to", "string?", "The map that it has gone to, if any."},
                              {"guild", "string?", "Its guild."},
                              {"x", "number", "Where it was."},
                              {"y", "number", "Likewise."},
                              {"fields", "table<string, any>", "Its body's fields."},
                              ACCOUNT,
                              HANDOVER}},
    [TW_ON_ENTER] = {"enter", "A body has come into a region or trigger.", MOVER, REGION},
    [TW_ON_EXIT] = {"exit", "A body has left a region or trigger, or either is gone.", MOVER,
                    REGION},
    [TW_ON_ARRIVE] = {"arrive", "A body that was sent somewhere has got there, or cannot.", MOVER,
                      .text = {"outcome", "string", "`arrived`, or why not."}},
    [TW_ON_ACTION] = {"action", "An ability has been used.", ACTION,
                      .more = {{"x", "number", "Where it was aimed."},
                               {"y", "number", "Likewise."}}},
    [TW_ON_DAMAGE] = {"damage", "An entity has lost health.", BLOW,
                      .amount = {"amount", "integer", "How much."}},
    [TW_ON_DEATH] = {"death", "An entity has died. Its body is still there.", BLOW,
                     .more = {{"kind", "string", "The target's kind."},
                              {"guild", "string?", "The attacker's guild."},
                              {"players", "{player: integer, damage: integer}[]",
                               "Who did the damage, most first."},
                              {"guilds", "{guild: string, damage: integer}[]", "Likewise."}}},
    [TW_ON_RESPAWN] = {"respawn", "A dead entity is back.", MOVER},
    [TW_ON_SPAWN] = {"spawn", "A spawner has made an entity.", ENTITY("entity", "The new entity."),
                     ENTITY("spawner", "The spawner."), .text = {"kind", "string", "Its prefab."}},
    [TW_ON_BREAK] = {"broken", "A cell of terrain has been destroyed.",
                     .other = MAYBE("attacker", "By whom."),
                     .player = MAYBE("player", "The attacker's owner."), TERRAIN, .more = {CELL}},
    [TW_ON_REGROW] = {"regrown", "A cell of terrain has grown back.", TERRAIN, .more = {CELL}},
    [TW_ON_TIMER] =
        {"timer", "A timer is due, and `tw.timers` has no handler of its name.",
         .text = {"name", "string", "The handler's name."},
         .more = {{"data", "any", "What the timer was given."},
                  {"id", "string", "The timer."},
                  {"due", "number?",
                   "When it fell due, in seconds since 1970, if it goes by the calendar."}}},
    [TW_ON_MESSAGE] = {"message",
                       "A client has sent a custom message, and `tw.messages` has no handler of "
                       "its name.",
                       PLAYER, BODY, .text = {"name", "string", "The message's name."},
                       .more = {{"data", "any", "Whatever the client sent. Trust none of it."}}},
    [TW_ON_CHAT] = {"chat", "A player has spoken.", SPEECH},
    [TW_ON_ORDER] = {"order", "A player's order has been obeyed.", ORDER},
    [TW_ON_MARCH_END] = {"march_end", "An entity is no longer on the march.",
                         .entity = ENTITY("entity", "Who marched."),
                         .other = MAYBE("target", "The entity that it was sent to, if any."),
                         .player = MAYBE("player", "Its owner, who may be offline."),
                         .text = {"outcome", "\"arrived\"|\"returned\"|\"blocked\"|\"halted\"",
                                  "How the march ended."},
                         .more = {{"x", "integer", "The column of the cell where it now stands."},
                                  {"y", "integer", "Its row."},
                                  {"purpose", "string", "What the march was given, or empty."}}},
    [TW_CAN_ACT] = {"can_act", "May the entity use this ability?", ACTION},
    [TW_CAN_ATTACK] = {"can_attack", "May this harmful ability hit this target?", BLOW},
    [TW_CAN_BREAK] = {"can_break", "May this cell of terrain be damaged?",
                      .other = MAYBE("attacker", "By whom."),
                      .player = MAYBE("player", "The attacker's owner."), TERRAIN, .more = {CELL}},
    [TW_CAN_TRAVEL] = {"can_travel", "May the body go through this portal?", MOVER, REGION},
    [TW_CAN_CHAT] = {"can_chat", "May the player say this?", SPEECH},
    [TW_CAN_ORDER] = {"can_order", "May the player give this order?", ORDER},
    [TW_ADJUST_DAMAGE] = {"adjust_damage", "Return the damage to do in place of `amount`.", BLOW,
                          .amount = {"amount", "integer", "The ability's damage."}},
};

static void release(tw_happening *happening) {
    free((char *)happening->name);
    json_decref(happening->more);
}

void tw_hooks_tell(tw_hooks *hooks, tw_happening happening) {
    bool wanted = tw_hooks_want(hooks, happening.hook);
    if (!wanted || hooks->waiting.count >= TW_HOOKS_MAX_WAITING) {
        hooks->dropped += wanted;
        json_decref(happening.more);
        return;
    }
    if (happening.name) happening.name = tw_strdup(happening.name);
    tw_vec_push(&hooks->waiting, happening);
}

tw_verdict tw_hooks_ask(const tw_hooks *hooks, tw_happening happening) {
    tw_verdict verdict = {.amount = happening.amount};
    if (tw_hooks_want(hooks, happening.hook))
        hooks->referee.ask(hooks->referee.context, &happening, &verdict);
    json_decref(happening.more);
    return verdict;
}

void tw_hooks_run(tw_hooks *hooks) {
    size_t done = 0;
    for (; done < hooks->waiting.count; done++) {
        tw_happening next = hooks->waiting.items[done]; /* The rules may make the list grow. */
        if (tw_hooks_want(hooks, next.hook) && !hooks->referee.tell(hooks->referee.context, &next))
            break;
        release(&next);
    }
    tw_vec_shift(&hooks->waiting, done);
}

void tw_hooks_clear(tw_hooks *hooks) {
    TW_EACH (happening, &hooks->waiting) release(happening);
    tw_vec_clear(&hooks->waiting);
}
