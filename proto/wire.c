#include "wire.h"

enum { LENGTH_MAX_BYTES = 5 };

void tw_wire_add_fields(tw_buffer *out, const ProtobufCMessage *message) {
    protobuf_c_message_pack(message,
                            tw_buffer_add(out, protobuf_c_message_get_packed_size(message)));
}

void tw_wire_add_message(tw_buffer *out, const ProtobufCMessage *message) {
    size_t size = protobuf_c_message_get_packed_size(message);
    tw_varint_add(out, size);
    protobuf_c_message_pack(message, tw_buffer_add(out, size));
}

void tw_wire_add_field(tw_buffer *out, tw_field field, const ProtobufCMessage *value) {
    tw_varint_add(out, field << 3 | TW_DELIMITED_FIELD);
    tw_wire_add_message(out, value);
}

void tw_wire_add_number(tw_buffer *out, tw_field field, uint64_t value) {
    tw_varint_add(out, field << 3 | TW_VARINT_FIELD);
    tw_varint_add(out, value);
}

size_t tw_wire_begin_field(tw_buffer *out, tw_field field) {
    tw_varint_add(out, field << 3 | TW_DELIMITED_FIELD);
    return tw_varint_begin(out);
}

/* Reads the length at the start of `input`, and returns its own size: 0 if it is incomplete. */
static size_t read_length(tw_bytes input, uint64_t *length) {
    size_t size =
        tw_varint_read((tw_bytes){input.data, TW_MIN(input.size, LENGTH_MAX_BYTES)}, length);
    if (!size && input.size >= LENGTH_MAX_BYTES) *length = UINT64_MAX;
    return size;
}

tw_split tw_splitter_feed(tw_splitter *splitter, tw_bytes input, size_t limit_bytes,
                          bool (*take)(void *context, tw_bytes message), void *context) {
    tw_buffer *rest = &splitter->rest;
    if (rest->count) {
        tw_buffer_append(rest, input.data, input.size);
        input = tw_buffer_bytes(rest);
    }
    while (input.size) {
        uint64_t length;
        size_t header = read_length(input, &length);
        if (length > limit_bytes) return TW_SPLIT_TOO_LARGE;
        if (!header || input.size - header < length) break;
        if (!take(context, (tw_bytes){input.data + header, length})) return TW_SPLIT_STOPPED;
        input = (tw_bytes){input.data + header + length, input.size - header - length};
    }
    if (input.size == 0)
        tw_splitter_clear(splitter);
    else if (rest->count)
        tw_vec_shift(rest, rest->count - input.size);
    else
        tw_buffer_append(rest, input.data, input.size);
    return TW_SPLIT_DONE;
}

void tw_splitter_clear(tw_splitter *splitter) {
    tw_vec_clear(&splitter->rest);
}

typedef struct {
    tw_arena *arena;
    size_t limit_bytes;
} budget;

static void *allocate(void *context, size_t size) {
    budget *room = context;
    if (size > room->limit_bytes || room->arena->used_bytes > room->limit_bytes - size) return NULL;
    return tw_arena_alloc(room->arena, size, 1);
}

static void release(void *context, void *memory) {
    (void)context;
    (void)memory;
}

void *tw_wire_new(tw_arena *arena, const ProtobufCMessageDescriptor *type) {
    void *message = tw_arena_alloc(arena, 1, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

void *tw_wire_copy(const ProtobufCMessage *message) {
    tw_buffer bytes = {0};
    tw_wire_add_fields(&bytes, message);
    void *copy = tw_allocated(
        protobuf_c_message_unpack(message->descriptor, NULL, bytes.count, bytes.items));
    tw_vec_clear(&bytes);
    return copy;
}

void *tw_wire_unpack(const ProtobufCMessageDescriptor *type, tw_bytes bytes, tw_arena *arena,
                     size_t limit_bytes) {
    budget room = {arena, limit_bytes};
    ProtobufCAllocator allocator = {allocate, release, &room};
    return protobuf_c_message_unpack(type, &allocator, bytes.size, bytes.data);
}

const char *tw_wire_reason_name(Tileward__Reason reason) {
    static const char *const names[TW_REASON_COUNT] = {
        "unspecified", "version",  "protocol",   "too_large",   "too_fast", "timeout",
        "too_slow",    "full",     "refused",    "kicked",      "shutdown", "unauthorized",
        "banned",      "replaced", "redirected", "unavailable",
    };
    return names[(uint32_t)reason < TW_REASON_COUNT ? reason : 0];
}

Tileward__Area tw_wire_area(tw_rect cells) {
    Tileward__Area area = TILEWARD__AREA__INIT;
    area.x = cells.left;
    area.y = cells.top;
    area.width = (uint32_t)tw_rect_width(cells);
    area.height = (uint32_t)tw_rect_height(cells);
    return area;
}

Tileward__Point tw_wire_point(tw_point point) {
    Tileward__Point wire = TILEWARD__POINT__INIT;
    wire.x = point.x;
    wire.y = point.y;
    return wire;
}

tw_stretch tw_wire_stretch(const Tileward__Stretch *stretch) {
    return (tw_stretch){tw_wire_read_point(stretch->cell), stretch->start, stretch->steps,
                        (uint32_t)stretch->n_steps};
}

tw_trait_value tw_wire_trait(const Tileward__Look *look, Tileward__Trait trait) {
    switch (trait) {
    case TILEWARD__TRAIT__TRAIT_HEALTH: return (tw_trait_value){look->health};
    case TILEWARD__TRAIT__TRAIT_MAX_HEALTH: return (tw_trait_value){look->max_health};
    case TILEWARD__TRAIT__TRAIT_SPEED: return (tw_trait_value){look->speed};
    case TILEWARD__TRAIT__TRAIT_STATUS: return (tw_trait_value){look->status};
    case TILEWARD__TRAIT__TRAIT_GUILD: return (tw_trait_value){look->guild, look->guild_name};
    default: return (tw_trait_value){0, look->fields};
    }
}
