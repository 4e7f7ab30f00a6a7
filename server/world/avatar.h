/* A client's presence in a world: its body, its inputs that are not yet due, and what it sees. */
#pragma once
#include "base/vec.h"
#include "world/entity.h"
#include "world/interest.h"

typedef struct {
    uint64_t tick;
    uint32_t sequence, epoch;
    tw_point heading;
    bool jump;
} tw_input;

struct tw_avatar {
    tw_seat seat;
    uint32_t entity_index;

    /* What the client is to be told of this tick, until the changes are forgotten. */
    struct tw_news {
        bool reset, ack, check;
        uint32_t first_swap, swap_count; /* Among the world's swaps. */
    } news;

    TW_VEC(tw_input) inputs; /* By tick, and at most one for each. */
    tw_interest interest;
    uint32_t sequence; /* Of the last input applied. */
    uint32_t epoch;    /* Counts teleports. */
    size_t index;      /* Among the world's avatars. */
};

/* Spawns `def` at the map's spawn, whatever its position. The world owns the result. */
tw_status tw_avatar_create(tw_world *world, tw_seat seat, const tw_entity_def *def, tw_avatar **out,
                           tw_error *err);
void tw_avatar_destroy(tw_world *world, tw_avatar *avatar);

tw_entity *tw_avatar_entity(const tw_world *world, const tw_avatar *avatar);

/* Queues an input for its tick, or for the next if that has passed, or for the furthest allowed.
 * It is never put before an earlier input, and replaces one for the same tick, but for its jump. */
void tw_avatar_input(const tw_world *world, tw_avatar *avatar, tw_input input);

/* Stops the body and drops its waiting inputs. */
void tw_avatar_halt(tw_world *world, tw_avatar *avatar);

/* Also halts the avatar, and makes void all inputs sent before its client learns of this. */
tw_status tw_avatar_teleport(tw_world *world, tw_avatar *avatar, tw_point position, tw_error *err);

/* Has the client drop its mirror, and be sent everything afresh. */
void tw_avatar_resync(tw_world *world, tw_avatar *avatar);

void tw_avatar_request_check(tw_avatar *avatar);

/* The two parts of a step: before bodies move, and after. */
void tw_avatar_apply_inputs(tw_world *world);
void tw_avatar_update_interests(tw_world *world);
