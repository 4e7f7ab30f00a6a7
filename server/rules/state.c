/* A value is a tag and then: nothing, for a boolean; a number, for an integer or a float's bits; a
 * length and bytes; a count and that many keys and values, in the order of `pairs`; or which table,
 * counted from 1 as they were begun, is here again. Numbers are in base 128, low digits first. */
#include "rules/state.h"

#include "rules/tables.h"
#include "rules/values.h"

enum { FALSE_TAG, TRUE_TAG, INTEGER_TAG, FLOAT_TAG, STRING_TAG, TABLE_TAG, AGAIN_TAG };

typedef struct {
    lua_State *lua;
    tw_buffer *out;
    int numbers; /* On the stack: each table's number, which is negative until it is finished. */
    lua_Integer table_count;
    int depth, way[TW_VALUES_MAX_DEPTH]; /* Where the keys that lead here are on the stack. */
} writer;

static _Noreturn void refuse(const writer *w, const char *fault) {
    const char *path = "tw.state";
    luaL_checkstack(w->lua, w->depth + 2, NULL);
    for (int i = 0; i < w->depth; i++) path = tw_tables_push_path(w->lua, path, w->way[i]);
    tw_vm_raise(w->lua, "%.300s %s, so it cannot last", path, fault);
}

static void write_head(const writer *w, uint8_t tag, uint64_t number) {
    tw_vec_push(w->out, tag);
    for (; number >= 128; number >>= 7) tw_vec_push(w->out, (uint8_t)(number | 128));
    tw_vec_push(w->out, (uint8_t)number);
}

static void write_value(writer *w, int index);

static void number_table(const writer *w, int table, lua_Integer number) {
    lua_pushvalue(w->lua, table);
    lua_pushinteger(w->lua, number);
    lua_rawset(w->lua, w->numbers);
}

static void write_table(writer *w, int table) {
    lua_State *lua = w->lua;
    lua_pushvalue(lua, table);
    lua_rawget(lua, w->numbers);
    lua_Integer number = lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    if (number < 0) refuse(w, "is a table that it is inside of");
    if (number > 0) {
        write_head(w, AGAIN_TAG, (uint64_t)number);
        return;
    }
    if (w->depth == TW_VALUES_MAX_DEPTH) refuse(w, "is nested too deeply");
    if (tw_tables_push_metatable(lua, table)) refuse(w, "has a metatable");
    lua_Integer count = tw_tables_push_keys(lua, table);
    if (count < 0) refuse(w, "has a table or function as a key");
    tw_tables_push_entries(lua, table);
    int entries = lua_gettop(lua), keys = entries - 1, key = entries + 1;
    number = ++w->table_count;
    number_table(w, table, -number);
    write_head(w, TABLE_TAG, (uint64_t)count);
    w->way[w->depth++] = key;
    for (lua_Integer place = 1; place <= count; place++) {
        lua_rawgeti(lua, keys, place);
        write_value(w, key);
        lua_pushvalue(lua, key);
        lua_rawget(lua, entries);
        write_value(w, key + 1);
        lua_pop(lua, 2);
    }
    w->depth--;
    number_table(w, table, number);
    lua_pop(lua, 2);
}

typedef union {
    double number;
    uint64_t bits;
} float_bits;

static void write_value(writer *w, int index) {
    lua_State *lua = w->lua;
    int type = lua_type(lua, index);
    if (type == LUA_TBOOLEAN) {
        tw_vec_push(w->out, lua_toboolean(lua, index) ? TRUE_TAG : FALSE_TAG);
    } else if (lua_isinteger(lua, index)) {
        write_head(w, INTEGER_TAG, (uint64_t)lua_tointeger(lua, index));
    } else if (type == LUA_TNUMBER) {
        /* A round number's low bytes are zero. */
        write_head(w, FLOAT_TAG, __builtin_bswap64((float_bits){lua_tonumber(lua, index)}.bits));
    } else if (type == LUA_TSTRING) {
        size_t length;
        const char *text = lua_tolstring(lua, index, &length);
        write_head(w, STRING_TAG, length);
        tw_buffer_append(w->out, text, length);
    } else if (type == LUA_TTABLE) {
        write_table(w, index);
    } else {
        refuse(w, "is a function");
    }
}

void tw_state_dump(lua_State *lua, int index, tw_buffer *out) {
    index = lua_absindex(lua, index);
    lua_newtable(lua);
    write_table(&(writer){lua, out, lua_gettop(lua)}, index);
    lua_pop(lua, 1);
}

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
    for (int shift = 0;; shift += 7) {
        uint8_t digit = *take(r, 1);
        expect(r, shift < 64);
        number |= (uint64_t)(digit & 127) << shift;
        if (digit < 128) return number;
    }
}

static void read_value(reader *r);

/* Fills the table on top of the stack. */
static void read_entries(reader *r, uint64_t count) {
    expect(r, r->depth++ < TW_VALUES_MAX_DEPTH);
    luaL_checkstack(r->lua, 4, NULL);
    lua_Integer number = ++r->table_count;
    for (; count; count--) {
        read_value(r);
        read_value(r);
        expect(r, !lua_istable(r->lua, -2) && lua_rawequal(r->lua, -2, -2));
        lua_rawset(r->lua, -3);
    }
    r->depth--;
    lua_pushvalue(r->lua, -1);
    lua_rawseti(r->lua, r->tables, number);
}

static void read_value(reader *r) {
    lua_State *lua = r->lua;
    uint8_t tag = *take(r, 1);
    uint64_t number = tag > TRUE_TAG ? read_number(r) : 0;
    switch (tag) {
    case FALSE_TAG:
    case TRUE_TAG: lua_pushboolean(lua, tag == TRUE_TAG); break;
    case INTEGER_TAG: lua_pushinteger(lua, (lua_Integer)number); break;
    case FLOAT_TAG:
        lua_pushnumber(lua, (float_bits){.bits = __builtin_bswap64(number)}.number);
        break;
    case STRING_TAG: lua_pushlstring(lua, (const char *)take(r, number), number); break;
    case TABLE_TAG:
        lua_newtable(lua);
        read_entries(r, number);
        break;
    default:
        expect(r, tag == AGAIN_TAG && lua_rawgeti(lua, r->tables, (lua_Integer)number) != LUA_TNIL);
    }
}

void tw_state_restore(lua_State *lua, int index, tw_bytes dump) {
    lua_pushvalue(lua, index);
    lua_newtable(lua);
    lua_insert(lua, -2);
    reader r = {lua, dump, lua_gettop(lua) - 1};
    expect(&r, *take(&r, 1) == TABLE_TAG);
    read_entries(&r, read_number(&r));
    expect(&r, r.rest.size == 0);
    lua_pop(lua, 2);
}
