/* A Tileward client that does no I/O and reads no clock. The game gives it the bytes that arrive
 * and the time, in microseconds on any steady clock, and sends the bytes that it makes.
 *
 * Use a client from one thread at a time. Positions are in units, 256 to the shorter side of a
 * cell, with y pointing down. Texts are UTF-8, and those that the library gives are never NULL and
 * last until the next tileward_receive. If memory runs out, the program is aborted. */
#ifndef TILEWARD_H
#define TILEWARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tileward_client tileward_client;

typedef struct {
    int32_t x, y;
} tileward_point;

typedef struct {
    int32_t x, y, width, height;
} tileward_area;

/* The enums have the numbers that tileward.proto gives them. */
typedef enum { TILEWARD_PLAYER, TILEWARD_WATCHER, TILEWARD_ADMIN } tileward_role;
typedef enum { TILEWARD_LOCAL, TILEWARD_GUILD, TILEWARD_MAP } tileward_scope;
typedef enum { TILEWARD_NEUTRAL, TILEWARD_ALLY, TILEWARD_ENEMY } tileward_relation;
typedef enum { TILEWARD_RULES, TILEWARD_MARCH, TILEWARD_RECALL, TILEWARD_HALT } tileward_verb;

typedef enum {
    TILEWARD_ORTHOGONAL,
    TILEWARD_ISOMETRIC,
    TILEWARD_STAGGERED,
    TILEWARD_HEXAGONAL
} tileward_orientation;

typedef enum {
    TILEWARD_DONE,
    TILEWARD_NO_SUCH_ABILITY,
    TILEWARD_COOLING_DOWN,
    TILEWARD_NO_TARGET,
    TILEWARD_OUT_OF_RANGE,
    TILEWARD_OUT_OF_SIGHT,
    TILEWARD_WRONG_RELATION,
    TILEWARD_STUNNED,
    TILEWARD_DEAD,
    TILEWARD_VETOED,
    TILEWARD_TOO_FAST,
    TILEWARD_NO_WAY,
    TILEWARD_NO_GUILD,
    TILEWARD_STALE,
    TILEWARD_INVALID,
    TILEWARD_CANCELLED,
    TILEWARD_NOT_YOURS
} tileward_outcome;

/* Bits of an entity's status. */
enum {
    TILEWARD_IS_FIXED = 1,
    TILEWARD_IS_HIDDEN = 2,
    TILEWARD_IS_DEAD = 4,
    TILEWARD_IS_STUNNED = 8,
    TILEWARD_IS_SLOWED = 16,
    TILEWARD_IS_SOLID = 32
};

typedef struct {
    uint64_t id;
    const char *name, *kind;       /* A player's kind is "". */
    tileward_point position, size; /* Its centre, on the last tick that the server has sent. */
    uint32_t health, max_health;   /* Both 0 if it cannot be hurt. */
    uint32_t status, guild;
    const char *guild_name;
    tileward_relation relation; /* Of the player to its guild. */
    /* Its fields for everyone, for its guild and for its owner. Each is a JSON object, or "". */
    const char *fields, *guild_fields, *owner_fields;
    bool marching;
} tileward_entity;

enum { TILEWARD_BEATS_PER_TICK = 256, TILEWARD_SUMMARY_PARTS = 16 };

/* Of a march: from one cell's centre to another's; or to the same, which is a wait. */
typedef struct {
    tileward_point from, to;
    uint64_t start_beat, end_beat;
} tileward_step;

typedef struct {
    uint64_t entity; /* One of the player's holdings. */
    tileward_verb verb;
    tileward_point cell;
    uint64_t target;     /* In place of the cell, unless it is 0. */
    const char *purpose; /* For the rules. May be NULL. */
} tileward_order;

typedef struct {
    tileward_point at;
    uint32_t span;   /* How many chunks across it sees, which is odd. 0 asks for the most. */
    bool zoomed_out; /* It is sent summaries in place of chunks. */
} tileward_camera;

/* A chunk from afar, as 4 x 4 parts, row by row. It lasts until the next tileward_receive. */
typedef struct {
    const uint32_t *terrain, *owners; /* For each part: a gid, and a guild or 0. */
    uint32_t unseen;                  /* Under fog: a bit for each part of which nothing is seen. */
    const uint32_t *crowds; /* Two numbers for each: a guild or 0, and about how many entities. */
    size_t crowd_count;
} tileward_summary;

typedef struct {
    uint64_t id;
    const char *name, *kind;
    uint32_t guild;
    tileward_point position;
} tileward_landmark;

typedef struct {
    uint32_t sequence;
    tileward_outcome outcome;
    const char *reason; /* For a person. */
    uint32_t hits;
    int64_t damage;
    uint64_t ready_tick;  /* When the ability can next be used. */
    const uint32_t *gids; /* Those that were picked, row by row. */
    size_t gid_count;
} tileward_result;

/* Any member may be NULL. A callback is given `context`. It may read and send, but not receive. */
typedef struct {
    const char *name, *map; /* For a guest. */
    const char *ticket;
    /* Servers to try, ending with NULL. The game connects to the first. A cluster adds its own. */
    const char *const *addresses;
    bool websocket; /* They are URLs, and not HOST:PORT. */
    void *context;
    void (*on_enter)(void *context, const tileward_entity *entity);
    void (*on_change)(void *context, const tileward_entity *entity); /* Other than by moving. */
    void (*on_leave)(void *context, uint64_t entity);
    void (*on_chunk)(void *context, tileward_point chunk, bool held); /* Or if it is edited. */
    void (*on_land)(void *context, tileward_point chunk); /* Its owners, or what is seen of it. */
    void (*on_summary)(void *context, tileward_point chunk);
    /* An ability was used or, with `impact`, its projectile struck. `actor` may be 0. */
    void (*on_deed)(void *context, uint32_t ability, bool impact, uint64_t actor,
                    tileward_point at);
    void (*on_result)(void *context, const tileward_result *result);
    void (*on_chat)(void *context, tileward_scope scope, uint64_t speaker, const char *name,
                    const char *text);
    void (*on_custom)(void *context, const char *name, const char *json);
    void (*on_notice)(void *context, const char *text);
} tileward_config;

typedef struct {
    bool joined; /* The rest means nothing until this is set. */
    tileward_role role;
    uint64_t entity;    /* The client's own body, or 0 if it has none. */
    uint64_t commander; /* With no body: the entity that bears the player's name and fields. */
    uint32_t guild;
    uint64_t tick;       /* The last that the server has sent. */
    uint64_t input_tick; /* The one that an input sent now is in time for: draw the player at it. */
    uint32_t tick_rate;
    uint64_t round_trip_us;
    bool roaming;           /* What it sees follows the camera, and not the body. */
    tileward_camera camera; /* As last reported, which may be a second after the game moved it. */
    uint32_t camera_puts;   /* Counts resets and the rules' moves: take the screen to the camera. */
    uint32_t widest_span;   /* 0 if the client may have no camera. */
    uint64_t checks, mismatches; /* Of the client's copy of the world against the server's. */
    uint32_t tick_us, longest_tick_us, players; /* As of the last tileward_request_figures. */
} tileward_status;

typedef struct {
    const char *name;
    tileward_orientation orientation;
    tileward_point tile_px;
    tileward_area cells;
    int32_t chunk_units; /* The side of a chunk. */
    bool fog;
} tileward_map;

typedef struct {
    const char *name;
    bool has_tiles, hidden;
    int32_t group; /* The layer that it is in, or -1. */
    double opacity, offset_x, offset_y;
} tileward_layer;

typedef struct {
    const char *name, *image; /* The latter is a path from the map's folder, or "". */
    uint32_t first_gid, tile_count, columns, margin_px, spacing_px;
    tileward_point tile_px;
} tileward_tileset;

typedef struct {
    const char *name;
    uint32_t range, radius, speed;
    uint64_t cooldown_ticks;
    bool usable; /* The player has it. */
} tileward_ability;

/* ---- The connection ---- */

/* Copies the config. The first output is the Hello. */
tileward_client *tileward_create(const tileward_config *config, uint64_t now_us);
void tileward_destroy(tileward_client *client);

/* Takes any number of bytes from the server. False once the connection is over: on a Goodbye, or on
 * bytes that are not the protocol. tileward_error then says why, for a person. */
bool tileward_receive(tileward_client *client, const void *bytes, size_t size, uint64_t now_us);
const char *tileward_error(const tileward_client *client);

/* Call a few times a second at least, and while connecting too. It keeps the connection alive and
 * the clock in step. False once the connection is over, as when the server has fallen silent. */
bool tileward_update(tileward_client *client, uint64_t now_us);

/* What is to be sent, which lasts until the next call; and saying how much of it has been. */
const void *tileward_output(tileward_client *client, size_t *size);
void tileward_sent(tileward_client *client, size_t size);

/* Call when the connection is over, or an attempt at one has failed. False means that all is over.
 * Otherwise connect to tileward_address after *wait_us, and go on as before. */
bool tileward_resume(tileward_client *client, uint64_t now_us, uint64_t *wait_us);

/* One of the config's addresses or the cluster's. If the config gave none, "" stands for wherever
 * the game first connected. It lasts until the next tileward_receive or tileward_resume. */
const char *tileward_address(const tileward_client *client);

/* Says that the player is going on purpose. Send the output, and then close the connection. */
void tileward_leave(tileward_client *client, uint64_t now_us);

/* ---- Playing. A number that is returned is the sequence that a result will have, or 0 if the
 * client has not joined. ---- */

/* Each part of `heading` is from -127 to 127. It holds until the next heading or destination, even
 * through a teleport, a death or a resume. */
void tileward_steer(tileward_client *client, tileward_point heading, bool jump, uint64_t now_us);
uint32_t tileward_go(tileward_client *client, tileward_point destination, uint64_t now_us);

/* At `target` or, if that is 0, at `aim`. `seen_tick` is the one that the player was shown. */
uint32_t tileward_act(tileward_client *client, const char *ability, uint64_t target,
                      tileward_point aim, uint64_t seen_tick, uint64_t now_us);
uint32_t tileward_say(tileward_client *client, tileward_scope scope, const char *text,
                      uint64_t now_us);

/* One that is obeyed gets its result once that is saved, which may be after later results. */
uint32_t tileward_command(tileward_client *client, const tileward_order *order, uint64_t now_us);

/* These two get a result only if they are refused. `json` may be NULL. With a `camera` of NULL, the
 * view goes back to the body. */
uint32_t tileward_send(tileward_client *client, const char *name, const char *json,
                       uint64_t now_us);
uint32_t tileward_look(tileward_client *client, const tileward_camera *camera, uint64_t now_us);

/* For an admin. A `canvas` is a number for which tileward_canvas gives a name. A gid of 0 erases.
 */
uint32_t tileward_paint(tileward_client *client, uint32_t canvas, tileward_area cells, uint32_t gid,
                        uint64_t now_us);
uint32_t tileward_pick(tileward_client *client, uint32_t canvas, tileward_area cells,
                       uint64_t now_us);

/* Up to four times a second, and twice. The answers show in the status. */
void tileward_request_check(tileward_client *client, uint64_t now_us);
void tileward_request_figures(tileward_client *client, uint64_t now_us);

/* ---- The world. Whatever returns a bool gives false if there is no such thing. ---- */

tileward_status tileward_get_status(const tileward_client *client, uint64_t now_us);

bool tileward_get_entity(const tileward_client *client, uint64_t id, tileward_entity *out);

/* Each yields entities in no useful order. Start with *cursor at 0. The first gives those in view
 * that are not on the march. The second gives those that are, and that have a step still to take in
 * view; one that has yet to come into view is where it will. The third gives all that the player
 * owns, wherever they are, but for its body. */
bool tileward_next_entity(const tileward_client *client, size_t *cursor, tileward_entity *out);
bool tileward_next_marcher(const tileward_client *client, size_t *cursor, tileward_entity *out);
bool tileward_next_holding(const tileward_client *client, size_t *cursor, tileward_entity *out);

/* Yields the first known step of a march that ends after *beat, and moves that on to its end. */
bool tileward_next_step(const tileward_client *client, uint64_t id, uint64_t *beat,
                        tileward_step *out);

/* Where to draw an entity on a tick that may be still to come. The client's own is predicted from
 * its inputs; others keep their course, against the walls. It finds marchers and holdings too, and
 * gives false for another's marcher that is then out of view. */
bool tileward_predict(const tileward_client *client, uint64_t id, uint64_t tick,
                      tileward_point *out);

bool tileward_get_map(const tileward_client *client, tileward_map *out);

/* Each is numbered from 0, and layers are from the bottom up. */
bool tileward_get_layer(const tileward_client *client, size_t number, tileward_layer *out);
bool tileward_get_tileset(const tileward_client *client, size_t number, tileward_tileset *out);
bool tileward_get_ability(const tileward_client *client, uint32_t number, tileward_ability *out);
const char *tileward_canvas(const tileward_client *client, uint32_t number); /* Or NULL. */

/* A gid as in Tiled, with its flips; 0 if the cell is empty or out of view. */
uint32_t tileward_tile(const tileward_client *client, size_t layer, tileward_point cell);

/* Whether a cell is in view and not under fog; and if so the guild that owns it, or else 0. */
bool tileward_sees(const tileward_client *client, tileward_point cell);
uint32_t tileward_owner(const tileward_client *client, tileward_point cell);

/* Of a guild that owns a cell or is in a summary; otherwise it may be "". */
const char *tileward_guild_name(const tileward_client *client, uint32_t guild);

/* While zoomed out. A chunk's landmarks are numbered from 0. */
bool tileward_get_summary(const tileward_client *client, tileward_point chunk,
                          tileward_summary *out);
bool tileward_get_landmark(const tileward_client *client, tileward_point chunk, size_t number,
                           tileward_landmark *out);

/* Whether a wall is at a position. What is out of view counts as one. */
bool tileward_is_solid(const tileward_client *client, tileward_point position);

/* Between cells and positions, in any orientation. Each gives 0,0 until the client has joined. */
tileward_point tileward_cell_at(const tileward_client *client, tileward_point position);
tileward_point tileward_cell_centre(const tileward_client *client, tileward_point cell);

#ifdef __cplusplus
}
#endif
#endif
