/* What a client has been told of the game, as against the map and what is on it. */
#pragma once
#include "wire.h"

/* Each is NULL until the client has joined, and lasts until the next message. */
typedef struct {
    Tileward__Abilities *abilities;
    Tileward__Player *player;
    Tileward__Standing *standing;
    Tileward__Weather *weather;
    Tileward__Rights *rights; /* Stays NULL for one that has none. */
} tw_briefing;

void tw_briefing_clear(tw_briefing *briefing);
void tw_briefing_take(tw_briefing *briefing, const Tileward__Glance *message);

/* NULL if no ability has that number. */
const Tileward__Ability *tw_briefing_ability(const tw_briefing *briefing, uint32_t number);

/* How the player stands to the members of a guild, or to the players in none if that is 0. */
Tileward__Relation tw_briefing_relation(const tw_briefing *briefing, uint32_t guild);
