#include "rules/patterns.h"

#include "rules/vm.h"

#include <assert.h>
#include <ctype.h>

enum { MAX_CAPTURES = 32, MAX_DEPTH = 200, STILL_OPEN = -1, JUST_A_PLACE = -2 };

typedef struct {
    lua_State *lua;
    const char *text, *text_end, *pattern, *pattern_end;
    bool anchored;
    int depth, capture_count;
    struct capture {
        const char *start;
        ptrdiff_t length;
    } captures[MAX_CAPTURES];
} matcher;

/* Whether %`name` stands for `byte`. */
static bool in_class(char name, unsigned char byte) {
    static const char names[] = "acdglpsuwx";
    static int (*const tests[])(int) = {isalpha, iscntrl, isdigit, isgraph, islower,
                                        ispunct, isspace, isupper, isalnum, isxdigit};
    const char *known = memchr(names, tolower((unsigned char)name), sizeof names - 1);
    if (!known) return (unsigned char)name == byte;
    return (tests[known - names](byte) != 0) == (*known == name);
}

/* Whether the single item from `item` to `end` stands for `byte`. */
static bool in_item(const matcher *m, const char *item, const char *end, unsigned char byte) {
    tw_vm_charge(m->lua, 1 + (uint64_t)(end - item) / 4);
    if (*item == '%') return in_class(item[1], byte);
    if (*item != '[') return *item == '.' || (unsigned char)*item == byte;
    bool inverted = item[1] == '^', found = false;
    for (const char *at = item + 1 + inverted; at < end - 1 && !found;) {
        int width = *at == '%' ? 2 : at[1] == '-' && at + 2 < end - 1 ? 3 : 1;
        found = width == 2 ? in_class(at[1], byte)
                           : (unsigned char)*at <= byte && byte <= (unsigned char)at[width - 1];
        at += width;
    }
    return found != inverted;
}

static const char *item_end(const matcher *m, const char *item) {
    const char *at = item + 1;
    if (*item == '%' && at++ == m->pattern_end)
        tw_vm_raise(m->lua, "malformed pattern (ends with '%%')");
    if (*item != '[') return at;
    if (*at == '^') at++;
    /* A ']' that comes first is a member. */
    for (const char *first = at; at < m->pattern_end; at += *at == '%' ? 2 : 1) {
        if (*at != ']' || at == first) continue;
        tw_vm_charge_bytes(m->lua, (size_t)(at - item));
        return at + 1;
    }
    tw_vm_raise(m->lua, "malformed pattern (missing ']')");
}

/* Each of these matches the rest of the pattern at `at`, and returns where that ends, or NULL. */
static const char *match(matcher *m, const char *at, const char *pattern);

static const char *open_capture(matcher *m, const char *at, const char *pattern) {
    if (m->capture_count == MAX_CAPTURES) tw_vm_raise(m->lua, "too many captures");
    bool place = pattern[1] == ')';
    m->captures[m->capture_count++] = (struct capture){at, place ? JUST_A_PLACE : STILL_OPEN};
    const char *end = match(m, at, pattern + 1 + place);
    if (!end) m->capture_count--;
    return end;
}

static const char *close_capture(matcher *m, const char *at, const char *pattern) {
    int last = m->capture_count - 1;
    while (last >= 0 && m->captures[last].length != STILL_OPEN) last--;
    if (last < 0) tw_vm_raise(m->lua, "invalid pattern capture");
    m->captures[last].length = at - m->captures[last].start;
    const char *end = match(m, at, pattern + 1);
    if (!end) m->captures[last].length = STILL_OPEN;
    return end;
}

static const char *balanced(matcher *m, const char *at, const char *pattern) {
    if (m->pattern_end - pattern < 4)
        tw_vm_raise(m->lua, "malformed pattern (missing arguments to '%%b')");
    if (at == m->text_end || *at != pattern[2]) return NULL;
    const char *start = at++;
    int open = 1;
    for (; open && at < m->text_end; at++) open += *at == pattern[3] ? -1 : *at == pattern[2];
    tw_vm_charge_bytes(m->lua, (size_t)(at - start));
    return open ? NULL : match(m, at, pattern + 4);
}

static const char *frontier(matcher *m, const char *at, const char *pattern) {
    const char *set = pattern + 2;
    if (*set != '[') tw_vm_raise(m->lua, "missing '[' after '%%f' in pattern");
    const char *rest = item_end(m, set);
    bool crosses = !in_item(m, set, rest, at == m->text ? 0 : (unsigned char)at[-1]) &&
                   in_item(m, set, rest, (unsigned char)*at);
    return crosses ? match(m, at, rest) : NULL;
}

static const char *again(matcher *m, const char *at, const char *pattern) {
    int number = pattern[1] - '1';
    if (number < 0 || number >= m->capture_count || m->captures[number].length == STILL_OPEN)
        tw_vm_raise(m->lua, "invalid capture index %%%d in pattern", number + 1);
    ptrdiff_t length = m->captures[number].length;
    if (length < 0 || m->text_end - at < length) return NULL;
    tw_vm_charge_bytes(m->lua, (size_t)length);
    if (memcmp(at, m->captures[number].start, (size_t)length) != 0) return NULL;
    return match(m, at + length, pattern + 2);
}

static bool takes(const matcher *m, const char *at, const char *item, const char *end) {
    return at < m->text_end && in_item(m, item, end, (unsigned char)*at);
}

/* The item is followed, at `mark`, by one of ? * + and -. */
static const char *repeated(matcher *m, const char *at, const char *item, const char *mark) {
    const char *end = NULL;
    if (*mark == '-') {
        while (!(end = match(m, at, mark + 1)) && takes(m, at, item, mark)) at++;
        return end;
    }
    ptrdiff_t count = 0, most = *mark == '?' ? 1 : PTRDIFF_MAX;
    while (count < most && takes(m, at + count, item, mark)) count++;
    for (; !end && count >= (*mark == '+'); count--) end = match(m, at + count, mark + 1);
    return end;
}

/* Both texts are terminated, so looking one byte ahead is safe. */
static const char *match_items(matcher *m, const char *at, const char *pattern) {
    for (; pattern < m->pattern_end; at++) {
        if (*pattern == '(') return open_capture(m, at, pattern);
        if (*pattern == ')') return close_capture(m, at, pattern);
        if (*pattern == '$' && pattern + 1 == m->pattern_end) return at == m->text_end ? at : NULL;
        if (*pattern == '%' && pattern[1] == 'b') return balanced(m, at, pattern);
        if (*pattern == '%' && pattern[1] == 'f') return frontier(m, at, pattern);
        if (*pattern == '%' && isdigit((unsigned char)pattern[1])) return again(m, at, pattern);
        const char *end = item_end(m, pattern);
        if (*end && strchr("?*+-", *end)) return repeated(m, at, pattern, end);
        if (!takes(m, at, pattern, end)) return NULL;
        pattern = end;
    }
    return at;
}

static const char *match(matcher *m, const char *at, const char *pattern) {
    assert(at);
    if (++m->depth > MAX_DEPTH) tw_vm_raise(m->lua, "pattern too complex");
    tw_vm_charge(m->lua, 1);
    const char *end = match_items(m, at, pattern);
    m->depth--;
    return end;
}

static void start_matcher(matcher *m, lua_State *lua, int text, int pattern, bool may_anchor) {
    size_t text_length, pattern_length;
    m->lua = lua;
    m->text = luaL_checklstring(lua, text, &text_length);
    m->pattern = luaL_checklstring(lua, pattern, &pattern_length);
    m->text_end = m->text + text_length;
    m->pattern_end = m->pattern + pattern_length;
    m->anchored = may_anchor && *m->pattern == '^';
}

/* Finds the first match from *start on that does not end at `last`. Returns its end, or NULL. */
static const char *search(matcher *m, const char **start, const char *last) {
    for (; *start <= m->text_end; ++*start) {
        m->depth = m->capture_count = 0;
        const char *end = match(m, *start, m->pattern + m->anchored);
        if (end && end != last) return end;
        if (m->anchored) break;
    }
    return NULL;
}

/* With no captures, the whole match stands for the first. */
static void push_capture(const matcher *m, int number, const char *start, const char *end) {
    if (number >= TW_MAX(m->capture_count, 1))
        tw_vm_raise(m->lua, "invalid capture index %%%d in replacement string", number + 1);
    struct capture got =
        m->capture_count ? m->captures[number] : (struct capture){start, end - start};
    if (got.length == STILL_OPEN) tw_vm_raise(m->lua, "unfinished capture");
    tw_vm_charge(m->lua, 4);
    if (got.length == JUST_A_PLACE)
        lua_pushinteger(m->lua, got.start - m->text + 1);
    else
        lua_pushlstring(m->lua, got.start, (size_t)got.length);
}

static int push_captures(const matcher *m, int least, const char *start, const char *end) {
    int count = TW_MAX(m->capture_count, least);
    luaL_checkstack(m->lua, count, NULL);
    for (int i = 0; i < count; i++) push_capture(m, i, start, end);
    return count;
}

/* Where the third argument says to begin, from 0. It is one too many if it is past the end. */
static lua_Integer first_offset(const matcher *m) {
    lua_Integer length = m->text_end - m->text, place = luaL_optinteger(m->lua, 3, 1);
    if (place < 0) return place < -length ? 0 : length + place;
    return TW_CLAMP(place - 1, 0, length + 1);
}

static const char *search_plainly(matcher *m, const char **start) {
    if (*start > m->text_end) return NULL;
    size_t length = (size_t)(m->pattern_end - m->pattern);
    const char *found = memmem(*start, (size_t)(m->text_end - *start), m->pattern, length);
    tw_vm_charge_bytes(m->lua, (size_t)((found ? found : m->text_end) - *start) + length);
    m->capture_count = 0;
    *start = found;
    return found ? found + length : NULL;
}

static bool is_literal(const matcher *m) {
    const char *at = m->pattern;
    while (at < m->pattern_end && !(*at && strchr("^$*+?.([%-", *at))) at++;
    tw_vm_charge(m->lua, (uint64_t)(at - m->pattern) / 2);
    return at == m->pattern_end;
}

static int pattern_find(lua_State *lua) {
    matcher m;
    start_matcher(&m, lua, 1, 2, true);
    const char *start = m.text + first_offset(&m);
    bool plain = lua_toboolean(lua, 4) || is_literal(&m);
    const char *end = plain ? search_plainly(&m, &start) : search(&m, &start, NULL);
    if (!end) return luaL_pushfail(lua), 1;
    lua_pushinteger(lua, start - m.text + 1);
    lua_pushinteger(lua, end - m.text);
    return 2 + push_captures(&m, 0, start, end);
}

static int pattern_match(lua_State *lua) {
    matcher m;
    start_matcher(&m, lua, 1, 2, true);
    const char *start = m.text + first_offset(&m), *end = search(&m, &start, NULL);
    if (!end) return luaL_pushfail(lua), 1;
    return push_captures(&m, 1, start, end);
}

/* Its upvalues are the text, the pattern, where to go on, and whether a match ended there. */
static int step_gmatch(lua_State *lua) {
    matcher m;
    start_matcher(&m, lua, lua_upvalueindex(1), lua_upvalueindex(2), false);
    const char *start = m.text + lua_tointeger(lua, lua_upvalueindex(3));
    const char *end = search(&m, &start, lua_toboolean(lua, lua_upvalueindex(4)) ? start : NULL);
    if (!end) return 0;
    lua_pushinteger(lua, end - m.text);
    lua_replace(lua, lua_upvalueindex(3));
    lua_pushboolean(lua, true);
    lua_replace(lua, lua_upvalueindex(4));
    return push_captures(&m, 1, start, end);
}

static int pattern_gmatch(lua_State *lua) {
    matcher m;
    start_matcher(&m, lua, 1, 2, false);
    lua_Integer offset = first_offset(&m);
    lua_settop(lua, 2);
    lua_pushinteger(lua, offset);
    lua_pushboolean(lua, false);
    lua_pushcclosure(lua, step_gmatch, 4);
    return 1;
}

enum { REPLACEMENT = 3 };

static void add_template(const matcher *m, luaL_Buffer *out, const char *start, const char *end) {
    size_t length;
    const char *template = lua_tolstring(m->lua, REPLACEMENT, &length);
    tw_vm_charge(m->lua, length / 2);
    for (const char *at = template; at < template + length; at++) {
        if (*at != '%' || *++at == '%') {
            luaL_addchar(out, *at);
        } else if (*at == '0') {
            luaL_addlstring(out, start, (size_t)(end - start));
        } else if (isdigit((unsigned char)*at)) {
            push_capture(m, *at - '1', start, end);
            luaL_addvalue(out);
        } else {
            tw_vm_raise(m->lua, "invalid use of '%%' in replacement string");
        }
        tw_vm_check_length(m->lua, luaL_bufflen(out));
    }
}

static void add_lookup(const matcher *m, luaL_Buffer *out, const char *start, const char *end) {
    lua_State *lua = m->lua;
    if (lua_istable(lua, REPLACEMENT)) {
        push_capture(m, 0, start, end);
        lua_gettable(lua, REPLACEMENT);
    } else {
        lua_pushvalue(lua, REPLACEMENT);
        lua_call(lua, push_captures(m, 1, start, end), 1);
    }
    if (!lua_toboolean(lua, -1)) {
        lua_pop(lua, 1);
        lua_pushlstring(lua, start, (size_t)(end - start));
    }
    if (!lua_isstring(lua, -1))
        tw_vm_raise(lua, "invalid replacement value (a %s)", luaL_typename(lua, -1));
    luaL_addvalue(out);
    tw_vm_check_length(lua, luaL_bufflen(out));
}

static int pattern_gsub(lua_State *lua) {
    matcher m;
    start_matcher(&m, lua, 1, 2, true);
    bool is_template = lua_isstring(lua, REPLACEMENT);
    luaL_argexpected(
        lua, is_template || lua_istable(lua, REPLACEMENT) || lua_isfunction(lua, REPLACEMENT),
        REPLACEMENT, "string/function/table");
    lua_Integer most = luaL_optinteger(lua, 4, LUA_MAXINTEGER), count = 0;
    luaL_Buffer out;
    luaL_buffinit(lua, &out);
    const char *copied = m.text;
    for (; count < (m.anchored ? TW_MIN(most, 1) : most); count++) {
        const char *start = copied, *end = search(&m, &start, count ? copied : NULL);
        if (!end) break;
        luaL_addlstring(&out, copied, (size_t)(start - copied));
        (is_template ? add_template : add_lookup)(&m, &out, start, end);
        copied = end;
    }
    luaL_addlstring(&out, copied, (size_t)(m.text_end - copied));
    luaL_pushresult(&out);
    lua_pushinteger(lua, count);
    return 2;
}

void tw_patterns_open(lua_State *lua) {
    static const luaL_Reg functions[] = {{"find", pattern_find},
                                         {"match", pattern_match},
                                         {"gmatch", pattern_gmatch},
                                         {"gsub", pattern_gsub},
                                         {0}};
    luaL_setfuncs(lua, functions, 0);
}
