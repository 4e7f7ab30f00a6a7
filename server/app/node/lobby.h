/* Where a node's clients wait while they have no player: those that are logging in, and those whose
 * players are on their way to another node. Each is looked up in the database, and then admitted,
 * redirected or refused. Players whose clients do not come are let in the same way, to be away. */
#pragma once
#include "app/node/parts.h"
#include "net/event.h"

typedef struct tw_lobby tw_lobby;

/* The node must have a session. The lobby is good for as long as that. */
tw_status tw_lobby_create(tw_server *server, tw_lobby **out, tw_error *err);

/* Tells those who wait to try another node. The store must not be polled after this. */
void tw_lobby_destroy(tw_lobby *lobby);

/* Whether the event is a join, which it takes, or is from a client that is waiting. */
bool tw_lobby_take(tw_lobby *lobby, const tw_event *event);

/* Each as in tw_part. */
void tw_lobby_tend(tw_lobby *lobby);
void tw_lobby_add_to(tw_lobby *lobby, tw_commit *commit);
void tw_lobby_note_written(tw_lobby *lobby);
void tw_lobby_note_survey(tw_lobby *lobby);
void tw_lobby_note_opened(tw_lobby *lobby, const char *map);

/* Whether a client whose player has been sent on has yet to be told where to. */
bool tw_lobby_is_seeing_off(const tw_lobby *lobby);
