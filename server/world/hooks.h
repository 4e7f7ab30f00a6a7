/* How a world tells its rules what has happened, and asks them what may. */
#pragma once
#include "base/arena.h"
#include "base/vec.h"
#include "world/types.h"

#include <jansson.h>
#include <stdbool.h>

typedef enum {
    TW_ON_LOAD,
    TW_ON_JOIN,
    TW_ON_LEAVE,
    TW_ON_ENTER,
    TW_ON_EXIT,
    TW_ON_ARRIVE,
    TW_ON_ACTION,
    TW_ON_DAMAGE,
    TW_ON_DEATH,
    TW_ON_RESPAWN,
    TW_ON_SPAWN,
    TW_ON_BREAK,
    TW_ON_REGROW,
    TW_ON_TIMER,
    TW_ON_MESSAGE,
    TW_ON_CHAT,
    TW_ON_ORDER,
    TW_ON_MARCH_END,
    TW_CAN_ACT, /* From here on they are asked, not told. */
    TW_CAN_ATTACK,
    TW_CAN_BREAK,
    TW_CAN_TRAVEL,
    TW_CAN_CHAT,
    TW_CAN_ORDER,
    TW_ADJUST_DAMAGE,
    TW_HOOK_COUNT
} tw_hook;

/* The hook's row says which members it uses. An id of 0, or NULL text, is left out. */
typedef struct {
    tw_hook hook;
    tw_entity_id entity, other;
    tw_player_id player;
    int64_t amount;
    const char *name;
    json_t *more; /* NULL, or an object of further keys. It is slower than the members above. */
} tw_happening;

/* One key of the table that a hook is given. */
typedef struct {
    const char *key, *type, *summary; /* The type is as LuaLS spells it. */
} tw_hook_key;

typedef struct {
    const char *name, *summary;
    tw_hook_key entity, other, player, amount, text; /* `text` is the happening's name. */
    tw_hook_key more[7];
} tw_hook_row;

extern const tw_hook_row tw_hook_rows[TW_HOOK_COUNT];

typedef struct {
    bool refused;
    int64_t amount;  /* The happening's, unless the rules have adjusted it. */
    char reason[96]; /* Plain text for the player, if the rules gave any. */
} tw_verdict;

/* The rules, as a world knows them. Zeroed, there are none. */
typedef struct {
    uint32_t wanted; /* A bit for each hook. */
    void *context;
    /* Runs first in each step. */
    void (*begin_tick)(void *context);
    /* False if the rules have used up this tick, and the happening must wait for the next. */
    bool (*tell)(void *context, const tw_happening *happening);
    /* Changes nothing in the world. */
    void (*ask)(void *context, const tw_happening *happening, tw_verdict *verdict);
} tw_referee;

typedef struct {
    tw_referee referee;
    TW_VEC(tw_happening) waiting; /* These own their `name` and `more`. */
    uint64_t dropped;             /* Because TW_HOOKS_MAX_WAITING were waiting already. */
} tw_hooks;

_Static_assert(TW_HOOK_COUNT <= 32, "each hook has a bit");

enum { TW_HOOKS_MAX_WAITING = 1 << 18 };

/* Lets a caller skip working out a happening that nobody would hear of. */
static inline bool tw_hooks_want(const tw_hooks *hooks, tw_hook hook) {
    return hooks->referee.wanted >> hook & 1;
}

/* Queues the happening, so the caller need fear no change. Copies `name`, and takes over `more`. */
void tw_hooks_tell(tw_hooks *hooks, tw_happening happening);

/* Asks at once. With no such hook, nothing is refused. Takes over `more`. */
tw_verdict tw_hooks_ask(const tw_hooks *hooks, tw_happening happening);

/* Tells the rules of all that is waiting, and of what that leads to. */
void tw_hooks_run(tw_hooks *hooks);

void tw_hooks_clear(tw_hooks *hooks);
