/* One client's socket, from its Hello to its Goodbye: framing, limits, and the state of its
 * backlog. Everything here runs on the I/O thread that owns the connection. */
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
    TW_VEC(tw_seat) bulky; /* Those that need tw_connection_take_bulk. */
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
 * frees itself, while the loop runs, some time after it has ended. */
tw_seat tw_connection_open(tw_hub *hub, const tw_newcomer *newcomer);

/* NULL if that occupant of the seat has gone. */
tw_connection *tw_connection_find(const tw_hub *hub, tw_seat seat);

/* Passes a queued client on to the tick. */
void tw_connection_admit(tw_connection *connection);

/* Acts on an unusually large read that was put aside, and goes on reading. Call it once a tick's
 * frames have gone, so that a flood makes nobody else's inputs miss their tick. */
void tw_connection_take_bulk(tw_connection *connection);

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

/* Sends a Result at once, unless the client has been told Goodbye or has fallen behind. */
void tw_connection_answer(tw_connection *connection, const tw_answer *answer);

/* Says Goodbye, unless it has been said. */
__attribute__((format(printf, 3, 4))) void
tw_connection_drop(tw_connection *connection, Tileward__Reason reason, const char *format, ...);

/* The same, for a reason that the tick has found. */
void tw_connection_dismiss(tw_connection *connection, const tw_farewell *farewell);

/* Ends the connection with no further word. */
void tw_connection_close(tw_connection *connection);

/* Appends a message that is just a Goodbye. */
void tw_connection_add_goodbye(tw_buffer *out, Tileward__Reason reason, const char *text);
