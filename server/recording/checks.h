/* Hashes of a game, an aspect at a time, so that a replay can say what has come out differently.
 * What is large is hashed less often, which keeps a tick's cost small. */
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
    uint32_t world; /* Its place in the realm. */
    uint64_t hash;
    uint64_t locator; /* Of entities: if only one differs, this tells which. */
} tw_check;

typedef TW_VEC(tw_check) tw_checks;

/* A zeroed one has every aspect due. */
typedef struct {
    TW_VEC(uint64_t) due_ticks; /* By world and aspect. */
    tw_buffer scratch;
} tw_checker;

void tw_checker_clear(tw_checker *checker);

/* After a step, replaces `checks` with those that are due. */
void tw_checker_take(tw_checker *checker, tw_game *game, tw_checks *checks);

/* Whether the game passes them all. If not, *what says how it differs. */
bool tw_checker_verify(tw_checker *checker, tw_game *game, const tw_checks *checks, tw_error *what);
