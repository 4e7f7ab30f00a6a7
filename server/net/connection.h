/* One client's socket, from its opening to its Goodbye: its state, deadlines and backlog.
 * Everything here, and in dialogue.h and intake.h, runs on the I/O thread that owns the connection.
 */
#pragma once
#include "base/outbox.h"
#include "http/websocket.h"
#include "net/shared.h"
#include "stream/feed.h"

typedef struct tw_connection tw_connection;

/* The connections of one I/O thread, and what they use in turn. */
typedef struct {
    tw_net_shared *shared;
    uint32_t thread_index;
    uv_loop_t loop;
    uint64_t now_ms, tick;
    uint64_t read_ms; /* When the sockets were last read. What is in them may be that old. */

    TW_VEC(tw_connection *) slots; /* NULL where free. */
    TW_VEC(uint32_t) free_slots;
    uint32_t last_serial;
    TW_VEC(tw_seat) queue; /* Those that have said Hello, and wait to be let in. */
    TW_VEC(tw_seat) bulky; /* Those that need tw_intake_take_bulk. */
    tw_events events;      /* Not yet handed to the tick. */

    uint64_t bytes_received; /* Not yet in the shared total. */
    uint64_t log_allowance_us;
    tw_arena scratch;
    tw_buffer reply, payload;
    tw_framer *framer;
    char read_buffer[1 << 16];
} tw_hub;

typedef enum {
    TW_GREETING, /* Until its Hello. */
    TW_QUEUED,
    TW_PLAYING,
    TW_STALLED, /* Over its backlog, and sent nothing more until that has drained. */
    TW_PARTING, /* Sent its Goodbye. Closing at once could reset the socket and lose that. */
    TW_CLOSED,
} tw_connection_state;

struct tw_connection {
    tw_feed feed;
    tw_connection_state state;
    bool moving;       /* It has sent an input since silence last stopped it. */
    uint64_t alarm_ms; /* No deadline falls before this. */
    tw_outbox outbox;
    tw_websocket *websocket; /* NULL for plain TCP. */
    size_t snapshot_bytes;   /* Sent since it last had no backlog. */

    uint64_t heard_ms, since_ms; /* Its last message, and when its state began. */
    uint64_t message_allowance_us, check_allowance_us, resync_allowance_us, custom_allowance_us;
    uint64_t stroke_allowance_us, figures_allowance_us, overview_allowance_us, order_allowance_us;
    uint32_t stalls; /* That came soon after one another. */

    size_t discarded_bytes;
    tw_buffer bulk;
    tw_splitter splitter;
    tw_peer peer;
    bool opened;       /* It is past where a PROXY header could be. */
    tw_buffer opening; /* What has come until then. */
    tw_login login;    /* Until it is let in. */
    bool watches, gets_figures, may_resume;
    tw_hub *hub;
    uint32_t slot;
    uv_tcp_t tcp;
};

/* Takes over the socket, which the door and the shared count already include. The connection
 * frees itself, while the loop runs, some time after it has ended. It does not read yet, and may be
 * closed already. */
tw_connection *tw_connection_open(tw_hub *hub, const tw_newcomer *newcomer);

/* NULL if that occupant of the seat has gone. */
tw_connection *tw_connection_find(const tw_hub *hub, tw_seat seat);

/* Passes a queued client on to the tick. */
void tw_connection_admit(tw_connection *connection);

void tw_connection_enter(tw_connection *connection, tw_connection_state state);

static inline bool tw_connection_has_joined(const tw_connection *connection) {
    return connection->state == TW_PLAYING || connection->state == TW_STALLED;
}

/* Queues an event for the tick, as from this client. */
void tw_connection_emit(tw_connection *connection, tw_event event);

/* tw_allowance_spend, for what may have come at any time since the sockets were last read. */
bool tw_hub_afford(const tw_hub *hub, uint64_t *allowance_us, uint64_t count, uint32_t per_s);

/* Acts on any deadline that has passed. */
void tw_connection_check_time(tw_connection *connection);

/* Whether a frame may be sent. If too much is unsent already, the connection stalls instead. */
bool tw_connection_has_room(tw_connection *connection);

/* Whatever is appended to the result, until tw_connection_end, is appended to `out` as this
 * client's transport needs it. */
static inline tw_buffer *tw_connection_begin(const tw_connection *connection, tw_buffer *out) {
    return connection->websocket ? &connection->hub->payload : out;
}

void tw_connection_end(const tw_connection *connection, tw_buffer *out);

/* Notes a frame with snapshots in it. Those do not count against the backlog, within reason, since
 * a client that stalled on them would only be sent them again. */
void tw_connection_note_snapshots(tw_connection *connection, size_t size);

/* The first adds to the hub's reply, and the second sends that. So all replies to one read share a
 * write; with one each, a burst of pings would make other clients' inputs miss their tick. */
void tw_connection_reply(tw_connection *connection, const Tileward__ServerMessage *message);
void tw_connection_flush(tw_connection *connection);

/* Sends the hub's reply, which may be empty, as the connection's last. */
void tw_connection_part(tw_connection *connection);

/* Says Goodbye, unless it has been said. */
__attribute__((format(printf, 3, 4))) void
tw_connection_drop(tw_connection *connection, Tileward__Reason reason, const char *format, ...);

#define TW_CONNECTION_DROP(connection, reason, ...)                                                \
    tw_connection_drop(connection, TILEWARD__REASON__REASON_##reason, __VA_ARGS__)

/* Ends the connection with no further word. */
void tw_connection_close(tw_connection *connection);

/* Appends a message that is just a Goodbye. */
void tw_connection_add_goodbye(tw_buffer *out, Tileward__Reason reason, const char *text);
