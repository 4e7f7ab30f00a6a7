/* A client's presence in a world: its body, its inputs that are not yet due, and what it sees.
 *
 * A commander is a player with no body. Its entity bears its name, guild and fields, and is
 * withdrawn; its position is the camera's. A watcher has no entity at all. */
#pragma once
#include "base/vec.h"
#include "world/camera.h"
#include "world/entity.h"
#include "world/interest.h"
#include "world/prefab.h"

/* The most ticks over which players take turns to start afresh. */
enum { TW_AVATAR_MOST_TURNS = 64 };

typedef struct {
    uint64_t tick;
    uint32_t sequence, epoch;
    tw_point heading;
    bool jump;
    bool has_destination; /* The body finds its own way there, and `heading` is ignored. */
    tw_point destination;
} tw_input;

struct tw_avatar {
    tw_seat seat;
    uint32_t entity_index; /* A watcher's is 0, that of an entity which is all zeros. */

    /* What the client is to be told of this tick, until the changes are forgotten. */
    struct tw_avatar_news {
        bool reset, ack, check, view, overview;
        bool rights, put;                /* Only with `view`. The rules have moved the camera. */
        bool holdings;                   /* Those in `reheld` have changed. */
        uint32_t post;                   /* For the post module. */
        uint32_t first_swap, swap_count; /* Among the world's swaps. */
    } news;

    uint64_t resync_tick;    /* Unless it is 0, it starts afresh then. */
    TW_VEC(tw_input) inputs; /* By tick, and at most one for each. */
    bool commander;
    bool may_roam;      /* The rules have given it a free camera. */
    bool view_is_stale; /* The camera has moved since the client was last told where it is. */
    bool has_overview;  /* It has asked for that since it last started afresh. */
    tw_camera camera;
    tw_interest interest;
    tw_rights rights;            /* The caller's to set. A client learns of them with a reset. */
    uint32_t sequence;           /* Of the last input applied. */
    uint32_t epoch;              /* Counts teleports. */
    uint32_t quirks;             /* See quirks.h. */
    uint64_t next_view_tick;     /* From when a stale view is worth a frame. */
    uint64_t first_load_tick;    /* Until then it is given no chunk. */
    TW_VEC(tw_entity_id) reheld; /* For the holdings module. */
    size_t index;                /* Among the world's avatars, or its watchers. */
};

/* Spawns a body of the players' prefab, which `placement` must give an owner. That is at the map's
 * spawn unless `placed`, and else as near as there is room. A commander's camera starts there
 * instead. The world owns the result. */
tw_status tw_avatar_create(tw_world *world, tw_seat seat, tw_placement placement, bool placed,
                           tw_avatar **out, tw_error *err);

/* One with no body and no seat, which sees only what is public and leaves no trace. It takes no
 * inputs, and its camera must be free. */
tw_avatar *tw_avatar_create_watcher(tw_world *world, tw_camera camera);

void tw_avatar_destroy(tw_world *world, tw_avatar *avatar);

static inline bool tw_avatar_is_player(const tw_avatar *avatar) {
    return avatar->entity_index != 0;
}

static inline bool tw_avatar_has_body(const tw_avatar *avatar) {
    return tw_avatar_is_player(avatar) && !avatar->commander;
}

/* For archives: makes a body, whose owner has no avatar, that of a newly allocated one. */
void tw_avatar_attach(tw_world *world, tw_entity *entity, tw_avatar *avatar, tw_seat seat);

/* NULL if the player is not in this world. */
tw_avatar *tw_avatar_of(const tw_world *world, tw_player_id player);

tw_entity *tw_avatar_entity(const tw_world *world, const tw_avatar *avatar);

/* Has the avatar see what its guild does or, if it has none, what it alone may. */
void tw_avatar_review_audience(const tw_world *world, tw_avatar *avatar);

/* Queues an input for its tick, or for the next if that has passed, or for the furthest allowed.
 * It is never put before an earlier input, and replaces one for the same tick, but for its jump. */
void tw_avatar_input(tw_world *world, tw_avatar *avatar, tw_input input);

/* Stops the body and drops its waiting inputs. */
void tw_avatar_halt(tw_world *world, tw_avatar *avatar);

/* Has the client drop its mirror, and be sent everything afresh. */
void tw_avatar_resync(tw_world *world, tw_avatar *avatar);

/* The same for players whose mirrors are exact, and lack only something that is drawn. If they are
 * many they take turns, and each plays on until its own. */
void tw_avatar_resync_in_turn(tw_world *world, tw_avatar *const *players, size_t count);

/* When all players are to start afresh, has them take turns to get their chunks, if they are many.
 */
void tw_avatar_stagger_loads(tw_world *world);

void tw_avatar_request_check(tw_avatar *avatar);
void tw_avatar_request_overview(tw_avatar *avatar);

/* The two parts of a step: before bodies move, and after. */
void tw_avatar_apply_inputs(tw_world *world);
void tw_avatar_update_interests(tw_world *world);
