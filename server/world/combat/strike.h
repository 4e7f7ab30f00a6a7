/* One use of an ability as it lands: whom it may hit, whom it does, and what that does to them. */
#pragma once
#include "world/combat/fighter.h"

typedef struct {
    tw_world *world;
    tw_entity *actor;
    const tw_ability *ability;
    /* Who knows of it. Unless that is everyone, it touches only what is hidden among them. */
    tw_audience audience;
    uint64_t tick; /* Targets are where they were then. */
    uint32_t hits; /* So far. */
    int64_t damage;
} tw_strike;

/* Whether the ability is meant for one that stands so to the actor. */
bool tw_strike_suits(const tw_strike *strike, const tw_entity *target);

/* Whether the target is there to be hit, and neither hiding nor fog keeps it from the actor. Fog
 * does not blind the wild, who are on no side. */
bool tw_strike_knows(const tw_strike *strike, const tw_entity *target);

/* Both, and all else but where the target is and what the rules say. */
bool tw_strike_can_touch(const tw_strike *strike, const tw_entity *target);

/* Asks the rules, if the ability is harmful. */
tw_verdict tw_strike_ask(const tw_strike *strike, const tw_entity *target);

/* Gives an entity a rank, least first; or returns false if it is out of the question. */
typedef bool tw_ranking(const tw_strike *strike, const tw_entity *entity, const void *context,
                        uint64_t *rank);

/* The first in rank of the entities in `box` that the strike can touch, that can be seen from
 * `from`, and that the rules allow; or NULL. */
tw_entity *tw_strike_first(const tw_strike *strike, tw_rect box, tw_point from, tw_ranking *ranking,
                           const void *context);

typedef struct {
    tw_point from;   /* Those hit can be seen from here, and are knocked away from it. */
    tw_point centre; /* They are within `reach` of here. */
    int32_t reach;
    tw_point facing;  /* Unless this is zero, they are in the half of that circle that it is in. */
    tw_point focus;   /* The nearest to this come first, */
    tw_entity *first; /* after this one, if any, which has passed every check already. */
} tw_sweep;

/* Hits as many as the ability may. */
void tw_strike_sweep(tw_strike *strike, const tw_sweep *sweep);

/* Likewise around a point, within the ability's radius; and damages the terrain there. */
void tw_strike_burst(tw_strike *strike, tw_point at, tw_entity *first);

/* Hits one, knocking it along `away`. */
void tw_strike_hit(tw_strike *strike, tw_entity *target, tw_point away);

void tw_strike_terrain(tw_strike *strike, tw_point at, int32_t radius);

/* Shows it to those of its audience who are near `place`. */
void tw_strike_show(const tw_strike *strike, tw_point place, tw_deed deed);
