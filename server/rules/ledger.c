/* JSON objects serve here as tables whose keys are any bytes. A record is a list: its value, and
 * then perhaps its shelves, by path. A shelf stands for a watched table, and holds the records of
 * its entries, by path. */
#include "rules/ledger.h"

#include "rules/state.h"
#include "rules/tables.h"

enum { VALUE, SHELVES };
enum { MAX_SHELF_PATH_BYTES = 512 }; /* It is in the key of each entry. */

typedef struct {
    tw_state_walk walk;
    tw_ledger *ledger;
    tw_ledger_notes *notes;
    json_t *dumped;                /* Values by key. */
    tw_table met;                  /* The addresses of tables. */
    json_t *old_shelves, *shelves; /* Of the record that is being dumped. Each may be NULL. */
} collection;

static json_t *string_of(tw_bytes bytes) {
    return tw_allocated(
        json_stringn_nocheck(bytes.size ? (const char *)bytes.data : "", bytes.size));
}

static tw_bytes bytes_of(const json_t *string) {
    return (tw_bytes){(const uint8_t *)json_string_value(string), json_string_length(string)};
}

static tw_bytes path_of(const collection *c) {
    return (tw_bytes){c->walk.path.count ? c->walk.path.items : (const uint8_t *)"",
                      c->walk.path.count};
}

static json_t *get(const json_t *object, tw_bytes key) {
    return json_object_getn(object, (const char *)key.data, key.size);
}

/* Makes the object if need be, and takes over `value`. */
static void put(json_t **object, tw_bytes key, json_t *value) {
    if (!*object) *object = json_object();
    json_object_setn_new_nocheck(*object, (const char *)key.data, key.size, value);
}

/* The caller owns the result, which may be NULL. */
static json_t *take(json_t *object, tw_bytes key) {
    json_t *value = json_incref(get(object, key));
    json_object_deln(object, (const char *)key.data, key.size);
    return value;
}

#define EACH_MEMBER(key, value, object)                                                            \
    for (void *key##_at = json_object_iter(object);                                                \
         key##_at && ((key) = (tw_bytes){(const uint8_t *)json_object_iter_key(key##_at),          \
                                         json_object_iter_key_len(key##_at)},                      \
                     (value) = json_object_iter_value(key##_at));                                  \
         key##_at = json_object_iter_next(object, key##_at))

/* A record that leaves the tree is removed at the end of the collection, unless it has been dumped
 * again. A path may be dumped before its old record, of another shelf, has left. */
static void orphan(const collection *c, tw_bytes key, const json_t *record) {
    put(&c->ledger->orphans, key, json_incref(json_array_get(record, VALUE)));
}

static void orphan_shelves(const collection *c, json_t *shelves);

static void orphan_shelf(const collection *c, json_t *shelf) {
    tw_bytes key;
    json_t *record;
    EACH_MEMBER(key, record, shelf) {
        orphan(c, key, record);
        orphan_shelves(c, json_array_get(record, SHELVES));
    }
}

static void orphan_shelves(const collection *c, json_t *shelves) {
    tw_bytes path;
    json_t *shelf;
    EACH_MEMBER(path, shelf, shelves) orphan_shelf(c, shelf);
    (void)path;
}

/* Takes over `shelves`, which may be NULL. Most records that are looked at have not changed, and
 * then this gives `old` again. */
static json_t *record_of(collection *c, json_t *old, tw_bytes dump, json_t *shelves) {
    tw_bytes was = bytes_of(json_array_get(old, VALUE));
    if (!shelves && json_array_size(old) == 1 && was.size == dump.size &&
        memcmp(was.data, dump.data, dump.size) == 0)
        return json_incref(old);
    json_t *value = string_of(dump);
    put(&c->dumped, path_of(c), json_incref(value));
    return json_pack("[o, o*]", value, shelves);
}

/* Pops the value at the walk's path, and moves its record, brought up to date, between two shelves
 * that may be the same. */
static void collect_record(collection *c, lua_State *lua, json_t *from, json_t *to) {
    json_t *old = take(from, path_of(c)), *outer_old = c->old_shelves, *outer = c->shelves;
    json_t *record = NULL;
    c->old_shelves = json_array_get(old, SHELVES);
    c->shelves = NULL;
    if (lua_isnil(lua, -1)) {
        lua_pop(lua, 1);
    } else {
        tw_buffer dump = {0};
        tw_state_dump(lua, &c->walk, &dump);
        record = record_of(c, old, tw_buffer_bytes(&dump), c->shelves);
        tw_vec_clear(&dump);
        put(&to, path_of(c), record);
    }
    if (old && old != record) orphan(c, path_of(c), old);
    orphan_shelves(c, c->old_shelves);
    c->old_shelves = outer_old;
    c->shelves = outer;
    json_decref(old);
}

/* Collects those entries of the table at `entries` whose keys are in the table at `keys`. */
static void collect_entries(collection *c, lua_State *lua, int entries, int keys, json_t *from,
                            json_t *to) {
    size_t path_size = c->walk.path.count;
    c->walk.depth++;
    for (lua_pushnil(lua); lua_next(lua, keys); c->walk.path.count = path_size) {
        lua_pop(lua, 1);
        if (!tw_state_enter(lua, -1, &c->walk)) continue;
        lua_pushvalue(lua, -1);
        lua_rawget(lua, entries);
        collect_record(c, lua, from, to);
    }
    c->walk.depth--;
}

/* Of the watched table on top of the stack. */
static void collect_shelf(collection *c, lua_State *lua) {
    int table = lua_gettop(lua), entries = table + 1, touched = table + 2;
    tw_tables_push_entries(lua, table);
    bool was_here = tw_tables_push_touched(lua, table, path_of(c));
    json_t *old = take(c->old_shelves, path_of(c));
    bool is_known = old && was_here;
    json_t *shelf = is_known ? json_incref(old) : json_object();
    collect_entries(c, lua, entries, is_known ? touched : entries, old, shelf);
    if (!is_known) orphan_shelf(c, old);
    json_decref(old);
    put(&c->shelves, path_of(c), shelf);
    lua_settop(lua, table);
}

static bool is_large(lua_State *lua) {
    int top = lua_gettop(lua), count = 0;
    for (lua_pushnil(lua); count < TW_LEDGER_LARGE_ENTRIES && lua_next(lua, top); lua_pop(lua, 1))
        count++;
    lua_settop(lua, top);
    return count == TW_LEDGER_LARGE_ENTRIES;
}

static bool take_if_large(tw_state_walk *walk, lua_State *lua) {
    collection *c = (collection *)walk;
    uint64_t address = (uintptr_t)lua_topointer(lua, -1);
    if (tw_table_get(&c->met, address) && !c->ledger->whole) {
        c->ledger->whole = true;
        tw_error_set(&c->notes->sharing, (tw_place){0},
                     "%.300s is a table that is also elsewhere in tw.state, so all of that is "
                     "written at each save; keep an id or a copy there",
                     tw_state_push_path(lua, walk));
        lua_pop(lua, 1);
    }
    if (c->ledger->whole) return true; /* This collection is void. */
    tw_table_put_number(&c->met, address, 1);
    if (walk->path.count > MAX_SHELF_PATH_BYTES) {
        tw_tables_unwatch(lua, -1);
        return false;
    }
    if (!tw_tables_is_watched(lua, -1) && !(is_large(lua) && tw_tables_watch(lua, -1)))
        return false;
    collect_shelf(c, lua);
    return true;
}

static bool take_none(tw_state_walk *walk, lua_State *lua) {
    (void)walk;
    tw_tables_unwatch(lua, -1);
    return false;
}

/* Of the state, which is on top of the stack. */
static void collect_root(collection *c, lua_State *lua) {
    c->walk.takes = c->ledger->whole ? take_none : take_if_large;
    c->walk.shared = false;
    lua_pushvalue(lua, -1);
    collect_record(c, lua, c->ledger->root, c->ledger->root);
}

static void note_changes(const collection *c) {
    tw_ledger *ledger = c->ledger;
    tw_bytes key;
    json_t *value;
    EACH_MEMBER(key, value, ledger->orphans)
    if (!get(c->dumped, key)) put(&ledger->unsent, key, json_null());
    EACH_MEMBER(key, value, c->dumped)
    if (!json_equal(value, get(ledger->orphans, key)))
        put(&ledger->unsent, key, json_incref(value));
}

void tw_ledger_collect(tw_ledger *ledger, lua_State *lua, tw_ledger_notes *notes) {
    collection c = {.ledger = ledger, .notes = notes};
    if (!ledger->root) ledger->root = json_object();
    bool was_whole = ledger->whole;
    collect_root(&c, lua);
    if (ledger->whole && !was_whole) {
        json_object_clear(c.dumped);
        collect_root(&c, lua);
        /* The orphan is what the first attempt made, and not what was saved. */
        json_decref(take(ledger->orphans, path_of(&c)));
    }
    ledger->whole &= c.walk.shared;
    lua_pop(lua, 1);
    ledger->irregular |= c.walk.constant || *c.walk.fault.message;
    note_changes(&c);
    notes->fault = c.walk.fault;
    json_decref(ledger->orphans);
    ledger->orphans = NULL;
    json_decref(c.dumped);
    tw_table_clear(&c.met);
    tw_vec_clear(&c.walk.path);
}

void tw_ledger_send(tw_ledger *ledger, tw_record_sink sink) {
    tw_bytes key;
    json_t *value;
    EACH_MEMBER(key, value, ledger->unsent) sink.put(sink.context, key, bytes_of(value));
    json_decref(ledger->unsent);
    ledger->unsent = NULL;
}

void tw_ledger_recall(tw_ledger *ledger, tw_bytes key, tw_bytes value) {
    put(&ledger->orphans, key.size ? key : (tw_bytes){(const uint8_t *)""}, string_of(value));
}

typedef struct {
    tw_bytes key, value;
} part;

static int compare_depths(const void *a, const void *b) {
    size_t left = ((const part *)a)->key.size, right = ((const part *)b)->key.size;
    return TW_ORDER(left, right);
}

void tw_ledger_join(const tw_ledger *ledger, tw_buffer *dump) {
    TW_VEC(part) parts = {0};
    tw_bytes key;
    json_t *value;
    EACH_MEMBER(key, value, ledger->orphans) tw_vec_push(&parts, (part){key, bytes_of(value)});
    tw_vec_sort(&parts, compare_depths);
    TW_EACH (each, &parts) {
        if (each->key.size)
            tw_state_append_part(dump, each->key, each->value);
        else
            tw_buffer_append(dump, each->value.data, each->value.size);
    }
    tw_vec_clear(&parts);
}

static tw_bytes after(tw_bytes path, size_t size) {
    return (tw_bytes){path.data + size, path.size - size};
}

/* Pushes what lies at `path` below the value at `index`, or nil. */
static void push_below(lua_State *lua, int index, tw_bytes path) {
    lua_pushvalue(lua, index);
    while (path.size && lua_istable(lua, -1)) {
        tw_tables_push_entries(lua, -1);
        tw_state_push_next(lua, &path);
        lua_rawget(lua, -2);
        lua_replace(lua, -3);
        lua_pop(lua, 1);
    }
    if (!path.size) return;
    lua_pop(lua, 1);
    lua_pushnil(lua);
}

static void revert_record(lua_State *lua, size_t path_size, const json_t *record);

/* Of the table at `table`, whose keys on top of the stack may have changed. */
static void revert_touched(lua_State *lua, int table, tw_bytes path, const json_t *shelf) {
    int touched = lua_gettop(lua), entries = touched + 1;
    tw_tables_push_entries(lua, table);
    tw_state_walk walk = {0};
    tw_buffer_append(&walk.path, path.data, path.size);
    for (lua_pushnil(lua); lua_next(lua, touched); walk.path.count = path.size) {
        lua_copy(lua, -2, -1);
        bool can_last = tw_state_enter(lua, -1, &walk);
        lua_pushvalue(lua, -1);
        lua_rawget(lua, entries);
        revert_record(lua, walk.path.count,
                      can_last ? get(shelf, tw_buffer_bytes(&walk.path)) : NULL);
        lua_rawset(lua, entries);
    }
    tw_vec_clear(&walk.path);
}

/* Fills the empty table at `table`. If what is now in its place, on top of the stack, is still the
 * watched table that the shelf stands for, its entries are taken over. */
static void revert_shelf(lua_State *lua, int table, tw_bytes path, json_t *shelf) {
    int present = lua_gettop(lua);
    if (tw_tables_peek_touched(lua, present, path)) {
        tw_tables_take_over(lua, table, present);
        revert_touched(lua, table, path, shelf);
        return;
    }
    tw_bytes key;
    json_t *record;
    EACH_MEMBER(key, record, shelf) {
        tw_bytes last = after(key, path.size);
        tw_state_push_next(lua, &last);
        lua_pushnil(lua);
        revert_record(lua, key.size, record);
        lua_rawset(lua, table);
    }
}

/* Replaces the value on top of the stack with that of its record, which may be NULL. */
static void revert_record(lua_State *lua, size_t path_size, const json_t *record) {
    luaL_checkstack(lua, 16, NULL);
    int present = lua_gettop(lua), recorded = present + 1;
    tw_bytes value = bytes_of(json_array_get(record, VALUE)), path;
    if (record)
        tw_state_push_next(lua, &value);
    else
        lua_pushnil(lua);
    json_t *shelf;
    EACH_MEMBER(path, shelf, json_array_get(record, SHELVES)) {
        push_below(lua, recorded, after(path, path_size));
        push_below(lua, present, after(path, path_size));
        revert_shelf(lua, recorded + 1, path, shelf);
        lua_settop(lua, recorded);
    }
    lua_remove(lua, present);
}

void tw_ledger_revert(const tw_ledger *ledger, lua_State *lua) {
    revert_record(lua, 0, json_object_get(ledger->root, ""));
}

void tw_ledger_clear(tw_ledger *ledger) {
    json_decref(ledger->root);
    json_decref(ledger->orphans);
    json_decref(ledger->unsent);
    *ledger = (tw_ledger){0};
}
