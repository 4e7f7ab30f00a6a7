#include "control/writer.h"

#include "base/json.h"
#include "control/rpc.h"

enum { MEMBERS_AT_ONCE = 32 };

/* Members are dropped as they are written, since freeing takes time too. */
typedef struct tw_writer_level {
    json_t *container; /* Nothing else has it. */
    size_t written;
} level;

void tw_writer_clear(tw_writer *writer) {
    TW_EACH (each, writer) json_decref(each->container);
    tw_vec_clear(writer);
}

void tw_write_json(const json_t *value, tw_buffer *out) {
    tw_json_append(out, value, JSON_COMPACT | TW_RPC_JSON_FLAGS);
}

bool tw_writer_is_needed(const json_t *value) {
    if (json_array_size(value) + json_object_size(value) > MEMBERS_AT_ONCE) return true;
    const char *name;
    json_t *member;
    json_object_foreach ((json_t *)value, name, member)
        if (tw_writer_is_needed(member)) return true;
    return false;
}

void tw_writer_start(tw_writer *writer, json_t *value, tw_buffer *out) {
    tw_vec_push(writer, (level){value->refcount > 1 ? json_copy(value) : json_incref(value)});
    tw_vec_push(out, json_is_array(value) ? '[' : '{');
    json_decref(value);
}

/* Appends what goes before the next member, which passes to the caller. NULL at the end. */
static json_t *take_member(level *from, tw_buffer *out) {
    json_t *container = from->container;
    void *first = json_object_iter(container);
    json_t *member = json_incref(first ? json_object_iter_value(first)
                                       : json_array_get(container, from->written));
    if (member && from->written++) tw_vec_push(out, ',');
    if (first) {
        json_t *name =
            json_stringn_nocheck(json_object_iter_key(first), json_object_iter_key_len(first));
        tw_write_json(name, out);
        tw_vec_push(out, ':');
        json_object_deln(container, json_string_value(name), json_string_length(name));
        json_decref(name);
    } else if (member) {
        json_array_set_new(container, from->written - 1, json_null());
    }
    return member;
}

void tw_writer_continue(tw_writer *writer, tw_buffer *out) {
    for (int left = MEMBERS_AT_ONCE; left && writer->count; left--) {
        level *top = &writer->items[writer->count - 1];
        json_t *member = take_member(top, out);
        if (!member) {
            tw_vec_push(out, json_is_array(top->container) ? ']' : '}');
            json_decref(tw_vec_pop(writer).container);
        } else if (json_is_object(top->container) && tw_writer_is_needed(member)) {
            tw_writer_start(writer, member, out);
        } else { /* An array's members are alike and small, as rows are. */
            tw_write_json(member, out);
            json_decref(member);
        }
    }
}
