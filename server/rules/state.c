/* A value is a tag and then: nothing, for a boolean; a number, for an integer or a float's bits; a
 * length and bytes; a count and that many keys and values, in the order of `pairs`; or which table,
 * counted from 1 as they were begun, is here again. Numbers are in base 128, low digits first. */
#include "rules/state.h"

#include "rules/tables.h"
#include "rules/values.h"

enum { FALSE_TAG, TRUE_TAG, INTEGER_TAG, FLOAT_TAG, STRING_TAG, TABLE_TAG, AGAIN_TAG };

typedef union {
    double number;
    uint64_t bits;
} float_bits;

/* A table's entries are read out in one pass and sorted here, which makes no garbage for Lua. */
typedef struct {
    tw_key_order key, value;
    bool key_is_integer, value_is_integer;
} entry;

typedef struct {
    lua_State *lua;
    tw_buffer *out;
    TW_VEC(entry) entries; /* Those of each table that is being written. */
    tw_table numbers;      /* Of the tables, by address. */
    uint32_t table_count;
    int depth;
    size_t way[TW_VALUES_MAX_DEPTH]; /* The entries that lead here. */
} writer;

enum { UNFINISHED = INT32_MAX };

static void clear_writer(writer *w) {
    tw_vec_clear(&w->entries);
    tw_table_clear(&w->numbers);
}

static void push_key(lua_State *lua, const entry *of) {
    if (of->key.type == LUA_TSTRING)
        lua_pushlstring(lua, of->key.text, of->key.length);
    else if (of->key.type == LUA_TBOOLEAN)
        lua_pushboolean(lua, (int)of->key.integer);
    else if (of->key_is_integer)
        lua_pushinteger(lua, of->key.integer);
    else
        lua_pushnumber(lua, of->key.number);
}

static _Noreturn void refuse(writer *w, const char *fault) {
    const char *path = "tw.state";
    for (int i = 0; i < w->depth; i++) {
        push_key(w->lua, &w->entries.items[w->way[i]]);
        path = tw_tables_push_path(w->lua, path, -1);
    }
    clear_writer(w);
    tw_vm_raise(w->lua, "%.300s %s, so it cannot last", path, fault);
}

static void write_head(const writer *w, uint8_t tag, uint64_t number) {
    tw_vec_push(w->out, tag);
    for (; number >= 128; number >>= 7) tw_vec_push(w->out, (uint8_t)(number | 128));
    tw_vec_push(w->out, (uint8_t)number);
}

static void write_scalar(writer *w, const tw_key_order *value, bool is_integer) {
    if (value->type == LUA_TBOOLEAN) {
        tw_vec_push(w->out, value->integer ? TRUE_TAG : FALSE_TAG);
    } else if (is_integer) {
        write_head(w, INTEGER_TAG, (uint64_t)value->integer);
    } else if (value->type == LUA_TNUMBER) {
        /* A round number's low bytes are zero. */
        write_head(w, FLOAT_TAG, __builtin_bswap64((float_bits){value->number}.bits));
    } else if (value->type == LUA_TSTRING) {
        write_head(w, STRING_TAG, value->length);
        tw_buffer_append(w->out, value->text, value->length);
    } else {
        refuse(w, "is a function");
    }
}

/* Appends those of the table on top of the stack, in order. */
static void gather_entries(writer *w) {
    lua_State *lua = w->lua;
    size_t first = w->entries.count;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        entry next = {.key_is_integer = lua_isinteger(lua, -2),
                      .value_is_integer = lua_isinteger(lua, -1)};
        if (!tw_tables_read_key(lua, -2, &next.key)) refuse(w, "has a table or function as a key");
        tw_tables_read_key(lua, -1, &next.value);
        tw_vec_push(&w->entries, next);
    }
    size_t count = w->entries.count - first;
    if (count > 1) qsort(w->entries.items + first, count, sizeof(entry), tw_tables_compare_keys);
}

static void write_table(writer *w);

static void write_entries(writer *w) {
    size_t first = w->entries.count;
    gather_entries(w);
    write_head(w, TABLE_TAG, w->entries.count - first);
    size_t *place = &w->way[w->depth++];
    for (*place = first; *place < w->entries.count; ++*place) {
        const entry *next = &w->entries.items[*place];
        write_scalar(w, &next->key, next->key_is_integer);
        if (next->value.type == LUA_TTABLE) {
            push_key(w->lua, next);
            lua_rawget(w->lua, -2);
            write_table(w);
        } else {
            write_scalar(w, &next->value, next->value_is_integer);
        }
    }
    w->depth--;
    w->entries.count = first;
}

/* Pops it. */
static void write_table(writer *w) {
    uint64_t address = (uintptr_t)lua_topointer(w->lua, -1);
    uint32_t number = tw_table_get_number(&w->numbers, address);
    if (number == UNFINISHED) refuse(w, "is a table that it is inside of");
    if (number) {
        write_head(w, AGAIN_TAG, number);
    } else {
        if (w->depth == TW_VALUES_MAX_DEPTH) refuse(w, "is nested too deeply");
        if (tw_tables_push_metatable(w->lua, -1)) refuse(w, "has a metatable");
        number = ++w->table_count;
        tw_table_put_number(&w->numbers, address, UNFINISHED);
        tw_tables_push_entries(w->lua, -1);
        write_entries(w);
        lua_pop(w->lua, 1);
        tw_table_put_number(&w->numbers, address, number);
    }
    lua_pop(w->lua, 1);
}

void tw_state_dump(lua_State *lua, int index, tw_buffer *out) {
    luaL_checkstack(lua, 5 * TW_VALUES_MAX_DEPTH, NULL); /* So that only `refuse` raises. */
    writer w = {lua, out};
    lua_pushvalue(lua, index);
    write_table(&w);
    clear_writer(&w);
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
        lua_createtable(lua, 0, number < 8 ? (int)number : 0); /* Larger ones may be lists. */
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
