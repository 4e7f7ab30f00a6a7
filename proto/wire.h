/* Framing for tileward.proto: each message is preceded by its length as a varint. */
#pragma once
#include "base/arena.h"
#include "base/varint.h"
#include "motion/march.h"
#include "tileward.pb-c.h"

#include <stdbool.h>

/* Masks and checksums are little-endian, and are used in place. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Tileward needs a little-endian machine");

enum {
    TW_NAME_MAX_BYTES = 32,
    TW_TERRAIN_CACHE_MAX = 1024,
    TW_CHANNEL_NUMBERS = 512, /* Channel numbers are below this. */
    TW_CHUNK_MAX_SIZE = 128,
    TW_ARRIVAL_VALUES = 6,
    TW_DEED_VALUES = 4,
    TW_RUN_VALUES = 3,
    TW_TRAIT_BITS = 3,
    TW_SAY_MAX_BYTES = 512,
    TW_CUSTOM_NAME_MAX_BYTES = 64,
    TW_CUSTOM_MAX_BYTES = 4096, /* From a client. */
    TW_CUSTOM_MAX_DEPTH = 16,
    TW_PURPOSE_MAX_BYTES = 64,
};

/* Fields of ServerMessage that are encoded on their own and spliced in. */
typedef enum {
    TW_FIELD_ADVANCE = 1,
    TW_FIELD_DELTA = 2,
    TW_FIELD_LOOK = 3,
    TW_FIELD_ACK = 4,
    TW_FIELD_UNLOAD = 5,
    TW_FIELD_TERRAIN = 6,
    TW_FIELD_SNAPSHOT = 7,
    TW_FIELD_CHECK = 8,
    TW_FIELD_RESET = 11,
    TW_FIELD_MAP = 12,
    TW_FIELD_TOGGLED_LAYER = 15,
    TW_FIELD_OWNED = 16,
    TW_FIELD_ABILITIES = 17,
    TW_FIELD_PLAYER = 18,
    TW_FIELD_STANDING = 19,
    TW_FIELD_WEATHER = 20,
    TW_FIELD_RESULT = 21,
    TW_FIELD_CHAT = 22,
    TW_FIELD_CUSTOM = 23,
    TW_FIELD_RIGHTS = 24,
    TW_FIELD_VIEW = 25,
    TW_FIELD_OVERVIEW = 26,
    TW_FIELD_HOLDING = 28,
    TW_FIELD_SUMMARIES = 29,
} tw_field;

static inline uint32_t tw_wire_zigzag(int32_t value) {
    return (uint32_t)value << 1 ^ (value < 0 ? UINT32_MAX : 0);
}

static inline int32_t tw_wire_unzigzag(uint32_t value) {
    return (int32_t)(value >> 1 ^ (value & 1 ? UINT32_MAX : 0));
}

typedef struct {
    uint32_t number;
    char *text; /* NULL if the trait has none. */
} tw_trait_value;

tw_trait_value tw_wire_trait(const Tileward__Look *look, Tileward__Trait trait);

Tileward__Area tw_wire_area(tw_rect cells);
Tileward__Point tw_wire_point(tw_point point);

/* One that is absent is 0,0. */
static inline tw_point tw_wire_read_point(const Tileward__Point *point) {
    return point ? (tw_point){point->x, point->y} : (tw_point){0};
}

/* The result borrows the steps, and is not yet known to be valid. */
tw_stretch tw_wire_stretch(const Tileward__Stretch *stretch);

/* Appends a message's fields, with no length before them. */
void tw_wire_add_fields(tw_buffer *out, const ProtobufCMessage *message);

/* Appends a whole message, with its length. */
void tw_wire_add_message(tw_buffer *out, const ProtobufCMessage *message);

/* Each appends one field of a ServerMessage. */
void tw_wire_add_field(tw_buffer *out, tw_field field, const ProtobufCMessage *value);
void tw_wire_add_number(tw_buffer *out, tw_field field, uint64_t value);

/* Whatever is appended from here to tw_varint_end becomes one field. */
size_t tw_wire_begin_field(tw_buffer *out, tw_field field);

/* Cuts a stream into messages, however it arrives. A zeroed splitter is ready. */
typedef struct {
    tw_buffer rest; /* An incomplete message. Holds no memory when there is none. */
} tw_splitter;

typedef enum { TW_SPLIT_DONE, TW_SPLIT_STOPPED, TW_SPLIT_TOO_LARGE } tw_split;

/* Calls `take` with each message that `input` completes, until it returns false. A length over
 * `limit_bytes` is refused as soon as it is seen. Only after TW_SPLIT_DONE may more be fed. */
tw_split tw_splitter_feed(tw_splitter *splitter, tw_bytes input, size_t limit_bytes,
                          bool (*take)(void *context, tw_bytes message), void *context);

void tw_splitter_clear(tw_splitter *splitter);

/* A message with every field at its default, in `arena`. */
void *tw_wire_new(tw_arena *arena, const ProtobufCMessageDescriptor *type);

/* A deep copy, for protobuf_c_message_free_unpacked. */
void *tw_wire_copy(const ProtobufCMessage *message);

/* Parses into `arena`. NULL if the bytes are malformed, or would fill it past `limit_bytes`. */
void *tw_wire_unpack(const ProtobufCMessageDescriptor *type, tw_bytes bytes, tw_arena *arena,
                     size_t limit_bytes);

/* A reason as one lower-case word, such as "too_fast". */
const char *tw_wire_reason_name(Tileward__Reason reason);

enum { TW_REASON_COUNT = TILEWARD__REASON__REASON_UNAVAILABLE + 1 };

/* Whether a client that was sent this Goodbye may resume. */
static inline bool tw_wire_may_resume(Tileward__Reason reason) {
    return reason == TILEWARD__REASON__REASON_TIMEOUT ||
           reason == TILEWARD__REASON__REASON_TOO_SLOW;
}
