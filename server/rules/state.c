/* A value is a tag and then: nothing, for a boolean or what was left out; a number, for an integer
 * or a float's bits; a length and bytes; a count and that many keys and values, in the order of
 * `pairs`; or which table, counted from 1 as they were begun, is here again. Numbers are in base
 * 128, low digits first. Each part that follows is the length of its path, that, and a value. */
#include "rules/state.h"

#include "base/varint.h"
#include "rules/tables.h"
#include "rules/values.h"

enum { FALSE_TAG, TRUE_TAG, INTEGER_TAG, FLOAT_TAG, STRING_TAG, TABLE_TAG, AGAIN_TAG, NIL_TAG };

typedef union {
    double number;
    uint64_t bits;
} float_bits;

/* Reading. */

typedef struct {
    lua_State *lua;
    tw_bytes rest;
    int tables; /* On the stack: each finished table, by its number. */
    lua_Integer table_count;
    int depth;
} reader;

static void expect(const reader *r, bool holds) {
    if (!holds) tw_vm_raise(r->lua, "the saved state is damaged");
}

static const uint8_t *take(reader *r, uint64_t size) {
    expect(r, size <= r->rest.size);
    r->rest = (tw_bytes){r->rest.data + size, r->rest.size - size};
    return r->rest.data - size;
}

static uint64_t read_number(reader *r) {
    uint64_t number = 0;
    size_t size = tw_varint_read(r->rest, &number);
    expect(r, size > 0);
    take(r, size);
    return number;
}

static void read_value(reader *r);

static void read_key(reader *r) {
    expect(r, r->rest.size && *r->rest.data < TABLE_TAG);
    read_value(r);
    expect(r, lua_rawequal(r->lua, -1, -1)); /* NaN is not. */
}

/* Fills the table on top of the stack. */
static void read_entries(reader *r, uint64_t count) {
    expect(r, r->depth++ < TW_VALUES_MAX_DEPTH);
    luaL_checkstack(r->lua, 4, NULL);
    lua_Integer number = ++r->table_count;
    for (; count; count--) {
        read_key(r);
        read_value(r);
        lua_rawset(r->lua, -3);
    }
    r->depth--;
    lua_pushvalue(r->lua, -1);
    lua_rawseti(r->lua, r->tables, number);
}

static void read_value(reader *r) {
    lua_State *lua = r->lua;
    uint8_t tag = *take(r, 1);
    uint64_t number = tag > TRUE_TAG && tag != NIL_TAG ? read_number(r) : 0;
    switch (tag) {
    case NIL_TAG: lua_pushnil(lua); break;
    case FALSE_TAG:
    case TRUE_TAG: lua_pushboolean(lua, tag == TRUE_TAG); break;
    case INTEGER_TAG: lua_pushinteger(lua, (lua_Integer)number); break;
    case FLOAT_TAG:
        lua_pushnumber(lua, (float_bits){.bits = __builtin_bswap64(number)}.number);
        break;
    case STRING_TAG: lua_pushlstring(lua, (const char *)take(r, number), number); break;
    case TABLE_TAG:
        lua_createtable(lua, 0, number < 8 ? (int)number : 0); /* Larger ones may be lists. */
        read_entries(r, number);
        break;
    default:
        expect(r, tag == AGAIN_TAG && number <= (uint64_t)r->table_count &&
                      lua_rawgeti(lua, r->tables, (lua_Integer)number) != LUA_TNIL);
    }
}

/* Puts it where it belongs below the table on top of the stack. */
static void read_part(reader *r) {
    uint64_t size = read_number(r);
    reader path = {r->lua, {take(r, size), size}};
    lua_pushvalue(r->lua, -1);
    for (read_key(&path); path.rest.size; read_key(&path)) {
        expect(r, lua_rawget(r->lua, -2) == LUA_TTABLE);
        lua_remove(r->lua, -2);
    }
    r->table_count = 0;
    read_value(r);
    lua_rawset(r->lua, -3);
    lua_pop(r->lua, 1);
}

void tw_state_restore(lua_State *lua, int index, tw_bytes dump) {
    index = lua_absindex(lua, index);
    tw_tables_empty(lua, index);
    lua_newtable(lua);
    lua_pushvalue(lua, index);
    reader r = {lua, dump, lua_gettop(lua) - 1};
    expect(&r, *take(&r, 1) == TABLE_TAG);
    read_entries(&r, read_number(&r));
    while (r.rest.size) read_part(&r);
    lua_pop(lua, 2);
}

void tw_state_push_next(lua_State *lua, tw_bytes *dump) {
    lua_newtable(lua);
    reader r = {lua, *dump, lua_gettop(lua)};
    read_value(&r);
    lua_remove(lua, r.tables);
    *dump = r.rest;
}

const char *tw_state_push_path(lua_State *lua, const tw_state_walk *walk) {
    reader r = {lua, {walk->path.items, walk->path.count}};
    const char *path = lua_pushliteral(lua, "tw.state");
    while (r.rest.size) {
        read_value(&r);
        path = tw_tables_push_path(lua, path, -1);
        lua_replace(lua, -3);
        lua_pop(lua, 1);
    }
    return path;
}

/* Writing. */

typedef struct {
    tw_key_order order;
    bool is_integer;
} scalar;

/* A table's entries are read out in one pass and sorted here, which makes no garbage for Lua. */
typedef struct {
    scalar key, value;
} entry;

typedef struct {
    lua_State *lua;
    tw_state_walk *walk;
    tw_buffer *out;
    TW_VEC(entry) entries; /* Those of each table that is being written. */
    tw_table numbers;      /* Of the tables, by address. */
    uint32_t table_count;
} writer;

enum { UNFINISHED = INT32_MAX };

static bool read_scalar(lua_State *lua, int index, scalar *out) {
    out->is_integer = lua_isinteger(lua, index);
    return tw_tables_read_key(lua, index, &out->order);
}

static void push_scalar(lua_State *lua, const scalar *it) {
    if (it->order.type == LUA_TSTRING)
        lua_pushlstring(lua, it->order.text, it->order.length);
    else if (it->order.type == LUA_TBOOLEAN)
        lua_pushboolean(lua, (int)it->order.integer);
    else if (it->is_integer)
        lua_pushinteger(lua, it->order.integer);
    else
        lua_pushnumber(lua, it->order.number);
}

static void note_fault(lua_State *lua, tw_state_walk *walk, const char *fault) {
    if (*walk->fault.message) return;
    tw_error_set(&walk->fault, (tw_place){0}, "%.300s %s, so it cannot last",
                 tw_state_push_path(lua, walk), fault);
    lua_pop(lua, 1);
}

static void leave_out(const writer *w, const char *fault) {
    note_fault(w->lua, w->walk, fault);
    tw_vec_push(w->out, NIL_TAG);
}

static void write_head(tw_buffer *out, uint8_t tag, uint64_t number) {
    tw_vec_push(out, tag);
    tw_varint_add(out, number);
}

/* False, writing nothing, if it is none. */
static bool write_scalar(tw_buffer *out, const scalar *it) {
    const tw_key_order *value = &it->order;
    if (value->type == LUA_TBOOLEAN) {
        tw_vec_push(out, value->integer ? TRUE_TAG : FALSE_TAG);
    } else if (it->is_integer) {
        write_head(out, INTEGER_TAG, (uint64_t)value->integer);
    } else if (value->type == LUA_TNUMBER) {
        /* A round number's low bytes are zero. */
        write_head(out, FLOAT_TAG, __builtin_bswap64((float_bits){value->number}.bits));
    } else if (value->type == LUA_TSTRING) {
        write_head(out, STRING_TAG, value->length);
        tw_buffer_append(out, value->text, value->length);
    } else {
        return false;
    }
    return true;
}

static bool read_dumped_key(lua_State *lua, int index, tw_state_walk *walk, scalar *out) {
    if (read_scalar(lua, index, out)) return true;
    note_fault(lua, walk, "has a table or function as a key");
    return false;
}

bool tw_state_enter(lua_State *lua, int index, tw_state_walk *walk) {
    scalar key;
    return read_dumped_key(lua, index, walk, &key) && write_scalar(&walk->path, &key);
}

/* Appends those of the table on top of the stack, in order. */
static void gather_entries(writer *w) {
    lua_State *lua = w->lua;
    size_t first = w->entries.count;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        entry next;
        read_scalar(lua, -1, &next.value);
        if (read_dumped_key(lua, -2, w->walk, &next.key)) tw_vec_push(&w->entries, next);
    }
    size_t count = w->entries.count - first;
    if (count > 1) qsort(w->entries.items + first, count, sizeof(entry), tw_tables_compare_keys);
}

static void write_value(writer *w);

static void write_entries(writer *w) {
    size_t first = w->entries.count, path_size = w->walk->path.count;
    gather_entries(w);
    write_head(w->out, TABLE_TAG, w->entries.count - first);
    w->walk->depth++;
    for (size_t place = first; place < w->entries.count; place++) {
        const entry *next = &w->entries.items[place];
        write_scalar(w->out, &next->key);
        if (write_scalar(w->out, &next->value)) continue;
        write_scalar(&w->walk->path, &next->key);
        push_scalar(w->lua, &next->key);
        lua_rawget(w->lua, -2);
        write_value(w);
        w->walk->path.count = path_size;
    }
    w->walk->depth--;
    w->entries.count = first;
}

static void write_new_table(writer *w, uint64_t address) {
    if (tw_tables_push_metatable(w->lua, -1)) {
        lua_pop(w->lua, 1);
        note_fault(w->lua, w->walk, "has a metatable");
    }
    uint32_t number = ++w->table_count;
    if (w->walk->takes && w->walk->takes(w->walk, w->lua)) {
        write_head(w->out, TABLE_TAG, 0);
        return;
    }
    tw_table_put_number(&w->numbers, address, UNFINISHED);
    w->walk->constant |= tw_tables_push_entries(w->lua, -1);
    write_entries(w);
    lua_pop(w->lua, 1);
    tw_table_put_number(&w->numbers, address, number);
}

static void write_table(writer *w) {
    uint64_t address = (uintptr_t)lua_topointer(w->lua, -1);
    uint32_t number = tw_table_get_number(&w->numbers, address);
    w->walk->shared |= number != 0;
    if (number == UNFINISHED)
        leave_out(w, "is a table that it is inside of");
    else if (number)
        write_head(w->out, AGAIN_TAG, number);
    else if (w->walk->depth == TW_VALUES_MAX_DEPTH)
        leave_out(w, "is nested too deeply");
    else
        write_new_table(w, address);
}

/* Pops it. */
static void write_value(writer *w) {
    luaL_checkstack(w->lua, 16, NULL); /* It has room for far more than the deepest state. */
    scalar value;
    if (read_scalar(w->lua, -1, &value))
        write_scalar(w->out, &value);
    else if (lua_istable(w->lua, -1))
        write_table(w);
    else
        leave_out(w, "is a function");
    lua_pop(w->lua, 1);
}

void tw_state_dump(lua_State *lua, tw_state_walk *walk, tw_buffer *out) {
    writer w = {lua, walk, out};
    write_value(&w);
    tw_vec_clear(&w.entries);
    tw_table_clear(&w.numbers);
}

void tw_state_append_part(tw_buffer *dump, tw_bytes path, tw_bytes value) {
    tw_varint_add(dump, path.size);
    tw_buffer_append(dump, path.data, path.size);
    tw_buffer_append(dump, value.data, value.size);
}
