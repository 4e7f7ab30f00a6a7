/* A realm of one open 12x12 world, with rules in a file named rules.lua. */
#pragma once
#include "rules/rules.h"

enum { TEST_INSTRUCTIONS = 1000000, TEST_MEMORY_MB = 4 };

typedef struct {
    tw_realm realm;
    tw_world *world;
    tw_rules *rules;
    char answer[1 << 12];
} test_ruled;

/* Starts with no rules. */
test_ruled *test_ruled_create(void);
void test_ruled_destroy(test_ruled *ruled);

/* Loads or reloads the rules, and runs their load hook. */
tw_status test_ruled_load(test_ruled *ruled, const char *code, tw_error *err);

/* Both of those, which must succeed. */
test_ruled *test_rules(const char *code);

/* Calls a method that the rules have added. Gives its result as JSON, "" for none, or its error. */
const char *test_call(test_ruled *ruled, const char *name, const char *params);

/* The same for a method whose body is `code`, in new rules. Fails unless the answer has `part`. */
void test_lua_gives(const char *code, const char *part);

/* Some of the state as JSON, or why not. */
const char *test_state(test_ruled *ruled, const char *path);

/* Dumps the state, and restores it in a new interpreter. */
void test_rebuild(tw_rules *rules);

#define assert_has(text, part)                                                                     \
    do {                                                                                           \
        const char *text_ = (text);                                                                \
        require(strstr(text_, part), "got \"%s\"; expected \"%s\"", text_, part);                  \
    } while (0)
