/* Hashes of a game, an aspect at a time, so that a replay can say what has come out differently.
 * What is large is hashed less often, and what is very large only in an audit, which keeps a tick's
 * cost small. */
#pragma once
#include "game/game.h"

/* Causes come before their usual effects, since only the first difference is reported. */
typedef enum {
    TW_ASPECT_BODIES,
    TW_ASPECT_ENTITIES,
    TW_ASPECT_RULES,
    TW_ASPECT_TIMERS,
    TW_ASPECT_TILES,
    TW_ASPECT_REST,
    TW_ASPECT_REALM, /* From here on they are no one world's. */
    TW_ASPECT_PLAYERS,
    TW_ASPECT_EVENTS,
    TW_ASPECT_COUNT
} tw_aspect;

typedef struct {
    tw_aspect aspect;
    uint32_t world;        /* Its place in the realm. */
    uint32_t first, count; /* Of entities: the indexes that it covers. */
    uint64_t hash;
    uint64_t locator; /* Of entities: if only one differs, this tells which. */
} tw_check;

typedef TW_VEC(tw_check) tw_checks;

typedef struct {
    uint64_t due_tick;
    bool is_light;       /* It was small when it was last hashed. */
    uint32_t next_index; /* Of entities. */
} tw_check_turn;

/* A zeroed one has every aspect due. */
typedef struct {
    TW_VEC(tw_check_turn) turns; /* By world and aspect. */
    bool leaves_out;             /* It has met an aspect that is too large for it. */
    tw_buffer scratch;
} tw_checker;

void tw_checker_clear(tw_checker *checker);

/* After a step, replaces `checks` with those that are due. */
void tw_checker_take(tw_checker *checker, tw_game *game, tw_checks *checks);

/* Between steps, replaces `checks` with those of everything, in a time that grows with the game. */
void tw_checker_audit(tw_checker *checker, tw_game *game, tw_checks *checks);

/* Whether the game passes them all. If not, *what says how it differs. */
bool tw_checker_verify(tw_checker *checker, tw_game *game, const tw_checks *checks, tw_error *what);
