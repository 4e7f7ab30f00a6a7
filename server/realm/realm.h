/* What spans maps: the worlds in play, the players in them, their guilds and the backend's events.
 * Like a world, a realm has no I/O and no clock, and belongs to one thread. */
#pragma once
#include "realm/accounts.h"
#include "realm/bans.h"
#include "realm/changes.h"
#include "realm/journal.h"
#include "realm/roster.h"
#include "world/world.h"

typedef struct {
    tw_player_id id; /* From 1, and never another's. An account keeps its own. */
    tw_world *world;
    tw_avatar *avatar;
    tw_guild_id guild;
    uint64_t muted_until_tick;
    uint64_t chat_paid_tick; /* When it will have waited out all that it has said. */
    struct tw_trip *trip;    /* Where it is to go between steps, or NULL. One allocation. */

    tw_account *account; /* NULL for a guest. */
    tw_role role;
    tw_host host;        /* Where it last connected from. */
    tw_login_id login;   /* 0 if it cannot resume. */
    uint64_t leave_tick; /* When it is to leave, if it is away; or else 0. */
} tw_player;

/* A client that is to be disconnected, and has no player. */
typedef struct {
    tw_seat seat;
    enum tw_dismissal_cause {
        TW_DISMISSED_KICKED,
        TW_DISMISSED_FULL,
        TW_DISMISSED_REFUSED,
        TW_DISMISSED_UNAUTHORIZED,
        TW_DISMISSED_BANNED,
        TW_DISMISSED_REPLACED
    } cause;
    char text[sizeof(tw_error)];
} tw_dismissal;

/* What a cluster must be told of a login. A server on its own notes none. */
typedef struct {
    enum tw_passage_kind {
        TW_PASSAGE_MOVED, /* To `map`, on this node. */
        TW_PASSAGE_SENT,  /* To `map`, for whichever node runs that. Its client must follow. */
        TW_PASSAGE_QUIT,  /* It may not resume, though its body may stay a while. */
        TW_PASSAGE_LEFT,
    } kind;
    tw_player_id player;
    tw_login_id login;
    tw_role role;
    tw_seat seat;
    char *map; /* The realm's own copy, or NULL. */
} tw_passage;

/* Why a player's body is going from its map. */
typedef enum { TW_GOING_OUT, TW_GOING_NEARBY, TW_GOING_TO_NODE } tw_going;

typedef struct tw_instance tw_instance;
typedef struct tw_watcher tw_watcher;

enum { TW_MAX_SEATS = 1 << 21 }; /* A checkpoint with a higher seat is damaged. */

/* What a realm cannot do for itself. It is called only between steps. */
typedef struct {
    void *context;
    /* Adds to the realm a fresh copy of the map that `original` plays, with its rules. */
    tw_status (*open)(void *context, const tw_world *original, const tw_instance *instance,
                      tw_world **out, tw_error *err);
    /* Removes from the realm a world that has no players. */
    void (*close)(void *context, tw_world *world);
    /* Something has failed, and whoever asked for it is not waiting for an answer. */
    void (*complain)(void *context, const char *message);
    /* A player is about to leave its map, and still has its body. May be NULL. */
    void (*leaving)(void *context, const tw_player *player, tw_going going);
} tw_realm_host;

typedef struct {
    uint32_t max_instances;
    uint32_t chat_burst;          /* How many lines a player may say at once. */
    uint32_t chat_interval_ticks; /* How long it waits for each line after those. */
    uint32_t grace_ticks;         /* How long a player may be away. */
} tw_realm_config;

/* A zeroed realm is empty, and needs a host only for instances and for tw_travel_settle. It must
 * stay in place once it has a world. */
typedef struct {
    tw_realm_config config;
    tw_realm_host host;
    uint64_t tick;   /* These two are the caller's, and say when events happen. */
    int64_t time_ms; /* Since 1970 in UTC. */

    TW_VEC(tw_world *) worlds;
    TW_VEC(tw_player *) seats;    /* By seat index; NULL where nobody sits. */
    tw_table players;             /* By id, with those who are away. */
    tw_table logins, guest_names; /* Players, by tw_login_id and by tw_login_name_key. */
    tw_rolls guests;              /* The players that have no account. */
    tw_agenda absences;           /* By player id. */
    tw_player_id last_player_id;
    TW_VEC(tw_player_id) travellers; /* Those with a trip, in order of asking. Some may be gone. */
    TW_VEC(tw_dismissal) dismissals; /* The caller acts on these, and empties the list. */
    TW_VEC(tw_passage) passages;     /* Likewise, with tw_realm_forget_passages. */
    tw_roster roster;

    TW_VEC(tw_watcher *) watchers;
    tw_table watcher_at; /* By tw_login_id_of its seat. */

    TW_VEC(tw_instance *) instances; /* Oldest first. */
    tw_table instance_named;         /* By tw_name. */
    uint64_t last_instance_number;

    tw_accounts accounts;
    tw_bans bans;
    tw_guilds guilds;
    tw_changes changes;
    tw_journal journal;
    struct {
        uint64_t time_ns, errors;
    } scripts; /* Totals of all rules, for operators. Never saved, nor read by the game. */
    struct {
        uint64_t tick;
        tw_table lines; /* How many have been said in public on that tick, by map name. */
    } chat;
    struct {
        tw_table noted;
        TW_VEC(struct tw_mask_name) waiting;
    } masks; /* For api/masks.h, which only warns. Never saved, nor read by the game. */
} tw_realm;

void tw_realm_clear(tw_realm *realm);

/* Fails with TW_ERR_ARGUMENT if a map or an instance has that name. */
tw_status tw_realm_check_name(const tw_realm *realm, const char *name, tw_error *err);

/* Puts a world in play, as the last. Takes it over, even on failure. Maps' names must differ. */
tw_status tw_realm_add_world(tw_realm *realm, tw_world *world, tw_error *err);

/* Gives up a world, which must have no players, to the caller. Its watchers are dismissed. */
void tw_realm_remove_world(tw_realm *realm, tw_world *world);

/* `name` may be NULL if there is just one map besides instances. One that another node runs is not
 * found, and the error says where it is. */
tw_status tw_realm_find_world(const tw_realm *realm, const char *name, tw_world **out,
                              tw_error *err);

/* The world that a client may join by this name, or the first if that is "". No instance is one. */
tw_status tw_realm_find_entrance(const tw_realm *realm, const char *name, tw_world **out,
                                 tw_error *err);

/* The name of that, even if another node runs it; or NULL. It lasts until the game next changes. */
const char *tw_realm_entrance_name(const tw_realm *realm, const char *name);

/* Whether the map or instance is one of the cluster's that is not in play here. */
bool tw_realm_is_elsewhere(const tw_realm *realm, const char *name);

/* Copies in a player that has its avatar, and tells the rules and the backend. One that `returns`
 * was sent by a node: from the map `from`; or, if that is NULL, along with its own. */
tw_player *tw_realm_add_player(tw_realm *realm, const tw_player *player, bool returns,
                               const char *from);

/* Lists a player, which the realm then owns, by its id, seat, login, name and leave_tick. */
void tw_realm_enrol(tw_realm *realm, tw_player *player);

void tw_realm_leave(tw_realm *realm, tw_player *player);

/* Destroys a player that stays in the game, for the node that runs the map `to`. If that is NULL,
 * its own map is about to change nodes. */
void tw_realm_send(tw_realm *realm, tw_player *player, const char *to);

/* Copies the passage, if the realm is a node's. */
void tw_realm_note_passage(tw_realm *realm, tw_passage passage);
void tw_realm_forget_passages(tw_realm *realm);

/* The player leaves, and its client is dismissed. */
void tw_realm_kick(tw_realm *realm, tw_player *player, const char *text);
void tw_realm_dismiss(tw_realm *realm, tw_seat seat, enum tw_dismissal_cause cause,
                      const char *text);

/* Has the player give up its avatar for one in another world, and tells the rules of both. */
void tw_realm_reseat(tw_realm *realm, tw_player *player, tw_world *world, tw_avatar *avatar);

/* NULL if that occupant of the seat has gone. */
tw_player *tw_realm_seated(const tw_realm *realm, tw_seat seat);

/* NULL unless the account, which may be NULL, has a body in play. */
tw_player *tw_realm_player_of(const tw_realm *realm, const char *account);

tw_status tw_realm_find_player(const tw_realm *realm, uint64_t id, tw_player **out, tw_error *err);

typedef TW_VEC(tw_player *) tw_players;

/* The first `most` of the list below whose ids are above `after`. */
tw_players tw_realm_page_players(const tw_realm *realm, const tw_world *world, uint64_t after,
                                 size_t most);

/* The players of a world, or all of them if that is NULL, by id. The caller clears the list. */
tw_players tw_realm_players(const tw_realm *realm, const tw_world *world);

static inline tw_entity *tw_player_body(const tw_player *player) {
    return tw_avatar_entity(player->world, player->avatar);
}

/* Its body is in play, but it has no client, and so no seat. */
static inline bool tw_player_is_away(const tw_player *player) {
    return !player->avatar->seat.serial;
}

/* NULL for a guest. */
static inline const char *tw_player_account(const tw_player *player) {
    return player->account ? player->account->key : NULL;
}

/* Adds to the journal. `world` and `data` may be NULL. Fails if the event is too large. */
tw_status tw_realm_emit(tw_realm *realm, const tw_world *world, const char *type,
                        const json_t *data, tw_error *err);

/* The same for the engine's own events, which are small. Takes over `data`. */
void tw_realm_note(tw_realm *realm, const tw_world *world, const char *type, json_t *data);

/* The same, adding the player's id, name, account and guild to the object `data`, which may be
 * NULL. */
void tw_realm_note_player(tw_realm *realm, const tw_player *player, const char *type, json_t *data);

/* Notes the deaths of players that a world has had since the last call. Call it after each step; a
 * player's going does so too. */
void tw_realm_note_deaths(tw_realm *realm, tw_world *world);

/* Finding fails with TW_ERR_NOT_FOUND. Founding gives the guild that has the name, if one does. */
tw_status tw_realm_find_guild(const tw_realm *realm, const char *name, tw_guild_id *out,
                              tw_error *err);
tw_status tw_realm_found_guild(tw_realm *realm, const char *name, tw_guild_id *out, tw_error *err);
